#include "src/derive/outcome.h"

#include "parsers/text.h"

namespace tezlens {
namespace {

bool TellsOfCancel(std::string_view failure) {
  return failure.starts_with("Operation cancelled") || failure.starts_with("Precompiled query") ||
         failure.starts_with("command has been interrupted");
}

/// Follows a query through its log, or through its console.
class Account {
 public:
  void Add(const Observation& line) {
    if (BeginsExecution(line)) {
      if (failure_ != nullptr) rerun_in_ = line.source;
      failure_ = cause_ = nullptr;
      executed_ = false;
    }
    // Consoles have no times, so a second copy of the first failure may stand after the rerun.
    if (!line.Time() && !rerun_in_.empty() && line.source != rerun_in_) return;
    const std::optional<int64_t> duration = line.Number(Field::kDurationMs);
    switch (line.kind) {
      case Kind::kExecuting:
        began_ = true;
        return;
      case Kind::kExecuted:
        executed_ = true;
        [[fallthrough]];
      case Kind::kCompiled:
        if (duration) steps_ms_ = steps_ms_.value_or(0) + *duration;
        return;
      case Kind::kQueryAnswered:
        executed_ = true;
        return Default(whole_ms_, duration);
      case Kind::kQueryFailed:
        if (TellsOfCancel(line.Text(Field::kDiagnostics))) cancelled_ = true;
        failure_ = &line;
        return;
      case Kind::kQueryError:
        cause_ = &line;
        return;
      case Kind::kQueryCancelled:
        // A client may cancel a query that has ended.
        if (ended()) return;
        cancel_ = &line;
        [[fallthrough]];
      case Kind::kQueryInterrupted:
        cancelled_ = true;
        return;
      default:
        return;
    }
  }

  bool ended() const { return executed_ || cancelled_ || failure_ != nullptr; }
  bool failed_in_fetch() const {
    return failure_ != nullptr && failure_->Text(Field::kDiagnostics).starts_with("java.io.");
  }
  bool silent() const { return !ended() && !began_ && cause_ == nullptr; }

  QueryEnd End(Scopes& scopes) const {
    // A cancel that came too late leaves no other trace.
    const bool cancelled = cancelled_ && (failure_ != nullptr || !executed_);
    const bool failed = failure_ != nullptr || (cause_ != nullptr && !executed_);
    QueryEnd end{.outcome = {.cancelled = cancelled}, .running = began_ && !ended()};
    end.outcome.state = cancelled ? "KILLED" : failed ? "FAILED" : executed_ ? "SUCCEEDED" : "";
    if (ended()) end.duration_ms = whole_ms_ ? whole_ms_ : (executed_ ? steps_ms_ : std::nullopt);
    if (!end.outcome.unsuccessful()) return end;
    if (const Observation* line = failure_ != nullptr ? failure_ : cause_) {
      end.failed_at = line->Time();
      end.outcome.error = ErrorOf(scopes, *line);
    }
    if (cancel_ != nullptr) Update(end.outcome.error, scopes.TextOf(*cancel_, Field::kDiagnostics));
    return end;
  }

 private:
  Fact<std::string> ErrorOf(Scopes& scopes, const Observation& line) const {
    std::string text(line.Text(Field::kDiagnostics));
    // Beeline adds the SQL state.
    if (const size_t at = text.rfind(" (state="); at != kNpos && text.ends_with(')'))
      text.resize(at);
    // Before Hive 4 the FAILED line may name only the task.
    if (cause_ != nullptr && text.ends_with("TezTask"))
      text.append("\n").append(cause_->Text(Field::kDiagnostics));
    return {std::move(text), scopes.At(line)};
  }

  const Observation* failure_ = nullptr;
  const Observation* cause_ = nullptr;
  const Observation* cancel_ = nullptr;
  std::string_view rerun_in_;
  bool began_ = false;
  bool executed_ = false;
  bool cancelled_ = false;
  std::optional<int64_t> steps_ms_;
  std::optional<int64_t> whole_ms_;
};

}  // namespace

bool BeginsExecution(const Observation& line) {
  // The Hive CLI's console has only "Query ID".
  return line.kind == Kind::kCompiling || line.kind == Kind::kExecuting ||
         (line.kind == Kind::kQueryId && !line.Time());
}

QueryEnd ReadEnd(Scopes& scopes, const Lines& lines) {
  Account log;
  Account console;
  for (const Observation* line : lines) (line->Time() ? log : console).Add(*line);
  // HiveServer2's log cannot always tell whose fetch failed.
  const bool by_log = (log.ended() && !console.failed_in_fetch()) || console.silent();
  QueryEnd end = (by_log ? log : console).End(scopes);
  if (!end.duration_ms && console.ended()) end.duration_ms = console.End(scopes).duration_ms;
  return end;
}

}  // namespace tezlens

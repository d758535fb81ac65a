#include "src/derive/outcome.h"

#include "parsers/event/query_id.h"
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
      case EventKind::kExecuting:
        began_ = true;
        return;
      case EventKind::kExecuted:
        executed_ = true;
        [[fallthrough]];
      case EventKind::kCompiled:
        if (duration) steps_ms_ = steps_ms_.value_or(0) + *duration;
        return;
      case EventKind::kQueryAnswered:
        executed_ = true;
        return Default(whole_ms_, duration);
      case EventKind::kQueryFailed:
        if (TellsOfCancel(line.Text(Field::kDiagnostics))) cancelled_ = true;
        failure_ = &line;
        return;
      case EventKind::kQueryError:
        cause_ = &line;
        return;
      case EventKind::kQueryCancelled:
        // A client may cancel a query that has ended.
        if (ended()) return;
        [[fallthrough]];
      case EventKind::kQueryInterrupted:
        if (!line.Text(Field::kDiagnostics).empty()) Default(cancel_, &line);
        cancelled_ = true;
        return;
      default:
        return;
    }
  }

  bool ended() const { return executed_ || cancelled_ || failure_ != nullptr; }
  bool failed_in_fetch() const { return failure_ != nullptr && FailsFetch(*failure_); }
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
    // The FAILED line may name only the stage's task, or only the outermost exception.
    const std::string_view cause = cause_ != nullptr ? cause_->Text(Field::kDiagnostics) : "";
    if (!cause.empty() && cause_ != &line &&
        (text.ends_with("Task") ||
         (Contains(cause, "Caused by:") && !Contains(text, "Caused by:"))))
      text.append("\n").append(cause);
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

/// The hook tells of each execution, with epoch times.
std::optional<QueryEnd> EndByHook(Scopes& scopes, const Lines& lines) {
  const Observation* last = nullptr;
  std::optional<int64_t> started_at;
  for (const Observation* line : lines) {
    const std::optional<int64_t> start = line->Number(Field::kStartedAt);
    if (line->kind == EventKind::kHookSubmitted)
      started_at = started_at ? std::min(started_at, start) : start;
    if (line->kind == EventKind::kHookCompleted &&
        (last == nullptr || line->Number(Field::kFinishedAt) > last->Number(Field::kFinishedAt)))
      last = line;
  }
  if (last == nullptr) return started_at ? std::optional(QueryEnd{.running = true}) : std::nullopt;
  QueryEnd end{.outcome = {.state = std::string(last->Text(Field::kState))}, .by_hook = true};
  if (const auto finished_at = last->Number(Field::kFinishedAt);
      started_at && finished_at >= started_at)
    end.duration_ms = *finished_at - *started_at;
  constexpr std::string_view kFailed = "FAILED: ";
  std::string_view error = last->Text(Field::kDiagnostics);
  if (error.starts_with(kFailed)) error.remove_prefix(kFailed.size());
  if (!error.empty()) end.outcome.error = {std::string(error), scopes.At(*last)};
  end.outcome.cancelled = TellsOfCancel(error);
  if (end.outcome.cancelled) end.outcome.state = "KILLED";
  return end;
}

}  // namespace

bool BeginsExecution(const Observation& line) {
  // The Hive CLI's console has only "Query ID".
  return line.kind == EventKind::kCompiling || line.kind == EventKind::kExecuting ||
         (line.kind == EventKind::kQueryId && !line.Time());
}

QueryEnd ReadEnd(Scopes& scopes, const Lines& lines) {
  Account log;
  Account console;
  for (const Observation* line : lines) (line->Time() ? log : console).Add(*line);
  // HiveServer2's log cannot always tell whose fetch failed.
  const bool by_log = (log.ended() && !console.failed_in_fetch()) || console.silent();
  QueryEnd end = (by_log ? log : console).End(scopes);
  if (!end.duration_ms && console.ended()) end.duration_ms = console.End(scopes).duration_ms;
  if (const std::optional<QueryEnd> by_hook = EndByHook(scopes, lines)) {
    if (end.outcome.state.empty()) return *by_hook;
    Default(end.duration_ms, by_hook->duration_ms);
  }
  return end;
}

}  // namespace tezlens

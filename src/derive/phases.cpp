#include "src/derive/phases.h"

#include <algorithm>
#include <cctype>

namespace tezlens {
namespace {

/// PerfLogger's names and the rows of the Query Execution Summary, in the order of the phases.
/// Hive opens a new session only after it has timed "getting" one.
constexpr std::pair<std::string_view, std::string_view> kTimedPhases[] = {
    {"waitCompile", "compile_wait"},
    {"compile", "compile"},
    {"Compile Query", "compile"},
    {"acquireReadWriteLocks", "locks"},
    {"Prepare Plan", "prepare"},
    {"TezGetSession", "session_pool"},
    {"Get Query Coordinator (AM)", "session_pool"},
    {"TezSubmitDag", "submit"},
    {"Submit Plan", "submit"},
    {"FileMoves", "move"}};

/// A phase lasts from the line that opens it to the next line that opens one or ends it.
class LoggedPhases {
 public:
  explicit LoggedPhases(Scopes& scopes) : scopes_(scopes) {}

  void Add(const Observation& line) {
    switch (line.kind) {
      case EventKind::kCompiling:
        return Open("compile", line);
      case EventKind::kCompiled:
        Close(line);
        compiled_ = true;
        return;
      case EventKind::kQueryId:
        // Between these two steps, only a request for locks names the query.
        if (std::exchange(compiled_, false)) Open("locks", line);
        return;
      case EventKind::kStageStarted:
        return OpenStage(line);
      case EventKind::kDagSubmitting:
        // Hive submits again if it finds the session gone.
        if (name_ != "submit") Open("submit", line);
        return;
      case EventKind::kQueryFailed:
        // The line that ends a failed compilation comes after this one.
        if (name_ != "compile") Close(line);
        return;
      case EventKind::kExecuting:
      case EventKind::kExecuted:
      case EventKind::kQueryInterrupted:
      case EventKind::kQueryError:
      case EventKind::kDagSubmitted:
      case EventKind::kDagRunning:
        compiled_ = false;
        return Close(line);
      case EventKind::kProgress:
      case EventKind::kDagEnded:
        // The lines that hand the DAG over are missing, so the phase has no known end.
        if (name_ == "session" || name_ == "submit") name_.clear();
        return;
      default:
        return;
    }
  }

  std::vector<QueryPhase> Take() { return std::move(phases_); }

 private:
  void OpenStage(const Observation& line) {
    std::string name(line.Text(Field::kClass));
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    // A stage that runs a DAG first gets a session. Parallel stages do not end one another.
    Open(line.Text(Field::kState) != "serial" ? "" : (name == "mapred" ? "session" : name), line);
  }

  void Open(std::string name, const Observation& line) {
    Close(line);
    name_ = std::move(name);
    opening_ = &line;
  }

  void Close(const Observation& line) {
    // A MAPRED stage that ends well without submitting a DAG ran on another engine.
    const bool other_engine = name_ == "session" && (line.kind == EventKind::kExecuted ||
                                                     line.kind == EventKind::kStageStarted);
    const bool end_missing = name_ == "compile" && line.kind != EventKind::kCompiled &&
                             line.kind != EventKind::kQueryInterrupted;
    if (!name_.empty() && !other_engine && !end_missing)
      phases_.push_back({name_, opening_->time, line.time - opening_->time, scopes_.At(*opening_)});
    name_.clear();
  }

  Scopes& scopes_;
  std::vector<QueryPhase> phases_;
  std::string name_;  ///< Of the open phase.
  const Observation* opening_ = nullptr;
  bool compiled_ = false;  ///< Nothing has happened since the compilation ended.
};

std::vector<QueryPhase> TimedPhases(Scopes& scopes, const Lines& lines, Origin origin) {
  std::vector<QueryPhase> phases;
  for (const auto& [key, name] : kTimedPhases) {
    const Observation* longest = nullptr;
    for (const Observation* line : lines) {
      if (line->kind != EventKind::kPhaseTimed || line->origin != origin ||
          line->Text(Field::kKey) != key)
        continue;
      if (longest == nullptr ||
          line->Number(Field::kDurationMs) > longest->Number(Field::kDurationMs))
        longest = line;
    }
    if (longest != nullptr) {
      phases.push_back({std::string(name), std::nullopt,
                        longest->Number(Field::kDurationMs).value_or(0), scopes.At(*longest)});
    }
  }
  return phases;
}

}  // namespace

std::vector<QueryPhase> DerivePhases(Scopes& scopes, const Lines& lines) {
  LoggedPhases logged(scopes);
  const Observation* compiled = nullptr;
  bool has_timed = false;
  for (const Observation* line : lines) {
    if (line->Time()) logged.Add(*line);
    if (line->kind == EventKind::kCompiled && line->Number(Field::kDurationMs))
      Default(compiled, line);
    has_timed |= line->kind == EventKind::kPhaseTimed;
  }
  std::vector<QueryPhase> phases = logged.Take();
  for (const Origin origin : {Origin::kHistory, Origin::kClient}) {
    if (phases.empty() && has_timed) phases = TimedPhases(scopes, lines, origin);
  }
  if (compiled != nullptr && std::ranges::count(phases, "compile", &QueryPhase::name) == 0) {
    phases.insert(phases.begin(), {"compile", std::nullopt, *compiled->Number(Field::kDurationMs),
                                   scopes.At(*compiled)});
  }
  return phases;
}

}  // namespace tezlens

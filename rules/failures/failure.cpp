#include "rules/failures/failure.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "rules/failures/diagnostics.h"
#include "rules/failures/hosts.h"

namespace tezlens {
namespace {

/// A vertex that failed, and the fullest copy of its diagnostics.
struct Suspect {
  std::string_view name;
  const Vertex* vertex = nullptr;
  std::string_view text;
  Position at;
};

std::string Captured(std::string_view text, const RE2& regex) {
  std::string part;
  RE2::PartialMatch(text, regex, &part);
  return part;
}

/// False if the query's error is about another of its DAGs, or about what came after them.
bool ErrorIsAbout(const Dag& dag) {
  static const RE2 kDag(R"(vertexId=vertex(_\d+_\d+_\d+)_)", RE2::Latin1);
  static const RE2 kTask(R"(^Execution Error, return code -?\d+ from \S*?(\w+Task)\b)",
                         RE2::Latin1);
  if (!dag.outcome.error) return false;
  if (!dag.unsuccessful()) return true;
  const std::string other = Captured(*dag.outcome.error, kDag);
  if (!other.empty() && !dag.anonymous) return dag.id == "dag" + other;
  const std::string task = Captured(*dag.outcome.error, kTask);
  return task.empty() || task == "TezTask";
}

/// In the order in which Tez reported them.
std::vector<Suspect> Suspects(const Dag& dag) {
  // Copies differ by their brackets. One that is much longer was cut later.
  constexpr size_t kMuchLonger = 100;
  std::vector<Suspect> suspects;
  const auto add = [&](const Suspect& copy, bool preferred) {
    const auto known = std::ranges::find(suspects, copy.name, &Suspect::name);
    if (known == suspects.end()) return suspects.push_back(copy);
    if (copy.text.size() + (preferred ? 2 * kMuchLonger : 0) > known->text.size() + kMuchLonger &&
        !copy.text.empty())
      *known = copy;
    if (copy.vertex != nullptr) known->vertex = copy.vertex;
  };
  for (const Fact<std::string>* text : {&dag.diagnostics, &dag.outcome.error}) {
    if (!*text || (text == &dag.outcome.error && !ErrorIsAbout(dag))) continue;
    for (const VertexText& vertex : FailedVerticesIn(**text))
      add({vertex.name, nullptr, vertex.text, text->at}, false);
  }
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.state != "FAILED" && vertex.state != "ERROR") continue;
    add({vertex.name, &vertex, vertex.diagnostics ? std::string_view(*vertex.diagnostics) : "",
         vertex.diagnostics.at},
        true);
  }
  for (Suspect& suspect : suspects) {
    const auto named = std::ranges::find(dag.vertices, suspect.name, &Vertex::name);
    if (suspect.vertex == nullptr && named != dag.vertices.end()) suspect.vertex = &*named;
  }
  // A paste may hold attempts and not their vertex.
  if (const Fact<std::string>& error = dag.outcome.error;
      suspects.empty() && ErrorIsAbout(dag) && !FailedTaskIn(*error).failed.empty())
    suspects.push_back({.text = *error, .at = error.at});
  std::erase_if(suspects, [](const Suspect& suspect) { return IsBystander(suspect.text); });
  return suspects;
}

std::string TaskId(const Vertex& vertex, int64_t index) {
  if (!vertex.id.starts_with("vertex_")) return "";
  return fmt::format("task{}_{:06}", vertex.id.substr(vertex.id.find('_')), index);
}

/// The task of this id, or without one the first to fail.
const Task* FailedTask(const Vertex& vertex, std::string_view id) {
  const Task* first = nullptr;
  for (const Task& task : vertex.task_list) {
    if (task.state == "SUCCEEDED" || task.state == "KILLED") continue;
    if (!id.empty() && TaskId(vertex, task.index) == id) return &task;
    if (id.empty() && task.state == "FAILED" &&
        (first == nullptr || task.finished_at < first->finished_at))
      first = &task;
  }
  return first;
}

/// Joins what the vertex's diagnostics say of each attempt to what the attempt's own line says.
void ReadAttempts(const Suspect& suspect, Failure& failure) {
  static const RE2 kContainer(R"(\b(container_(?:e\d+_)?\d+_\d+_\d+_\d{6,})\b)", RE2::Latin1);
  static const RE2 kNode(R"(^Error: Node: ([\w.-]+)/)", RE2::Latin1);
  static const RE2 kAttempt(R"(: ?attempt(_\d+_\d+_\d+_\d+_\d+)_\d+:)", RE2::Latin1);
  const TaskText told = FailedTaskIn(suspect.text);
  failure.task_id = told.id;
  failure.attempts = told.attempts;
  const Task* task = suspect.vertex != nullptr ? FailedTask(*suspect.vertex, told.id) : nullptr;
  std::map<int32_t, Failure::FailedAttempt> attempts;
  for (const auto& [number, text] : told.failed) {
    // Two sources may spell one host in two ways.
    attempts[number] = {number, task != nullptr ? "" : Captured(text, kNode),
                        Captured(text, kContainer), ReadError(text), suspect.at};
    const std::string id = Captured(text, kAttempt);
    if (failure.task_id.empty() && !id.empty()) failure.task_id = "task" + id;
  }
  if (task != nullptr) {
    failure.task_id = TaskId(*suspect.vertex, task->index);
    for (const Attempt& logged : task->attempts) {
      failure.attempts = std::max<int64_t>(failure.attempts.value_or(0), logged.id.number + 1LL);
      if (logged.state != "FAILED") continue;
      Failure::FailedAttempt& attempt = attempts[logged.id.number];
      attempt.number = logged.id.number;
      attempt.host = logged.host;
      if (!logged.container_id.empty()) attempt.container_id = logged.container_id;
      ErrorReading own = ErrorOf(logged);
      if (!own.known() && !attempt.error.message.empty()) continue;
      attempt.error = std::move(own);
      attempt.at = logged.at;
    }
  }
  for (auto& [number, attempt] : attempts) failure.failed_attempts.push_back(std::move(attempt));
}

Failure OfVertex(const Suspect& suspect) {
  static const RE2 kInAm(R"(INIT_FAILURE|AM_USERCODE_FAILURE|COMMIT_FAILURE|initializer failed)",
                         RE2::Latin1);
  Failure failure{.at = suspect.at, .vertex = std::string(suspect.name)};
  ReadAttempts(suspect, failure);
  std::vector<ErrorReading> errors;
  errors.reserve(failure.failed_attempts.size());
  for (const Failure::FailedAttempt& attempt : failure.failed_attempts)
    errors.push_back(attempt.error);
  if (errors.empty()) {
    failure.error = ReadError(suspect.text);
    failure.in_am = (suspect.vertex != nullptr && suspect.vertex->init_failed) ||
                    RE2::PartialMatch(suspect.text, kInAm);
    return failure;
  }
  const Failure::FailedAttempt& deciding = failure.failed_attempts[DecidingError(errors)];
  failure.error = deciding.error;
  failure.at = deciding.at;
  failure.container_id = deciding.container_id;
  // The vertex's note of its cause was made from all attempts, of which some may not be logged.
  if (const ErrorReading whole =
          IsWithheld(suspect.text) ? ReadError(suspect.text) : ErrorReading();
      whole.known() && whole.cause != failure.error.cause) {
    failure.error = whole;
    failure.at = suspect.at;
  }
  JudgeHosts(suspect.vertex, failure);
  return failure;
}

/// How much an error tells. A kill tells less than the timeout behind it.
int Weight(const ErrorReading& error) {
  if (error.message.empty()) return 0;
  if (error.follows_another) return 1;
  if (!error.known()) return 2;
  const bool general = error.wording == nullptr || error.wording->strength == Wording::kGeneral;
  return error.cause->id == "killed" && general ? 3 : 4;
}

/// For a failure that is no vertex's.
Failure OfWhole(const Dag& dag) {
  static const RE2 kCommit(R"(of vertex/vertexGroup:(.+?) isVertexGroupOutput)", RE2::Latin1);
  Failure failure{.at = dag.unsuccessful() ? dag.state.at : Position()};
  for (const Fact<std::string>* text : {&dag.diagnostics, &dag.outcome.error}) {
    if (!*text || (text == &dag.diagnostics ? dag.state == "SUCCEEDED" : !ErrorIsAbout(dag)))
      continue;
    ErrorReading error = ReadDiagnostics(**text);
    if (Weight(error) <= Weight(failure.error)) continue;
    failure = {.error = std::move(error), .at = text->at, .vertex = Captured(**text, kCommit)};
    failure.in_am = !failure.vertex.empty();
  }
  return failure;
}

bool IsOfVertex(const Failure& failure) { return !failure.vertex.empty() || failure.attempts; }

std::string LogCommand(const Dag& dag, const Failure& failure) {
  static const RE2 kApplication(R"(\b(?:application|attempt|task)(_\d{10,}_\d{4,}))", RE2::Latin1);
  static const RE2 kOfContainer(R"(^container(?:_e\d+)?(_\d+_\d+)_\d+_\d+$)", RE2::Latin1);
  static const RE2 kAmAttempt(R"(\bappattempt_\d+_\d+_0*(\d+))", RE2::Latin1);
  const std::string_view cause = failure.error.cause->id;
  const bool in_yarn = dag.unsuccessful() || IsOfVertex(failure) || cause == "am-failed";
  if (!in_yarn || cause == "queue") return "";
  std::string id = Captured(dag.application_id, kApplication);
  if (id.empty()) id = Captured(failure.task_id + " " + failure.error.message, kApplication);
  if (id.empty()) return "";
  std::string command = "yarn logs -applicationId application" + id;
  // LLAP numbers its tasks as containers of a made-up cluster.
  if (Captured(failure.container_id, kOfContainer) == id)
    return command + " -containerId " + failure.container_id;
  if (!failure.in_am && IsOfVertex(failure)) return command;
  const std::string attempt = Captured(failure.error.message, kAmAttempt);
  return command + " -am " + (attempt.empty() ? "ALL" : attempt);
}

std::string Remedy(const Dag& dag, const Failure& failure) {
  const ErrorReading& error = failure.error;
  if (!error.known() && error.message.empty()) {
    return dag.unsuccessful() ? "Add the AM's log, which has the error."
                              : "Add hive.log or HiveServer2's log, which has the error.";
  }
  static const RE2 kOnlyStage(R"(Execution Error, return code -?\d+ from \S+)", RE2::Latin1);
  if (!error.known() && RE2::FullMatch(error.message, kOnlyStage))
    return "This names only the stage that failed. hive.log or HiveServer2's log has the error, "
           "just before the same line.";
  if (!error.known() && error.message.find("exitCode") != std::string::npos)
    return "The container ended without an exception. Add its log: its stderr may say why.";
  if (error.cause->id == "heap" && !IsOfVertex(failure) && !dag.unsuccessful() &&
      dag.outcome.error.value_or("").find("while running task") == std::string::npos)
    return "No task is named, so look at the heap of HiveServer2 or of the Hive CLI first.";
  if (failure.in_am && !error.cause->remedy_in_am.empty())
    return std::string(error.cause->remedy_in_am);
  const bool has_own = error.wording != nullptr && !error.wording->remedy.empty();
  return std::string(has_own ? error.wording->remedy : error.cause->remedy);
}

}  // namespace

std::string Failure::Summary() const {
  const bool silent = !error.known() && error.message.empty();
  const std::string_view what = silent ? "These logs do not have the error" : error.cause->summary;
  if (vertex.empty()) return std::string(what);
  return fmt::format("{} failed{}. {}", vertex, in_am ? " in the AM" : "", what);
}

std::optional<Failure> FailureOf(const Dag& dag) {
  if (!dag.unsuccessful() && !(dag.outcome.unsuccessful() && dag.stands_for_query))
    return std::nullopt;
  const bool killed = (dag.unsuccessful() ? *dag.state : dag.outcome.state) == "KILLED";
  Failure failure;
  if (!killed && dag.state != "SUCCEEDED") {
    for (const Suspect& suspect : Suspects(dag)) {
      Failure next = OfVertex(suspect);
      if (failure.vertex.empty() || Weight(failure.error) < std::min(Weight(next.error), 2))
        failure = std::move(next);
    }
  }
  if (Weight(failure.error) < 2) {
    Failure whole = OfWhole(dag);
    if (Weight(whole.error) > Weight(failure.error) || !IsOfVertex(failure)) {
      if (!whole.error.known() && whole.vertex.empty()) whole.vertex = failure.vertex;
      failure = std::move(whole);
    }
  }
  // Tez also kills a DAG when one of its own services fails.
  const bool has_other_error = dag.outcome.state == "FAILED" && !failure.error.message.empty();
  if (killed && !failure.error.known() && !has_other_error)
    failure.error.cause = CauseNamed("killed");
  failure.query_id = dag.query_id;
  failure.dag_id = dag.id;
  failure.state = killed ? "KILLED" : "FAILED";
  failure.remedy = Remedy(dag, failure);
  failure.log_command = LogCommand(dag, failure);
  return failure;
}

std::optional<Failure> FailureOf(const Query& query) {
  return FailureOf(Dag{.query_id = query.id, .outcome = query.outcome, .stands_for_query = true});
}

}  // namespace tezlens

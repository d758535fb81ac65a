#include "rules/failures/diagnostics.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace tezlens {
namespace {

const RE2& VertexOpening() {
  static const RE2 kOpening(
      R"((Vertex (failed|killed|re-running), vertexName=([^,]*), vertexId=(vertex_[\d_]+)))"
      R"((?:, diagnostics=\[)?)",
      RE2::Latin1);
  return kOpening;
}

bool Holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

std::vector<VertexText> FailedVerticesIn(std::string_view diagnostics) {
  std::vector<VertexText> vertices;
  re2::StringPiece rest(diagnostics);
  for (re2::StringPiece opening, state, name, id;
       RE2::FindAndConsume(&rest, VertexOpening(), &opening, &state, &name, &id);) {
    const std::string_view text = rest.starts_with(", d") ? "" : BeforeVertices(rest);
    if (state == "failed")
      vertices.push_back({name, id, text.substr(0, text.find("DAG did not succeed due to"))});
  }
  return vertices;
}

std::string_view BeforeVertices(std::string_view diagnostics) {
  re2::StringPiece opening;
  if (!RE2::PartialMatch(diagnostics, VertexOpening(), &opening)) return diagnostics;
  return diagnostics.substr(0, opening.data() - diagnostics.data());
}

bool IsBystander(std::string_view diagnostics) {
  return Holds(diagnostics, "OTHER_VERTEX_FAILURE") && !Holds(diagnostics, "OWN_TASK_FAILURE") &&
         !Holds(diagnostics, "INIT_FAILURE");
}

TaskText FailedTaskIn(std::string_view diagnostics) {
  static const RE2 kTask(R"(Task failed, taskId=(task_[\d_]+))", RE2::Latin1);
  static const RE2 kEnd(R"((, Task failed, taskId=|,? ?Vertex did not succeed due to))",
                        RE2::Latin1);
  static const RE2 kAttempt(R"((TaskAttempt (\d{1,6}) (failed|killed))(?:, info=\[)?)",
                            RE2::Latin1);
  TaskText task;
  re2::StringPiece rest(diagnostics);
  re2::StringPiece found;
  // In a paste that starts inside the first task, the first id is another's.
  if (diagnostics.find("Task failed, taskId=") < diagnostics.find("TaskAttempt ") &&
      RE2::FindAndConsume(&rest, kTask, &found))
    task.id = found;
  if (RE2::PartialMatch(rest, kEnd, &found)) rest = rest.substr(0, found.data() - rest.data());
  int32_t number = 0;
  for (re2::StringPiece state; RE2::FindAndConsume(&rest, kAttempt, &found, &number, &state);) {
    task.attempts = std::max<int64_t>(task.attempts.value_or(0), number + 1);
    if (state != "failed") continue;
    const bool more = RE2::PartialMatch(rest, kAttempt, &found);
    task.failed.push_back(
        {number, rest.substr(0, more ? found.data() - rest.data() : std::string_view::npos)});
  }
  return task;
}

size_t DecidingError(std::span<const ErrorReading> errors) {
  std::map<std::string, int> counts;
  for (const ErrorReading& error : errors) ++counts[error.Kind()];
  return std::ranges::max_element(errors, {},
                                  [&](const ErrorReading& error) {
                                    return std::tuple(!error.message.empty(),
                                                      !error.follows_another, counts[error.Kind()],
                                                      !error.cause->transient, error.known());
                                  }) -
         errors.begin();
}

ErrorReading ReadDiagnostics(std::string_view diagnostics) {
  const std::vector<VertexText> vertices = FailedVerticesIn(diagnostics);
  const auto blamed = std::ranges::find_if(
      vertices, [](const VertexText& vertex) { return !IsBystander(vertex.text); });
  const std::string_view head = BeforeVertices(diagnostics);
  const std::string_view text =
      blamed != vertices.end() ? blamed->text : (head.empty() ? diagnostics : head);
  std::vector<ErrorReading> errors;
  for (const TaskText::Attempt& attempt : FailedTaskIn(text).failed)
    errors.push_back(ReadError(attempt.text));
  return errors.empty() ? ReadError(text) : errors[DecidingError(errors)];
}

}  // namespace tezlens

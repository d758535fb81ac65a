#include "src/derive/dag_tasks.h"

#include <algorithm>
#include <set>

#include "parsers/text.h"
#include "rules/path/critical_path.h"
#include "src/derive/containers.h"
#include "src/derive/tasks.h"
#include "src/observation/scope_key.h"

namespace tezlens {
namespace {

/// The AM may know only the exit code of a container whose own log says why it died. That line is
/// then the end of the attempt that ran in it.
void AddExitError(Scopes& scopes, const Observation& line, Dag& dag) {
  for (Vertex& vertex : dag.vertices) {
    for (Task& task : vertex.task_list) {
      for (Attempt& attempt : task.attempts) {
        if (attempt.state != "FAILED" || attempt.container_id != line.Text(Field::kContainer) ||
            !Contains(attempt.diagnostics, " finished with diagnostics"))
          continue;
        attempt.diagnostics.append("\n").append(line.Text(Field::kDiagnostics));
        attempt.at = scopes.At(line);
      }
    }
  }
}

void LoadContainers(Scopes& scopes, Dag& dag) {
  std::vector<std::string_view> used;
  std::set<int32_t> slices;
  for (const Vertex& vertex : dag.vertices) {
    for (const Task& task : vertex.task_list) {
      for (const Attempt& attempt : task.attempts) {
        if (attempt.container_id.empty() || vertex.llap) continue;
        used.push_back(attempt.container_id);
        slices.insert(ContainerNumber(attempt.container_id) / kTasksInScope);
      }
    }
  }
  std::ranges::sort(used);
  for (const int32_t slice : slices) {
    const std::string key =
        ContainersKey(TezId::Parse(dag.id).value_or(TezId()), slice * kTasksInScope);
    for (YarnContainer& container : DeriveContainers(scopes, scopes.Load(key))) {
      if (std::ranges::binary_search(used, container.id))
        dag.containers.push_back(std::move(container));
    }
    for (const Observation& line : scopes.Load(key)) {
      if (line.origin == Origin::kTaskLog &&
          std::ranges::binary_search(used, line.Text(Field::kContainer)))
        AddExitError(scopes, line, dag);
    }
    scopes.Release(key);
  }
  if (!std::ranges::is_sorted(dag.containers, {}, &YarnContainer::id))
    std::ranges::sort(dag.containers, {}, &YarnContainer::id);
}

}  // namespace

void LoadTasks(Scopes& scopes, Dag& dag, const SliceVisitor& visit) {
  std::vector<std::string> keys = scopes.KeysUnder(TasksPrefix(dag.id));
  std::ranges::sort(keys, {}, NumberOfSlice);
  auto vertex = dag.vertices.end();
  for (const std::string& key : keys) {
    std::vector<Task> tasks = DeriveTasks(scopes, scopes.Load(key));
    if (visit) visit(key, tasks);
    for (Task& task : tasks) {
      if (vertex == dag.vertices.end() || vertex->index != task.vertex)
        vertex = std::ranges::find(dag.vertices, task.vertex, &Vertex::index);
      if (vertex == dag.vertices.end()) continue;
      // Growing a large list would hold it twice.
      if (vertex->task_list.empty())
        vertex->task_list.reserve(
            std::clamp<int64_t>(vertex->tasks.value_or(0), 0, std::ssize(keys) * kTasksInScope));
      vertex->task_list.push_back(std::move(task));
    }
    scopes.Release(key);
  }
  LoadContainers(scopes, dag);
  TraceDag(dag);
}

}  // namespace tezlens

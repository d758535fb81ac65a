#include "src/derive/dag_tasks.h"

#include <algorithm>
#include <map>
#include <set>

#include "parsers/text.h"
#include "rules/path/critical_path.h"
#include "src/derive/containers.h"
#include "src/derive/tasks.h"
#include "src/observation/scope_key.h"

namespace tezlens {
namespace {

using ExitErrors = std::multimap<std::string, Fact<std::string>, std::less<>>;

/// The AM may know only the exit code of a container whose own log says why it died. That line is
/// then the end of the attempt that ran in it.
void AddExitErrors(const ExitErrors& errors, Attempt& attempt) {
  if (attempt.state != "FAILED" || !Contains(attempt.diagnostics, " finished with diagnostics"))
    return;
  for (auto [error, end] = errors.equal_range(attempt.container_id.view()); error != end; ++error) {
    attempt.diagnostics = std::string(attempt.diagnostics) + "\n" + error->second.value_or("");
    attempt.at = error->second.at;
  }
}

template <typename Visit>
void ForEachAttemptInContainer(Dag& dag, const Visit& visit) {
  for (Vertex& vertex : dag.vertices) {
    for (Task& task : vertex.task_list) {
      for (Attempt& attempt : task.attempts) {
        if (!attempt.container_id.empty() && !vertex.llap) visit(attempt);
      }
    }
  }
}

void LoadContainers(Scopes& scopes, Dag& dag) {
  std::vector<std::string_view> used;
  ForEachAttemptInContainer(dag, [&](const Attempt& a) { used.push_back(a.container_id); });
  std::ranges::sort(used, ByContainerId());
  used.erase(std::ranges::unique(used, SameName).begin(), used.end());
  std::set<int32_t> slices;
  for (const std::string_view id : used) slices.insert(ContainerNumber(id) / kTasksInScope);
  dag.containers.reserve(used.size());
  ExitErrors errors;
  for (const int32_t number : slices) {
    const auto slice = scopes.Containers(
        ContainersKey(TezId::Parse(dag.id).value_or(TezId()), number * kTasksInScope));
    for (const YarnContainer& container : slice->containers) {
      const auto found = std::ranges::lower_bound(used, container.id, ByContainerId());
      if (found != used.end() && SameName(*found, container.id))
        dag.containers.push_back(container);
    }
    for (const auto& [id, text] : slice->errors) errors.emplace(id, text);
  }
  if (!std::ranges::is_sorted(dag.containers, ByContainerId(), &YarnContainer::id))
    std::ranges::sort(dag.containers, ByContainerId(), &YarnContainer::id);
  if (!errors.empty())
    ForEachAttemptInContainer(dag, [&](Attempt& attempt) { AddExitErrors(errors, attempt); });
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

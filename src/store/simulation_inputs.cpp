#include "src/store/simulation_inputs.h"

#include <algorithm>
#include <span>

#include "rules/number.h"
#include "rules/path/timeline.h"
#include "src/derive/containers.h"
#include "src/store/earlier_runs.h"
#include "src/store/stored_scopes.h"

namespace tezlens {

void LoadHeldContainers(Database& database, Dag& dag) {
  if (dag.application_id.empty() || !dag.started_at || !dag.duration_ms || dag.containers.empty())
    return;
  const auto idle_ms = AsNumber<int32_t>(
      dag.session_settings["tez.am.container.idle.release-timeout-min.millis"].value_or(""));
  SharedReader reader(database);
  StoredScopes scopes(reader);
  dag.unused_containers.clear();
  for (const std::string& key : scopes.KeysUnder(dag.application_id + "/containers/")) {
    const auto slice = scopes.Containers(key);
    for (YarnContainer container : slice->containers) {
      if (!container.launched_at || container.launched_at >= dag.started_at) continue;
      if (!container.stopped_at && *dag.started_at - *container.launched_at < idle_ms)
        container.stopped_at = *dag.started_at + *dag.duration_ms;
      if (container.stopped_at > dag.started_at && FindContainer(dag, container.id) == nullptr)
        dag.unused_containers.push_back(std::move(container));
    }
  }
}

simulation::TaskSamples EarlierTasks(Database& database, const Dag& dag) {
  constexpr size_t kMostRuns = 5;
  // Two large DAGs do not fit in memory at once, and a large one shows enough by itself.
  static constexpr int64_t kMostTasks = 20'000;
  const auto is_small = [](const Dag& run) {
    return std::ranges::all_of(run.vertices, [](const Vertex& v) { return v.tasks <= kMostTasks; });
  };
  simulation::TaskSamples samples;
  if (!IsTimedSuccess(dag) || !is_small(dag)) return samples;
  const std::vector<TimedRun> runs = LikeRuns(EarlierRuns(database, dag), TimedRun(dag));
  for (const TimedRun& run : std::span(runs).first(std::min(runs.size(), kMostRuns))) {
    ForEachDag(database, {.id = run.dag_id}, [&](const Dag& earlier) {
      // Under another plan, a vertex of the same name does other work.
      const auto is_like = [](const Vertex& a, const Vertex& b) {
        return a.name == b.name && a.upstream == b.upstream;
      };
      if (std::ranges::equal(earlier.vertices, dag.vertices, is_like))
        simulation::AddSamples(earlier, samples);
    });
  }
  return samples;
}

}  // namespace tezlens

#include "rules/diff/usual.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "rules/diff/time.h"
#include "rules/shape.h"

namespace tezlens {

uint64_t RecurringId(const Dag& dag) {
  std::string key = ShapeOf(dag);
  if (key.empty()) return 0;
  if (const size_t stage = dag.name.rfind("(Stage-"); stage != std::string::npos)
    key += dag.name.substr(stage);
  // The last DAG is not known by its vertices, since another plan is a common cause of slowness.
  if (!dag.stands_for_query) {
    for (const Vertex& vertex : dag.vertices) key.append("\n").append(vertex.name);
  }
  return StableHash(key);
}

bool IsTimedSuccess(const Dag& dag) {
  return dag.state == "SUCCEEDED" && !dag.outcome.unsuccessful() && dag.duration_ms && dag.when();
}

TimedRun::TimedRun(const Dag& dag)
    : dag_id(dag.id), when(dag.when().value_or(0)), dag_ms(Summable(dag.duration_ms.value_or(0))) {
  if (!dag.stands_for_query || !HasAllPhases(dag)) return;
  phases_ms = 0;
  for (const QueryPhase& phase : dag.query_phases) *phases_ms += Summable(phase.duration_ms);
}

UsualRun FindUsualRun(std::span<const TimedRun> earlier, const TimedRun& later) {
  const bool with_phases = later.phases_ms && std::ranges::all_of(earlier, [](const TimedRun& run) {
                             return run.phases_ms.has_value();
                           });
  const auto time = [&](const TimedRun& run) {
    return run.dag_ms + (with_phases ? *run.phases_ms : 0);
  };
  std::vector<const TimedRun*> by_time;
  for (const TimedRun& run : earlier) by_time.push_back(&run);
  std::ranges::sort(by_time, {},
                    [&](const TimedRun* run) { return std::tuple(time(*run), run->when); });
  const TimedRun* median = by_time[by_time.size() / 2];
  return {median, time(*median), time(later)};
}

}  // namespace tezlens

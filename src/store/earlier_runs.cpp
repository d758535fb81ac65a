#include "src/store/earlier_runs.h"

#include "rules/model/java.h"
#include "rules/shape.h"

namespace tezlens {

std::vector<TimedRun> EarlierRuns(Database& database, const Dag& dag) {
  std::vector<TimedRun> runs;
  const std::string shape = ShapeOf(dag);
  const uint64_t wanted = RecurringId(dag);
  Statement select(database, R"(
    SELECT dag_id, name, sql FROM dag_rows
    WHERE time <= ?1 AND (time < ?1 OR dag_id < ?2) AND state = 'SUCCEEDED'
    ORDER BY time DESC, dag_id DESC)");
  for (select.With(dag.when(), dag.id); runs.size() < kRecentRuns && select.Step();) {
    // The shape of a DAG that has only a name goes on with its vertices.
    const std::string start =
        ShapeOf({.name = std::string(select.Text(1)), .sql = std::string(select.Text(2))});
    if (start.empty() || !shape.starts_with(start)) continue;
    ForEachDag(
        database, {.id = std::string(select.Text(0)), .with_tasks = false}, [&](const Dag& other) {
          if (IsTimedSuccess(other) && !other.vertices.empty() && RecurringId(other) == wanted)
            runs.emplace_back(other);
        });
  }
  return runs;
}

void ForEachDagBefore(Database& database, const Selection& selection,
                      const std::function<void(Dag&)>& visit) {
  constexpr int64_t kFiveWeeksMs = int64_t{35} * 24 * 3600 * 1000;
  std::optional<int64_t> start = selection.since;
  if (!selection.id.empty()) {
    Selection first = selection;
    first.limit = 1;
    first.newest_first = false;
    first.with_tasks = false;
    ForEachDag(database, first, [&](const Dag& dag) { start = dag.when(); });
  }
  if (!start) return;
  ForEachDag(database,
             {.since = java::Add(*start, -kFiveWeeksMs),
              .until = start,
              .user = selection.user,
              .queue = selection.queue,
              .newest_first = selection.newest_first,
              .with_tasks = false},
             visit);
}

}  // namespace tezlens

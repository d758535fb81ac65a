#include "tests/rules/audit/fixture.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/remedy.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "src/audit/config.h"

namespace tezlens::test {

Vertex Scan(int64_t slots) {
  Vertex scan{.name = "Map 1", .state = {"SUCCEEDED"}, .route = Route::kHiveGrouping};
  scan.inputs = {{.alias = "e", .table = "events", .directories = At(3)}};
  scan.headroom_mb = At(slots * 1024, 2);
  scan.task_memory_mb = At(1024, 3);
  scan.available_slots = At(slots, 4);
  scan.waves = kDefaultWaves;
  scan.estimated_tasks = scan.desired_splits = At(SlotsTimesWaves(slots, kDefaultWaves), 5);
  scan.limited_by = Limit::kSlots;
  scan.verdict = Verdict::kConsistent;
  scan.init_ms = 500;
  const int64_t bytes = 900 * 20 * kMiB;
  const int64_t files_a_group = bytes / std::max<int64_t>(*scan.desired_splits, 1) / (20 * kMiB);
  SetInput(scan, 900, bytes, CeilDiv(900, std::max<int64_t>(files_a_group, 1)));
  return scan;
}

void SetInput(Vertex& scan, int64_t files, int64_t bytes, int64_t made) {
  scan.input_files = scan.input_splits = At(files, 6);
  scan.total_length = At(bytes, 7);
  scan.length_per_group = At(bytes / std::max<int64_t>(*scan.desired_splits, 1), 7);
  scan.tasks = At(made, 8);
  Grouping call{.bucket = 1,
                .estimated_tasks = scan.estimated_tasks,
                .input_splits = scan.input_splits,
                .total_length = scan.total_length,
                .seen_from_start = true,
                .desired_splits = scan.desired_splits,
                .length_per_group = scan.length_per_group,
                .locations = At(1, 7),
                .created = scan.tasks};
  scan.groupings = {call};
}

Vertex Reducer(int64_t planned, int64_t tasks) {
  Vertex reducer{.name = "Reducer 2", .upstream = {"Map 1"}, .route = Route::kReducer};
  reducer.task_memory_mb = At(1024);
  reducer.planned_tasks = At(planned, 20);
  reducer.tasks = At(tasks, 21);
  return reducer;
}

void RunTasks(Vertex& vertex, const std::vector<int64_t>& durations_ms, int64_t wait_ms) {
  vertex.tasks = At(std::ssize(durations_ms), 8);
  vertex.task_list.clear();
  for (const int64_t duration : durations_ms) {
    const int64_t index = std::ssize(vertex.task_list);
    vertex.task_list.push_back({.index = index,
                                .state = "SUCCEEDED",
                                .scheduled_at = kEpoch,
                                .started_at = kEpoch + wait_ms,
                                .finished_at = kEpoch + wait_ms + duration,
                                .at = At(0, 100 + index).at});
  }
}

Dag DagOf(std::vector<Vertex> vertices, int application, std::string sql) {
  return {.id = fmt::format("dag_1700000000000_{:04}_1", application),
          .application_id = fmt::format("application_1700000000000_{:04}", application),
          .sql = std::move(sql),
          .vertices = std::move(vertices)};
}

Audited Audit(std::string_view rule, const std::vector<Dag>& dags) {
  Audited audited;
  Auditor auditor([&](Finding& finding) { audited.findings.push_back(finding); },
                  {RuleNamed(rule)});
  for (const Dag& dag : dags) auditor.Add(dag);
  const DagLookup lookup = [&](const std::string& id,
                               const std::function<void(const Dag&)>& visit) {
    visit(*std::ranges::find(dags, id, &Dag::id));
  };
  auditor.Finish(lookup);
  for (Finding& finding : audited.findings) Answer(finding, lookup);
  audited.coverage = auditor.runs().front().coverage;
  return audited;
}

}  // namespace tezlens::test

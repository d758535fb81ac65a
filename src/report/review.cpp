#include "src/report/review.h"

#include "rules/model/java.h"

namespace tezlens {

void HostCounts::Add(const Dag& dag) {
  for (const Vertex& vertex : dag.vertices) {
    for (const Task& task : vertex.task_list) {
      const Attempt* last = task.FinalAttempt();
      for (const Attempt& attempt : task.attempts) {
        if (attempt.host.empty()) continue;
        auto known = hosts_.find(attempt.host.view());
        if (known == hosts_.end()) known = hosts_.emplace(attempt.host, Counts()).first;
        Counts& counts = known->second;
        ++counts.attempts;
        if (attempt.state != "FAILED") continue;
        ++counts.failed;
        counts.recovered += last->state == "SUCCEEDED" && last->host != attempt.host ? 1 : 0;
      }
    }
  }
}

void HostCounts::Write(JsonWriter& json) const {
  json.Key("hosts").BeginArray();
  for (const auto& [host, counts] : hosts_) {
    json.BeginArray().Value(host).Value(counts.attempts).Value(counts.failed);
    json.Value(counts.recovered).EndArray();
  }
  json.EndArray();
}

void WriteWeeks(JsonWriter& json, Database& database, const Selection& selection, int64_t newest) {
  constexpr int64_t kWeekMs = int64_t{7} * 24 * 3600 * 1000;
  Selection week = {.user = selection.user, .queue = selection.queue};
  json.Member("logs_begin", TotalsOfDags(database, {}).first_time).Key("weeks").BeginArray();
  week.since = java::Add(newest, int64_t{1});
  for (int back = 0; back < 2; ++back) {
    week.until = week.since;
    week.since = java::Add(week.until.value_or(0), -kWeekMs);
    const DagTotals totals = TotalsOfDags(database, week);
    json.BeginObject()
        .Member("from", week.since)
        .Member("to", week.until)
        .Member("dags", totals.dags)
        .Member("failed", totals.failed)
        .Member("ms", totals.duration_ms)
        .Member("mb_seconds", totals.memory_mb_seconds)
        .Member("with_memory", totals.with_memory)
        .EndObject();
  }
  json.EndArray();
}

}  // namespace tezlens

#include "rules/simulation/map_join.h"

#include <algorithm>
#include <utility>

#include "rules/model/java.h"
#include "rules/simulation/averages.h"

namespace tezlens::simulation {
namespace {

/// Without statistics Hive takes ten times the files' size. A row of its hash table costs more than
/// its data.
int64_t MostEstimate(const MeasuredVertex& scan) {
  constexpr double kRowOverhead = 200;
  const Counters& counters = scan.vertex->counters;
  const double row_bytes = 1.0 * counters.output_bytes.value_or(0) /
                           std::max<int64_t>(counters.all["OUTPUT_RECORDS"].value_or(0), 1);
  return java::Cast<int64_t>(2 * std::max(10 * SumOf(scan.tasks, &MeasuredTask::bytes),
                                          scan.rows * (row_bytes + kRowOverhead)));
}

int64_t DependentsOf(const MeasuredRun& run, size_t v) {
  return std::ranges::count_if(run.vertices, [&](const MeasuredVertex& other) {
    return std::ranges::count(other.after.sources, v) + std::ranges::count(other.after.awaited, v) >
           0;
  });
}

}  // namespace

std::optional<ShuffleJoin> ConvertibleJoin(const MeasuredRun& run, const RunSettings& settings,
                                           const QueryTraits& query) {
  if (!query.known || query.may_join_outer || !settings.Certain(kMapJoinKey) ||
      !settings.Certain(kMapJoinSizeKey))
    return std::nullopt;
  const auto joins = [](const MeasuredVertex& vertex) {
    return vertex.vertex->counters.all.SumOf("RECORDS_OUT_OPERATOR_MERGEJOIN").has_value();
  };
  const auto reducer = std::ranges::find_if(run.vertices, joins);
  if (std::ranges::count_if(run.vertices, joins) != 1 || reducer->after.shuffled.size() != 2)
    return std::nullopt;
  const auto sent = [&](size_t v) {
    return run.vertices[v].vertex->counters.output_bytes.value_or(INT64_MAX);
  };
  const auto [small, large] = std::ranges::minmax(reducer->after.shuffled, {}, sent);
  const MeasuredVertex& scan = run.vertices[small];
  // Hive might broadcast the other of two like sides.
  if (sent(small) > sent(large) / 2 || 2 * scan.rows > run.vertices[large].rows || scan.rows <= 0 ||
      SumOf(scan.tasks, &MeasuredTask::bytes) <= 0 || !scan.after.sources.empty() ||
      DependentsOf(run, large) != 1)
    return std::nullopt;
  const ShuffleJoin join{static_cast<size_t>(reducer - run.vertices.begin()), small, large,
                         MostEstimate(scan)};
  return Converts(join, settings, {}) ? std::nullopt : std::optional(join);
}

bool Converts(const ShuffleJoin& join, const RunSettings& settings, const SettingValues& set) {
  constexpr int64_t kDefaultThreshold = 10'000'000;
  bool allowed = PlainValue(kMapJoinKey, settings.OfQuery(kMapJoinKey).value_or("")) != "false";
  int64_t threshold = settings.QueryNumber<int64_t>(kMapJoinSizeKey).value_or(kDefaultThreshold);
  set.Read(kMapJoinKey, allowed);
  set.Read(kMapJoinSizeKey, threshold);
  return allowed && threshold >= join.threshold_bytes;
}

Schedule SimulateMapJoin(std::vector<VertexPlan> plans, const Cluster& cluster,
                         const ShuffleJoin& join) {
  VertexPlan joining = std::exchange(plans[join.large], {});
  for (const size_t source : plans[join.reducer].after.sources) {
    if (source == join.large || std::ranges::count(joining.after.sources, source) > 0) continue;
    joining.after.sources.push_back(source);
    // Tez starts no task before those that broadcast to it.
    joining.after.delay_ms = std::max(joining.after.delay_ms, plans[source].after.delay_ms);
  }
  plans[join.reducer] = std::move(joining);
  Schedule schedule = Simulate(plans, cluster);
  std::swap(schedule.vertices[join.reducer], schedule.vertices[join.large]);
  return schedule;
}

}  // namespace tezlens::simulation

#pragma once

// A shuffle join as the map join that a higher threshold would make of it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "rules/query_traits.h"
#include "rules/simulation/measured_run.h"

namespace tezlens::simulation {

/// Numbers are positions in MeasuredRun::vertices.
struct ShuffleJoin {
  size_t reducer = 0;
  size_t small = 0;
  size_t large = 0;
  /// Hive's estimate of the small side is not logged. This is more than it makes of that whole
  /// scan, with or without statistics.
  int64_t threshold_bytes = 0;
};

/// The DAG's only shuffle join, if it is an inner join, one side is a plain scan, and the settings
/// show that they kept it from being a map join. With more joins, a threshold might change others.
std::optional<ShuffleJoin> ConvertibleJoin(const MeasuredRun& run, const RunSettings& settings,
                                           const QueryTraits& query);

/// True if `set` makes a map join of it.
bool Converts(const ShuffleJoin& join, const RunSettings& settings, const SettingValues& set);

/// The large side's tasks, whose plans include the join's work, take the place of the reducer.
Schedule SimulateMapJoin(std::vector<VertexPlan> plans, const Cluster& cluster,
                         const ShuffleJoin& join);

}  // namespace tezlens::simulation

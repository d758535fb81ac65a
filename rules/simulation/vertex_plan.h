#pragma once

// A vertex's tasks as they would be with another count, sort buffer or company.

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/simulation/measured_run.h"
#include "rules/simulation/task_costs.h"

namespace tezlens::simulation {

struct VertexChange {
  std::vector<double> shares;  ///< Of its data, for each task. Empty for the logged tasks.
  double added_ms = 0;         ///< Work that its tasks take over, each by its share.
  double stretch = 1;          ///< How much longer the same work takes.
  std::optional<int64_t> sort_mb_before;
  std::optional<int64_t> sort_mb;  ///< Set if it changes.
  int luck = 0;
};

VertexPlan PlanVertex(const MeasuredVertex& vertex, const VertexCosts& costs,
                      const VertexChange& change);

/// The sort buffer that the vertex's tasks had, if they spilled: Tez may give less than is set.
std::optional<double> SpilledBufferMb(const MeasuredVertex& vertex);

}  // namespace tezlens::simulation

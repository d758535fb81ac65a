#pragma once

// How a vertex's work would be divided among another number of tasks. It is seldom even: groups
// hold whole splits, and reducers whole keys.

#include <cstdint>
#include <vector>

#include "rules/advice/prediction.h"
#include "rules/query_traits.h"
#include "rules/simulation/measured_run.h"

namespace tezlens::simulation {

/// The shares of a reducer's input that stay in one task, as far as the logged tasks show them.
std::vector<double> HotKeyShares(const MeasuredVertex& reducer);

/// The same for a scan: the tasks that read one split, of more than `least_bytes`.
std::vector<double> WholeSplitShares(const MeasuredVertex& scan, double least_bytes);

/// The share of a single reducer's input that one key may hold unseen.
double HiddenHotShare(const MeasuredVertex& reducer, const MeasuredRun& run,
                      const QueryTraits& query);

/// Each of these gives `tasks` shares that add up to 1. `luck` is -1 for a division that is more
/// even than is likely, and 1 for one that is less.
std::vector<double> DivideShuffle(const MeasuredVertex& reducer, int64_t tasks, int luck,
                                  double hidden_hot_share, bool by_part_of_key);
std::vector<double> DivideScan(const MeasuredVertex& scan, int64_t tasks, int luck,
                               const Prediction& grouping);

}  // namespace tezlens::simulation

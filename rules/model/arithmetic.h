#pragma once

// The closed formulas of Hive and Tez, rounded exactly where Java rounds. Divisors must be
// positive.

#include <cstdint>

namespace tezlens {

/// Hive's slots. Cores play no part.
int64_t Slots(int64_t headroom_mb, int64_t task_memory_mb);

/// Slots × waves in float32, truncated.
int64_t SlotsTimesWaves(int64_t slots, float waves);

/// Hive's estimate for a source group that holds `group_bytes` of `all_bytes`. Even where the two
/// are equal they do not cancel in float32, so the result can differ from SlotsTimesWaves by one.
int64_t HiveEstimate(int64_t slots, float waves, int64_t group_bytes, int64_t all_bytes);

/// What Hive asks the grouper for, given its estimate.
inline int64_t HiveRequest(int64_t estimate) { return estimate == 0 ? 1 : estimate; }

/// The request of Tez's own split generator, which never rounds to whole slots.
int64_t TezEstimate(int64_t headroom_mb, float waves, int64_t task_memory_mb);

/// The group length that Tez compares with min-size and max-size.
int64_t RequestedLength(int64_t total_length, int64_t requested, int64_t splits);

/// The count that replaces the request when a size limit fires.
int64_t CountAtLimit(int64_t total_length, int64_t size_limit);

/// True if Tez makes a group of each split without packing.
inline bool SkipsPacking(int64_t wanted, int64_t splits) {
  return wanted == 0 || splits == 0 || wanted >= splits;
}

/// A group's length or count in the rack phase.
int64_t ReducedForRack(int64_t limit, float reduction);

/// A reducer estimate times a partition factor, kept within 1 and `max_reducers`.
int64_t ScaledReducers(int64_t estimate, float factor, int64_t max_reducers);

/// The reducers that Tez would like for `expected_bytes`.
int64_t WantedReducers(int64_t expected_bytes, int64_t target_bytes, int64_t min_tasks);

/// The reducers left once Tez has merged whole partitions towards `wanted`: `planned` itself unless
/// at least two fit one task.
int64_t AutoReduced(int64_t planned, int64_t wanted);

int64_t CeilDiv(int64_t a, int64_t b);

}  // namespace tezlens

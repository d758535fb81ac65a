#include "rules/model/arithmetic.h"

#include <algorithm>

#include "rules/model/java.h"

namespace tezlens {
namespace {

float Float(int64_t number) { return static_cast<float>(number); }

}  // namespace

int64_t Slots(int64_t headroom_mb, int64_t task_memory_mb) { return headroom_mb / task_memory_mb; }

int64_t SlotsTimesWaves(int64_t slots, float waves) {
  return java::Cast<int32_t>(Float(slots) * waves);
}

int64_t HiveEstimate(int64_t slots, float waves, int64_t group_bytes, int64_t all_bytes) {
  if (all_bytes == 0) return 0;
  return java::Cast<int32_t>(Float(slots) * waves * Float(group_bytes) / Float(all_bytes));
}

int64_t TezEstimate(int64_t headroom_mb, float waves, int64_t task_memory_mb) {
  return java::Cast<int32_t>(Float(headroom_mb) * waves / Float(task_memory_mb));
}

int64_t RequestedLength(int64_t total_length, int64_t requested, int64_t splits) {
  return total_length / (requested > 0 ? requested : splits);
}

int64_t CountAtLimit(int64_t total_length, int64_t size_limit) {
  // The quotient is cut to an int first, and the 1 is added even if nothing is left over.
  return static_cast<int32_t>(static_cast<uint32_t>(total_length / size_limit) + 1);
}

int64_t ReducedForRack(int64_t limit, float reduction) {
  const auto reduced = java::Cast<int64_t>(Float(limit) * reduction);
  return reduction > 0 && reduced > 0 ? reduced : limit;
}

int64_t ScaledReducers(int64_t estimate, float factor, int64_t max_reducers) {
  const int64_t scaled = java::Cast<int32_t>(Float(estimate) * factor);
  return std::min(max_reducers, std::max<int64_t>(scaled, 1));
}

int64_t WantedReducers(int64_t expected_bytes, int64_t target_bytes, int64_t min_tasks) {
  return std::max<int64_t>({CeilDiv(expected_bytes, target_bytes), min_tasks, 1});
}

int64_t AutoReduced(int64_t planned, int64_t wanted) {
  const int64_t merged = planned / wanted;
  return merged <= 1 ? planned : CeilDiv(planned, merged);
}

int64_t CeilDiv(int64_t a, int64_t b) { return a / b + (a % b > 0 ? 1 : 0); }

}  // namespace tezlens

#include "src/derive/slice_lines.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "src/observation/scope_key.h"

namespace tezlens {
namespace {

/// A stable sort by counting, as comparing would take a fifth of the time of deriving a task. A
/// slice has few distinct keys, which lie close together.
template <typename Key>
void SortBy(Lines& lines, Lines& spare, const Key& key_of) {
  const auto [low, high] = std::ranges::minmax(lines, {}, key_of);
  const int64_t first = key_of(low);
  const int64_t range = key_of(high) - first + 1;
  if (range == 1) return;
  if (range > int64_t{4} * kTasksInScope) return void(std::ranges::stable_sort(lines, {}, key_of));
  std::vector<uint32_t> places(range + 1);
  for (const Observation* line : lines) ++places[key_of(line) - first + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  spare.resize(lines.size());
  for (const Observation* line : lines) spare[places[key_of(line) - first]++] = line;
  lines.swap(spare);
}

}  // namespace

Lines LinesOfSlice(Observations observations, SliceOrder order) {
  Lines lines(observations.size());
  if (lines.empty()) return lines;
  std::iota(lines.begin(), lines.end(), observations.data());
  if (order == SliceOrder::kTasks) std::ranges::reverse(lines);
  Lines spare;
  SortBy(lines, spare, [](const Observation* line) {
    return int64_t{line->id.task} * 4 + static_cast<int>(line->origin);
  });
  if (order == SliceOrder::kTasks)
    SortBy(lines, spare, [](const Observation* line) { return int64_t{line->id.vertex}; });
  return lines;
}

}  // namespace tezlens

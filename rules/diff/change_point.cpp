#include "rules/diff/change_point.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "rules/diff/usual.h"

namespace tezlens {
namespace {

int64_t MedianOf(std::span<const int64_t> ms) {
  std::vector<int64_t> sorted(ms.begin(), ms.end());
  std::ranges::sort(sorted);
  return sorted[sorted.size() / 2];
}

/// The cut that leaves the least spread on its two sides, in ratios and not in seconds.
size_t BestCut(std::span<const int64_t> ms) {
  std::vector<double> sums = {0};
  for (const int64_t each : ms)
    sums.push_back(sums.back() + std::log(static_cast<double>(std::max<int64_t>(each, 1))));
  const auto all = static_cast<double>(ms.size());
  size_t best = kFewestRuns;
  double most = 0;
  for (size_t cut = kFewestRuns; cut < ms.size(); ++cut) {
    const auto before = static_cast<double>(cut);
    const double step = (sums.back() - sums[cut]) / (all - before) - sums[cut] / before;
    if (const double gain = step * step * before * (all - before); gain > most) {
      most = gain;
      best = cut;
    }
  }
  return best;
}

}  // namespace

std::optional<ChangePoint> FindChangePoint(std::span<const int64_t> ms) {
  constexpr double kLeastRatio = 1.25;
  constexpr int64_t kLeastMs = 1000;
  if (ms.size() <= kFewestRuns) return std::nullopt;
  const size_t cut = BestCut(ms);
  const ChangePoint point{cut, MedianOf(ms.first(cut)), MedianOf(ms.subspan(cut))};
  const auto before = static_cast<double>(point.median_before_ms);
  const auto since = static_cast<double>(point.median_since_ms);
  if (std::max(before, since) < kLeastRatio * std::min(before, since) ||
      std::abs(since - before) < kLeastMs)
    return std::nullopt;
  const double between = std::sqrt(before * since);
  const auto is_new = [&](int64_t each) {
    return (static_cast<double>(each) > between) == (since > before);
  };
  // A few runs show a change only if no earlier run was like them.
  const size_t early = std::ranges::count_if(ms.first(cut), is_new);
  const size_t late = ms.size() - cut - std::ranges::count_if(ms.subspan(cut), is_new);
  constexpr size_t kRunsForOneStray = 10;
  const size_t fewer = std::min(cut, ms.size() - cut);
  const bool apart = early <= (fewer < kFewestRuns ? 0 : cut / kRunsForOneStray) &&
                     late <= (ms.size() - cut) / kRunsForOneStray;
  return apart && is_new(ms[cut]) ? std::optional(point) : std::nullopt;
}

}  // namespace tezlens

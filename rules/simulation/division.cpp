#include "rules/simulation/division.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "rules/simulation/averages.h"

namespace tezlens::simulation {
namespace {

double Total(const std::vector<double>& shares) {
  return std::accumulate(shares.begin(), shares.end(), 0.0);
}

/// How many keys a hash gives the reducer that has more than `rank` of the others, as a share.
double KeysAtRank(double mean, double rank) {
  // The logistic curve is close enough to the normal one, and that to Poisson's for a large mean.
  if (mean > 50) return std::max(mean + std::sqrt(mean) * std::log(rank / (1 - rank)) / 1.7, 0.0);
  double keys = 0;
  double chance = std::exp(-mean);
  double below = chance;
  while (below < rank && keys < 200) {
    chance *= mean / ++keys;
    below += chance;
  }
  return keys;
}

/// How many keys of one size would fall as unevenly as the reducer's, apart from its `hot` ones.
/// Tez counts the keys that it sorts by, and a window has far fewer partitions than that.
double EvenKeys(const MeasuredVertex& reducer, int64_t hot, int luck, bool by_part_of_key) {
  const double assumed = !by_part_of_key || luck < 0
                             ? *reducer.keys
                             : std::min(*reducer.keys, luck > 0 ? 40.0 : 500.0);
  std::vector<double> sizes;
  sizes.reserve(reducer.tasks.size());
  for (const MeasuredTask& task : reducer.tasks) sizes.push_back(task.size);
  std::ranges::sort(sizes);
  sizes.resize(std::max<int64_t>(std::ssize(sizes) - hot, 1));
  const double count = sizes.size();
  const double mean = std::max(Total(sizes) / count, 1.0);
  const double scatter = SumOf(sizes, [&](double size) { return std::pow(size / mean - 1, 2); });
  // The assumed number counts as much as two tasks.
  return std::clamp((count + 1) / (scatter / count + 2 / assumed), 1.0, *reducer.keys);
}

}  // namespace

std::vector<double> HotKeyShares(const MeasuredVertex& reducer) {
  const double total = SumOf(reducer.tasks, &MeasuredTask::size);
  const double usual = MedianOf(reducer.tasks, &MeasuredTask::size);
  const double count = reducer.tasks.size();
  // Few keys fall unevenly, though none is hot.
  const double by_chance = reducer.keys ? 3 * total / std::sqrt(count * *reducer.keys) : 0;
  std::vector<double> shares;
  for (const MeasuredTask& task : reducer.tasks) {
    if (task.size - usual > std::max(0.2 * usual, by_chance))
      shares.push_back((task.size - usual) / total);
  }
  std::ranges::sort(shares, std::greater());
  return shares;
}

std::vector<double> WholeSplitShares(const MeasuredVertex& scan, double least_bytes) {
  const Vertex& vertex = *scan.vertex;
  const double total = SumOf(scan.tasks, &MeasuredTask::size);
  // Only a group of one split is longer than Tez wanted it.
  const double longest_group = vertex.input_splits <= std::ssize(scan.tasks)
                                   ? 0
                                   : 1.2 * vertex.length_per_group.value_or(INT64_MAX);
  std::vector<double> shares;
  for (const MeasuredTask& task : scan.tasks) {
    const bool one_split =
        vertex.input_splits && (longest_group == 0 || !vertex.orc) && task.bytes > longest_group;
    if (one_split && task.bytes > least_bytes) shares.push_back(task.size / total);
  }
  std::ranges::sort(shares, std::greater());
  return shares;
}

double HiddenHotShare(const MeasuredVertex& reducer, const MeasuredRun& run,
                      const QueryTraits& query) {
  // Hotter keys exist, but a range that always held them would say nothing.
  constexpr double kMostAssumed = 0.2;
  if (reducer.tasks.size() != 1) return 0;
  if (!reducer.keys || reducer.rows <= 0 || query.distributes_by_part_of_key) return kMostAssumed;
  // Tasks that aggregate send each key about once.
  const std::vector<size_t>& sources = reducer.after.shuffled;
  if (query.groups && sources.size() == 1 &&
      reducer.rows <= *reducer.keys * run.vertices[sources[0]].tasks.size())
    return 0;
  return std::clamp(1 - *reducer.keys / reducer.rows, 0.0, kMostAssumed);
}

std::vector<double> DivideShuffle(const MeasuredVertex& reducer, int64_t tasks, int luck,
                                  double hidden_hot_share, bool by_part_of_key) {
  std::vector<double> hot = HotKeyShares(reducer);
  if (luck > 0 && hidden_hot_share > 0) hot.push_back(hidden_hot_share);
  // What looks like one hot key may be several.
  if (luck < 0) std::ranges::for_each(hot, [](double& share) { share *= 0.8; });
  std::vector<double> shares(tasks, 1);
  if (reducer.keys) {
    const double keys = EvenKeys(reducer, std::ssize(HotKeyShares(reducer)), luck, by_part_of_key);
    for (int64_t i = 0; i < tasks; ++i)
      shares[i] = KeysAtRank(keys / tasks, 1 - (i + 0.5 - 0.42 * luck) / tasks);
    shares[0] = std::max(shares[0], 1.0);
    if (keys < tasks) std::fill(shares.begin() + std::lround(keys), shares.end(), 0);
    // The largest come first only by luck.
    if (luck > 0) std::ranges::reverse(shares);
    for (int64_t i = 1; luck == 0 && i < tasks / 2; i += 2) std::swap(shares[i], shares[tasks - i]);
  }
  const double scale = std::max(1 - Total(hot), 0.0) / Total(shares);
  for (double& share : shares) share *= scale;
  // A hot key's task may start in any wave.
  const size_t first = (shares.size() - 1) * (luck < 0 ? 0 : (luck > 0 ? 3 : 1)) / 3;
  for (size_t i = 0; i < hot.size(); ++i) shares[(first + i) % shares.size()] += hot[i];
  return shares;
}

std::vector<double> DivideScan(const MeasuredVertex& scan, int64_t tasks, int luck,
                               const Prediction& grouping) {
  const double logged_splits = std::max<double>(scan.vertex->input_splits.value_or(1), 1);
  const double splits = std::max<double>(grouping.splits.value_or(tasks), tasks);
  const double wanted = std::clamp<double>(grouping.wanted.value_or(tasks), 1, tasks);
  const double bytes = SumOf(scan.tasks, &MeasuredTask::bytes);
  // Settings that cut finer leave alone only the files that could not be cut before.
  const double whole_bytes = (splits > logged_splits ? 3 : 1.5) * bytes / logged_splits;
  std::vector<double> shares = WholeSplitShares(scan, std::max(whole_bytes, bytes / wanted));
  shares.resize(std::min<size_t>(shares.size(), tasks - 1));

  // Groups are filled with whole splits up to the wanted length. Each host's last one is smaller.
  const double rest = std::max(1 - Total(shares), 0.0);
  const double groups = tasks - std::ssize(shares);
  const double even = rest / groups;
  const double filled = std::max(std::floor(splits / wanted), 1.0) / splits;
  const double unlucky = std::max(1 / wanted, std::ceil(splits / tasks) / splits);
  const double full = std::max(even, luck < 0 ? even : (luck > 0 ? unlucky : filled));
  const double least_fill = full * splits > 1.5 ? std::max(0.4, 1 / (full * splits)) : 0.4;
  const double full_groups =
      full > 0
          ? std::clamp(std::floor((rest / full - least_fill * groups) / (1 - least_fill) + 1e-6),
                       0.0, groups - 1)
          : 0;
  // Tez starts them in the order that suits their hosts, so the full ones may come first or last.
  const auto full_among_first = [&](double count) {
    return luck < 0   ? std::min(count, full_groups)
           : luck > 0 ? std::max(count - (groups - full_groups), 0.0)
                      : std::ceil(count * full_groups / groups);
  };
  const double smaller = (rest - full_groups * full) / (groups - full_groups);
  for (int64_t i = 0; i < groups; ++i)
    shares.push_back(full_among_first(i + 1) > full_among_first(i) ? full : smaller);
  return shares;
}

}  // namespace tezlens::simulation

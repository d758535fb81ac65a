#include "rules/advice/packing_estimate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "rules/model/arithmetic.h"
#include "rules/model/file_splits.h"
#include "rules/model/java.h"

namespace tezlens {
namespace {

using Guess = PackingEstimator::Guess;

constexpr size_t kGuessesKept = 160;
constexpr double kRangeTail = 0.02;  ///< The weight of guesses left out at each end of a range.
constexpr double kReplicas = 3;

/// Files or splits of one size. Counts are expectations, so they need not be whole.
struct Stratum {
  double count;
  double size;

  bool operator==(const Stratum&) const = default;
};
using Strata = std::vector<Stratum>;

/// A distribution of file sizes, with counts that add up to 1 and a mean size of 1.
struct Shape {
  Strata strata;
  double prior = 1;
  bool narrow = false;  ///< Sizes are so alike that their order does not matter.
};

void AddLogNormal(Strata& strata, double count, double bytes, double sigma, int steps) {
  Strata added;
  double counts = 0;
  double total = 0;
  for (int step = 0; step < steps; ++step) {
    const double z = -2 + (4.4 * step) / (steps - 1);
    added.push_back({std::exp(-z * z / 2), std::exp(sigma * z)});
    counts += added.back().count;
    total += added.back().count * added.back().size;
  }
  for (const Stratum& stratum : added) {
    strata.push_back(
        {stratum.count / counts * count, stratum.size * counts / total * bytes / count});
  }
}

/// Log-normal sizes from equal to very skewed, and mixes of large files with small ones.
const std::vector<Shape>& Shapes() {
  static const std::vector<Shape> kShapes = [] {
    std::vector<Shape> shapes;
    for (const double sigma :
         {0.0, 0.03, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0, 1.2, 1.4, 1.7, 2.0, 2.4}) {
      shapes.push_back({.prior = 4, .narrow = sigma < 0.15});
      AddLogNormal(shapes.back().strata, 1, 1, sigma, 16);
    }
    for (const double large : {0.005, 0.02, 0.06, 0.12, 0.2, 0.28, 0.36, 0.45, 0.55, 0.7, 0.85}) {
      for (const double excess : {0.2, 0.45, 0.65, 0.8, 0.95}) {
        const double bytes = large + (1 - large) * excess;
        shapes.push_back({.prior = large < 0.1 ? 0.4 : 1});
        AddLogNormal(shapes.back().strata, large, bytes, large < 0.1 ? 0.5 : 0.05, 4);
        AddLogNormal(shapes.back().strata, 1 - large, 1 - bytes, 0.6, 6);
      }
    }
    return shapes;
  }();
  return kShapes;
}

double SplitSizeOf(const PackingTerms& terms, int64_t block_size) {
  const int64_t least =
      std::min(terms.min_split_size, std::max(block_size / 2, terms.least_half_block));
  return static_cast<double>(SplitSize(terms.split_goal, 1, least, block_size));
}

/// Fills `splits` with the raw splits of a guess, and returns their number.
double Cut(const Guess& guess, const PackingTerms& terms, Strata& splits) {
  const double files = guess.files * terms.files_scale;
  const double mean = static_cast<double>(terms.total_length) / files;
  const double cut = SplitSizeOf(terms, guess.block_size);
  splits.clear();
  double whole = 0;
  for (const Stratum& stratum : Shapes()[guess.shape].strata) {
    const double count = stratum.count * files;
    const double size = stratum.size * mean;
    if (guess.block_size == 0 || size <= cut * kSplitSlop) {
      splits.push_back({count, size});
    } else if (size < 4 * cut) {
      const double pieces = std::ceil(size / cut - kSplitSlop);
      whole += count * pieces;
      splits.push_back({count, size - pieces * cut});
    } else {
      // What is left of a long file is as likely one size as another.
      whole += count * (size / cut - 0.6);
      splits.push_back({count / 2, 0.35 * cut});
      splits.push_back({count / 2, 0.85 * cut});
    }
  }
  if (whole > 0) splits.push_back({whole, cut});
  double count = 0;
  for (const Stratum& stratum : splits) count += stratum.count;
  return count;
}

/// The groups that one endless queue of these splits fills, at most `length` and `most` to a group.
double FullGroups(const Strata& splits, bool sorted, double length, double most) {
  double groups = 0;
  if (sorted) {
    for (const auto& [count, size] : splits) {
      groups += count / std::clamp(std::floor(length / std::max(size, 1.0)), 1.0, most);
    }
    return groups;
  }
  double all = 0;
  double oversized = 0;
  double bytes = 0;
  double squares = 0;
  for (const auto& [count, size] : splits) {
    all += count;
    if (size > length) {
      oversized += count;
    } else {
      bytes += count * size;
      squares += count * size * size;
    }
  }
  // In random order a group ends, on average, half a size-weighted split short of its limit.
  const double filled = length - (bytes > 0 ? squares / bytes / 2 : 0);
  for (const auto& [count, size] : splits) groups += count * std::min(1.0, size / filled);
  // An oversized split also cuts short the group before it.
  groups += 0.5 * oversized * (1 - oversized / all);
  const double by_count = all / most;
  return std::min(all, std::max(groups, by_count) + 0.15 * std::min(groups, by_count));
}

/// The groups of a guess. They depend on how packing ends, which is close to chance.
struct Endings {
  double by_rack;  ///< The hosts' leftovers are pooled.
  double by_host;  ///< Each host's leftover becomes a small group.
  double likely;
  double per_small_group;  ///< What one small group adds to `by_rack`.
};

Endings Pack(const Guess& guess, const Strata& splits, double count, const PackingTerms& terms) {
  const GroupingConfig& config = terms.config;
  const auto wanted = static_cast<double>(terms.wanted);
  const bool sorted = guess.sorted || Shapes()[guess.shape].narrow || !config.by_length;
  const double length =
      config.by_length ? std::max(1.0, std::floor(terms.total_length / wanted)) : HUGE_VAL;
  const double most = config.by_count ? std::max(1.0, std::floor(count / wanted)) : HUGE_VAL;
  const double full = FullGroups(splits, sorted, length, most);
  if (terms.locations <= 1) return {full + 0.5, full + 0.5, full + 0.5, 0};

  // Hosts give full groups until each has less than half of one left. The rest goes by rack, into
  // smaller groups, or stays with its host.
  const auto hosts = static_cast<double>(terms.locations);
  const double replicas = std::min(kReplicas, hosts);
  const double load = replicas * full / hosts;
  const double stalled = hosts * std::sqrt(0.5 / std::clamp(load, 0.5, 1.0));
  const double left = std::min(1.0, 0.5 * stalled / replicas / full);
  const double reduction = config.rack_reduction > 0 ? config.rack_reduction : 1;
  const double rack_full =
      FullGroups(splits, sorted, length * reduction, std::max(1.0, std::floor(most * reduction)));
  // Groups of one or two splits leave nothing over.
  const double slack = std::clamp((count / full - 1) / 3, 0.0, 1.0);
  const double by_node = full * (1 - left) + 0.27 * (hosts - stalled) * slack;
  const double by_rack = by_node + rack_full * left + (hosts < 10 ? 0.6 : 1);
  const double small = 0.95 * stalled * (1 - std::exp(-count * left / stalled * 1.2));
  const double by_host = std::max(by_rack, by_node + small);
  if (config.node_local_only) return {by_host, by_host, by_host, 0};
  // Small groups come first only if a round makes some groups, but at most a tenth of the hosts do.
  if (hosts < 10 || load < 0.2) return {by_rack, by_rack, by_rack, 0};
  const double odds = load < 0.35 ? 0.1 : 0.4;
  return {by_rack, by_host, by_rack + odds * (by_host - by_rack), 0.8};
}

/// How well a guess's number agrees with the logged one. The tails are heavy, so that some guess
/// survives whatever the files were.
double Agreement(double guessed, double logged, double spread) {
  const double z = (guessed - logged) / spread;
  const double base = 1 + z * z / 5;
  return 1 / (base * base * base);
}

/// The ways the files may have been cut, each with its prior weight.
std::vector<Guess> Cuttings(const ObservedPacking& observed) {
  const auto splits = static_cast<double>(observed.splits);
  const bool counted = observed.files && *observed.files > 0 && *observed.files <= observed.splits;
  std::vector<Guess> cuttings;
  if (!observed.recut || !counted || observed.files == observed.splits) {
    cuttings.push_back({.files = splits, .weight = 4});
  }
  if (!observed.recut) return cuttings;

  std::vector<int64_t> blocks = {32 << 20, 64 << 20, 128 << 20, 256 << 20};
  if (observed.terms.locations > 1) blocks = {128 << 20, 128 << 20, 256 << 20};
  const int64_t mean =
      std::clamp<int64_t>(observed.terms.total_length / observed.splits, 1, 1L << 40);
  const auto fitting = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(mean)));
  if (observed.files != observed.splits && std::ranges::count(blocks, fitting) == 0) {
    blocks.push_back(fitting);
  }
  if (observed.block_size) blocks = {*observed.block_size};
  std::vector<double> files = {splits, splits / 2, splits / 5, splits / 20};
  if (counted) files = {static_cast<double>(*observed.files)};
  for (const int64_t block : blocks) {
    for (const double count : files) {
      cuttings.push_back({.files = std::max(count, 1.0),
                          .block_size = block,
                          .weight = 4.0 / static_cast<double>(blocks.size() * files.size())});
    }
  }
  return cuttings;
}

/// Files that were all left whole may still be splittable, unless no guess at them would have been
/// left whole too. However unlikely such guesses are, this keeps them inside a range.
void KeepSplittableGuesses(std::vector<Guess>& guesses) {
  const auto left_whole = [](const Guess& guess) {
    return guess.block_size > 0 && std::abs(guess.splits_factor - 1) < 1e-9;
  };
  double total = 0;
  double splittable = 0;
  for (const Guess& guess : guesses) {
    total += guess.weight;
    if (left_whole(guess)) splittable += guess.weight;
  }
  const double least = 2 * kRangeTail * total;
  if (splittable <= 0 || splittable >= least) return;
  for (Guess& guess : guesses) {
    if (left_whole(guess)) guess.weight *= least / splittable;
  }
}

/// At most `kGuessesKept` guesses that stand for all, evenly spaced by weight.
std::vector<Guess> Thinned(const std::vector<Guess>& guesses) {
  double total = 0;
  for (const Guess& guess : guesses) total += guess.weight;
  std::vector<Guess> kept;
  double reached = 0.5;
  for (Guess guess : guesses) {
    const double before = std::floor(reached);
    reached += guess.weight / total * kGuessesKept;
    guess.weight = (std::floor(reached) - before) / kGuessesKept;
    if (guess.weight > 0) kept.push_back(guess);
  }
  return kept;
}

/// The value below which `share` of the weight lies; a stratum's count is its weight.
double Quantile(Strata& values, double share) {
  std::ranges::sort(values, {}, &Stratum::size);
  for (const auto& [weight, value] : values) {
    share -= weight;
    if (share <= 0) return value;
  }
  return values.back().size;
}

int64_t Rounded(double count) { return java::Cast<int32_t>(std::round(count)); }

}  // namespace

PackingEstimator::PackingEstimator(const ObservedPacking& observed) : observed_(observed) {
  const auto logged_splits = static_cast<double>(observed.splits);
  const bool packed = observed.made && !SkipsPacking(observed.terms.wanted, observed.splits);
  const auto made = static_cast<double>(observed.made.value_or(0));
  std::vector<Guess> guesses;
  Strata splits;
  for (const Guess& cutting : Cuttings(observed)) {
    for (size_t shape = 0; shape < Shapes().size(); ++shape) {
      Guess guess = cutting;
      guess.shape = shape;
      const double count = Cut(guess, observed.terms, splits);
      const double extra = logged_splits - guess.files;
      guess.splits_factor = logged_splits / count;
      guess.weight *= Shapes()[shape].prior *
                      Agreement(count, logged_splits,
                                0.3 + 0.05 * extra + 0.3 * std::sqrt(std::min(extra, guess.files)));
      // A handful of files has no rare giants.
      guess.weight *= std::min(1.0, 8 * Shapes()[shape].strata[1].count * guess.files + 0.01);
      for (const bool sorted : {true, false}) {
        Guess ordered = guess;
        ordered.sorted = sorted;
        ordered.weight *= sorted ? observed.sorted_odds : 1 - observed.sorted_odds;
        if (packed) {
          const Endings endings = Pack(ordered, splits, logged_splits, observed.terms);
          const double small = static_cast<double>(observed.small_groups.value_or(0));
          const double groups = endings.by_rack + endings.per_small_group * small;
          const double spread = 0.4 + 0.015 * made + 0.1 * std::sqrt(made) + 0.1 * small +
                                0.04 * std::min<double>(made, observed.terms.locations);
          ordered.weight *= Agreement(groups, made, spread);
          ordered.groups_factor = made / groups;
        }
        guesses.push_back(ordered);
      }
    }
  }
  if (observed.files == observed.splits) KeepSplittableGuesses(guesses);
  guesses_ = Thinned(guesses);
}

bool PackingEstimator::CutsAlike(const PackingTerms& terms) const {
  double differing = 0;
  Strata before;
  Strata after;
  for (const Guess& guess : guesses_) {
    Cut(guess, observed_.terms, before);
    Cut(guess, terms, after);
    if (before != after) differing += guess.weight;
  }
  return differing <= kRangeTail;
}

PackingEstimate PackingEstimator::Predict(const PackingTerms& terms) const {
  const PackingTerms& logged = observed_.terms;
  // Near the logged terms, a guess's error there is its error here too.
  const double distance =
      std::abs(std::log((terms.wanted + 1.0) / (logged.wanted + 1.0) / terms.files_scale));
  const double carried = std::exp(-1.5 * distance);
  Strata lows;
  Strata bests;
  Strata highs;
  Strata counts;
  Strata splits;
  for (const Guess& guess : guesses_) {
    const double cut = Cut(guess, terms, splits);
    const double count = std::max(1.0, std::round(cut * guess.splits_factor));
    Endings endings{count, count, count, 0};
    double noise = 0;
    if (!SkipsPacking(terms.wanted, Rounded(count))) {
      endings = Pack(guess, splits, count, terms);
      const double factor = std::pow(guess.groups_factor, carried);
      endings = {endings.by_rack * factor, endings.by_host * factor, endings.likely * factor, 0};
      noise = 0.3 + 0.02 * endings.likely + 0.2 * std::sqrt(endings.likely) +
              0.06 * std::min<double>(endings.likely, terms.locations - 1);
    } else if (std::abs(count - observed_.splits * terms.files_scale) >= 1) {
      noise = 0.02 * count + 0.3 * std::sqrt(guess.files);
    }
    const double most = noise > 0 && endings.likely == count ? count + noise : count;
    lows.push_back({guess.weight, std::clamp(endings.by_rack - noise, 1.0, most)});
    bests.push_back({guess.weight, std::clamp(endings.likely, 1.0, most)});
    highs.push_back({guess.weight, std::clamp(endings.by_host + noise, 1.0, most)});
    counts.push_back({guess.weight, count});
  }
  PackingEstimate estimate{
      .groups = {Rounded(Quantile(bests, 0.5)), Rounded(Quantile(lows, kRangeTail)),
                 Rounded(Quantile(highs, 1 - kRangeTail))},
      .splits = Rounded(Quantile(counts, 0.5))};

  // What holds for any sizes in one queue.
  if (terms.locations <= 1 && terms.config.by_length && !terms.config.by_count &&
      terms.wanted > 0) {
    for (int64_t* count : {&estimate.groups.low, &estimate.groups.best, &estimate.groups.high}) {
      *count = std::clamp(*count, std::min({terms.wanted, estimate.splits, int64_t{2}}),
                          2 * terms.wanted - 1);
    }
  }
  return estimate;
}

}  // namespace tezlens

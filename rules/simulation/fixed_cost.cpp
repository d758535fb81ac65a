#include "rules/simulation/fixed_cost.h"

#include <algorithm>
#include <cmath>

#include "rules/simulation/averages.h"

namespace tezlens::simulation {
namespace {

constexpr size_t kMostSamples = 200;
/// Tasks also differ by when they ran, as JVMs warm up and hosts get busy. That does not average
/// out, so many tasks say no more than these.
constexpr double kMostIndependent = 6;
/// Tasks of one size are taken to differ by this share, as if seen in so many.
constexpr double kUsualScatter = 0.06;
constexpr double kScatterSamples = 3;
/// By these factors the two costs are often off from the usual ones.
constexpr double kFixedSpread = 2.2;
constexpr double kRateSpread = 3;
/// A quarter of all vertices do heavy work for each row, such as a UDF's, at any rate near this
/// many times the usual one.
constexpr double kHeavyShare = 0.25;
constexpr double kHeavyRate = 40;
constexpr double kHeavySpread = 20;
constexpr double kShortestMs = 20;

/// Student's density of the logarithm, whose tails let evidence overrule it.
double Chance(double value, double usual, double spread) {
  constexpr double kFreedom = 5;
  const double off = std::log(value / usual) / std::log(spread);
  return std::pow(1 + off * off / kFreedom, -(kFreedom + 1) / 2) / std::log(spread);
}

struct Split {
  double fixed_share = 0;
  double weight = 0;
};

/// The mean share between two quantiles.
double MeanBetween(const std::vector<Split>& splits, double from, double to) {
  const double total = SumOf(splits, &Split::weight);
  double below = 0;
  double sum = 0;
  for (const Split& split : splits) {
    const double above = below + split.weight / total;
    sum += split.fixed_share * (std::clamp(above, from, to) - std::clamp(below, from, to));
    below = above;
  }
  return sum / (to - from);
}

}  // namespace

double FixedShare(const std::vector<TaskSample>& tasks, double size, const UsualCosts& usual,
                  int lean) {
  const size_t count = std::min(tasks.size(), kMostSamples);
  std::vector<TaskSample> samples;
  samples.reserve(count);
  for (size_t i = 0; i < count; ++i) samples.push_back(tasks[i * tasks.size() / count]);
  size = std::max(size, 1e-3);
  const double independent = std::min<double>(count, kMostIndependent);
  // Short tasks of one size cannot rule out heavy work, and fewer tasks would each do more of it.
  const double heavy_share = lean < 0 ? 1 : kHeavyShare;

  std::vector<Split> splits;
  std::vector<double> scales(count);
  for (int step = -110; step <= 90; ++step) {
    const double fixed_share = 1 / (1 + std::exp(-step / 8.0));
    for (size_t i = 0; i < count; ++i) {
      scales[i] = std::log(std::max(samples[i].ms, kShortestMs) /
                           (fixed_share + (1 - fixed_share) * samples[i].size / size));
    }
    // A median and bounded errors, so that one straggler does not decide.
    const double scale = Median(scales);
    const double error =
        SumOf(scales, [&](double each) { return std::min(std::abs(each - scale), 1.0); }) / count;
    const double ms = std::exp(scale);
    double log_weight = std::log(Chance(fixed_share * ms, usual.fixed_ms, kFixedSpread)) -
                        (kScatterSamples + independent - 1) *
                            std::log(kScatterSamples * kUsualScatter + independent * error);
    if (usual.ms_for_size) {
      const double rate = (1 - fixed_share) * ms / size / *usual.ms_for_size;
      log_weight += std::log((1 - heavy_share) * Chance(rate, 1, kRateSpread) +
                             heavy_share * Chance(rate, kHeavyRate, kHeavySpread));
    }
    splits.push_back({fixed_share, log_weight});
  }

  const double most = std::ranges::max(splits, {}, &Split::weight).weight;
  for (Split& split : splits) split.weight = std::exp(split.weight - most);
  // The weight often has two peaks, between which a median would jump.
  return lean < 0 ? MeanBetween(splits, 0.05, 0.11)
                  : (lean > 0 ? MeanBetween(splits, 0.89, 0.95) : MeanBetween(splits, 0.25, 0.75));
}

}  // namespace tezlens::simulation

// Scores prediction from the log alone against the exact replay. docs/lab.md has the figures
// that this prints.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "rules/advice/predict.h"
#include "rules/advice/target.h"
#include "tests/rules/advice/simulated_run.h"

namespace tezlens::test::accuracy_test {
namespace {

constexpr int64_t kMiB = 1 << 20;
constexpr uint32_t kSeed = 20181020;

/// Draws the same values with every standard library.
class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  double Unit() { return (random_() + 0.5) / 0x1p32; }
  bool Chance(double odds) { return Unit() < odds; }
  double LogUniform(double low, double high) { return low * std::pow(high / low, Unit()); }
  double Normal() {
    const double radius = std::sqrt(-2 * std::log(Unit()));
    return radius * std::cos(2 * M_PI * Unit());
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

 private:
  std::mt19937 random_;
};

SimulatedTable DrawTable(Dice& dice, std::string_view sizes) {
  SimulatedTable table;
  const auto count = static_cast<int>(dice.LogUniform(40, 4000));
  const double scale = dice.LogUniform(2, 400) * kMiB;
  const double knob = dice.Unit();
  for (int i = 0; i < count; ++i) {
    double size = 1 + 0.02 * knob * dice.Normal();
    if (sizes == "uniform") size = 2 * dice.Unit();
    if (sizes == "log-normal") size = 0.5 * std::exp((0.4 + 1.6 * knob) * dice.Normal());
    if (sizes == "Pareto") size = 0.3 * std::min(std::pow(dice.Unit(), -1 / (1.1 + knob)), 2000.0);
    if (sizes == "two sizes" && dice.Chance(0.2 + 0.7 * knob)) size = 0.2 * dice.Unit();
    if (sizes == "few giants")
      size = dice.Chance(0.02) ? dice.LogUniform(5, 50) : 0.3 * dice.Unit();
    table.files.push_back(1 + static_cast<int64_t>(size * scale));
  }
  table.splittable = dice.Chance(0.5);
  table.sorted = dice.Chance(0.8);
  if (dice.Chance(0.5)) {
    table.hosts = static_cast<int64_t>(dice.LogUniform(3, 100));
    table.racks = dice.Pick({1, 1, 2, 4});
    table.replicas = dice.Pick({3, 3, 3, 2, 1});
    table.block_size = dice.Pick({128, 128, 256}) * kMiB;
    table.seed = static_cast<uint32_t>(dice.Unit() * 1e9);
  } else {
    table.block_size = dice.Pick({32, 64}) * kMiB;
    table.sees_localhost = dice.Chance(0.2);
  }
  return table;
}

SimulatedSettings DrawSettings(Dice& dice) {
  SimulatedSettings settings;
  settings.task_memory_mb = dice.Pick({1024, 1440, 2048, 4096});
  settings.headroom_mb = static_cast<int64_t>(dice.LogUniform(8, 800) * settings.task_memory_mb);
  settings.config.waves = dice.Pick({1.7F, 1.7F, 1.7F, 1.0F, 3.0F});
  if (dice.Chance(0.3)) settings.config.min_size = dice.Pick({16, 128, 256}) * kMiB;
  if (dice.Chance(0.2)) settings.config.max_size = dice.Pick({256, 512, 2048}) * kMiB;
  if (dice.Chance(0.05)) settings.config.split_count = dice.Pick({20, 100, 500});
  return settings;
}

Change DrawChange(Dice& dice, const SimulatedSettings& now) {
  Change change;
  do {
    const int which = dice.Pick({0, 0, 1, 1, 2, 3, 4, 5, 6});
    if (which == 0) change.set.Set(kWavesKey, fmt::format("{:.2f}", dice.LogUniform(0.3, 8)));
    if (which == 1) change.headroom_mb = now.headroom_mb * dice.LogUniform(0.2, 5);
    if (which == 2) change.set.Set(kContainerSizeKey, dice.Pick({512, 1024, 2048, 4096, 8192}));
    if (which == 3) change.set.Set(kMinSizeKey, dice.LogUniform(4, 1024) * kMiB);
    if (which == 4) change.set.Set(kMaxSizeKey, dice.LogUniform(64, 4096) * kMiB);
    if (which == 5) change.set.Set(kSplitCountKey, dice.LogUniform(5, 2000));
    if (which == 6) {
      change.set.Set(kByCountKey, "true").Set(kByLengthKey, dice.Pick({"true", "false"}));
    }
  } while (dice.Chance(0.3));
  return change;
}

struct Score {
  std::vector<double> errors;
  std::vector<double> widths;
  double held = 0;

  void Add(const Estimate& predicted, int64_t truth) {
    errors.push_back(std::abs(1.0 * predicted.best / truth - 1));
    widths.push_back(1.0 * (predicted.high - predicted.low) / truth);
    held += predicted.low <= truth && truth <= predicted.high;
  }
  double coverage() const { return held / errors.size(); }
};

double Quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<size_t>(share * values.size()));
}

constexpr std::array kSizes = {"equal",  "uniform",   "log-normal",
                               "Pareto", "two sizes", "few giants"};

TEST(PredictionAccuracy, LogAloneAgainstExactReplay) {
  constexpr size_t kPairs = 1200;
  Dice dice(kSeed);
  std::map<std::string, Score> scores;
  for (size_t drawn = 0; scores["all"].errors.size() < kPairs; ++drawn) {
    const std::string sizes = kSizes.at(drawn % kSizes.size());
    const SimulatedTable table = DrawTable(dice, sizes);
    const SimulatedSettings settings = DrawSettings(dice);
    const Change change = DrawChange(dice, settings);
    const Vertex vertex = LoggedVertex(table, settings);
    const Predictor predict = MakePredictor(vertex);
    ASSERT_EQ(predict({}).tasks, Estimate::Exactly(vertex.tasks.value_or(-1))) << "table " << drawn;

    // A change that moves nothing is too easy to count.
    const Replay truth = Simulate(table, Changed(settings, change));
    if (!truth.failure.empty() || vertex.tasks == truth.tasks()) continue;
    // No answer counts as a wrong one.
    const Estimate predicted = predict(change).tasks.value_or(Estimate());
    for (const std::string& kind : std::vector<std::string>{
             "all", "sizes: " + sizes, table.splittable ? "files: splittable" : "files: whole",
             table.hosts == 1   ? "hosts: 1"
             : table.hosts < 10 ? "hosts: 3 to 9"
                                : "hosts: 10 to 99"}) {
      scores[kind].Add(predicted, truth.tasks());
    }
  }
  fmt::print("{:<20} pairs  median error  90th percentile  range holds  median width\n", "");
  for (const auto& [kind, score] : scores) {
    fmt::print("{:<20} {:>5} {:>12.1f}% {:>15.1f}% {:>11.1f}% {:>12.1f}%\n", kind,
               score.errors.size(), 100 * Quantile(score.errors, 0.5),
               100 * Quantile(score.errors, 0.9), 100 * score.coverage(),
               100 * Quantile(score.widths, 0.5));
  }
  EXPECT_LE(Quantile(scores["all"].errors, 0.5), 0.1);
  EXPECT_GE(scores["all"].coverage(), 0.9);
  EXPECT_LE(Quantile(scores["all"].widths, 0.5), 0.5);
}

TEST(PredictionAccuracy, AdvisedSettingsNeverFailAndLandNearTheTarget) {
  Dice dice(kSeed);
  std::vector<double> misses;
  for (size_t drawn = 0; misses.size() < 200; ++drawn) {
    const SimulatedTable table = DrawTable(dice, kSizes.at(drawn % kSizes.size()));
    const SimulatedSettings settings = DrawSettings(dice);
    const Vertex vertex = LoggedVertex(table, settings);
    const auto target =
        static_cast<int64_t>(10 + vertex.tasks.value_or(0) * dice.LogUniform(0.2, 3));
    const TargetAdvice advice = AdviseTarget(vertex, target);

    const Replay replay = Simulate(table, Changed(settings, {advice.set}));

    ASSERT_EQ(replay.failure, "") << advice.set.Statements();
    if (advice.reached) misses.push_back(std::abs(1.0 * replay.tasks() / target - 1));
  }
  fmt::print("miss of the target: median {:.1f}%, 90th percentile {:.1f}%\n",
             100 * Quantile(misses, 0.5), 100 * Quantile(misses, 0.9));
  EXPECT_LE(Quantile(misses, 0.5), 0.1);
}

}  // namespace
}  // namespace tezlens::test::accuracy_test

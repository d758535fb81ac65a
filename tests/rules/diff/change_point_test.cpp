#include "rules/diff/change_point.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace tezlens::test::change_point_test {
namespace {

/// Times within a tenth of `usual_ms`.
void AddRuns(std::mt19937& random, size_t count, int64_t usual_ms, std::vector<int64_t>& ms) {
  for (; count > 0; --count)
    ms.push_back(usual_ms * static_cast<int64_t>(90 + random() % 21) / 100);
}

TEST(ChangePoint, IsTheFirstRunAfterAStepUpOrDown) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const size_t before = 3 + random() % 60;
    const int64_t since_ms = round % 2 == 0 ? 120'000 : 30'000;
    std::vector<int64_t> ms;
    AddRuns(random, before, 60'000, ms);
    AddRuns(random, 1 + random() % 40, since_ms, ms);
    const std::optional<ChangePoint> point = FindChangePoint(ms);
    ASSERT_EQ(point.value().first, before);
    ASSERT_NEAR(point.value().median_since_ms, since_ms, 0.1 * since_ms);
  }
}

TEST(ChangePoint, NoiseAndASlowDayInThePastAreNone) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<int64_t> ms;
    AddRuns(random, random() % 60, 60'000, ms);
    AddRuns(random, round % 2, 300'000, ms);
    AddRuns(random, 2 + random() % 40, 60'000, ms);
    ASSERT_FALSE(FindChangePoint(ms).has_value()) << round;
  }
}

TEST(ChangePoint, NeedsThreeEarlierRunsAndASecond) {
  EXPECT_FALSE(FindChangePoint(std::vector<int64_t>{10'000, 10'000, 90'000}).has_value());
  EXPECT_FALSE(FindChangePoint(std::vector<int64_t>{100, 100, 100, 900}).has_value());
  EXPECT_TRUE(FindChangePoint(std::vector<int64_t>{1000, 1000, 1000, 9000}).has_value());
}

}  // namespace
}  // namespace tezlens::test::change_point_test

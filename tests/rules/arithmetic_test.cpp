#include "rules/model/arithmetic.h"

#include <gtest/gtest.h>

#include "rules/checks/answer.h"
#include "rules/units.h"

namespace tezlens::arithmetic_test {
namespace {

TEST(Arithmetic, HivesEstimateRoundsAsAJvmDoes) {
  EXPECT_EQ(HiveEstimate(479, 1.7F, 180038369205, 180038369205), 814);
  EXPECT_EQ(HiveEstimate(10, 1.7F, 1000000000, 1000000000), 17);
  EXPECT_EQ(HiveEstimate(10, 1.7F, 1040000000, 1040000000), 16);
  EXPECT_EQ(HiveEstimate(480, 1.7F, 371750770791, 371750770791), 815);
  EXPECT_EQ(HiveEstimate(479, 1.7F, 60000000000, 180038369205), 271);
  EXPECT_EQ(HiveEstimate(-1, 1.7F, 5, 5), -1);
  EXPECT_EQ(SlotsTimesWaves(90, 1.3F), 116);
  EXPECT_EQ(SlotsTimesWaves(10, 1.3F), 13);
  EXPECT_EQ(SlotsTimesWaves(INT32_MAX, 1.7F), INT32_MAX);
}

TEST(Arithmetic, TezsOwnGeneratorKnowsNoSlots) {
  EXPECT_EQ(TezEstimate(8192, 1.7F, 3072), 4);
  EXPECT_EQ(SlotsTimesWaves(Slots(8192, 3072), 1.7F), 3);
}

TEST(Arithmetic, TheGrouperAddsOneAndWraps) {
  EXPECT_EQ(CountAtLimit(int64_t{4} << 30, 1 << 30), 5);
  EXPECT_EQ(CountAtLimit(INT32_MAX, 1), INT32_MIN);
  EXPECT_EQ(ReducedForRack(221177357, 0.75F), 165883024);
}

TEST(Arithmetic, AutoReduceMergesWholePartitions) {
  EXPECT_EQ(AutoReduced(1009, WantedReducers(10737418240, 256000000, 1)), 43);
  EXPECT_EQ(AutoReduced(10, 6), 10);
}

TEST(Wording, NumbersAndCausesReadWell) {
  EXPECT_EQ(Commas(-1234567), "-1,234,567");
  EXPECT_EQ(HumanBytes(180038369205), "167.7 GiB");
  EXPECT_EQ(
      RootCause("Task failed, info=[java.lang.RuntimeException: a.HiveException: x\nCaused by: "
                "java.io.IOException: java.io.EOFException: cut\n], next"),
      "EOFException: cut");
}

}  // namespace
}  // namespace tezlens::arithmetic_test

#include "src/ingest/pace.h"

#include <gtest/gtest.h>

namespace tezlens {
namespace {

constexpr size_t kMib = 1 << 20;

TEST(Pace, CommitsShrinkTowardsAKnownEnd) {
  Pace pace;
  pace.AddInput(1000);
  pace.AddRecords(18 * kMib);
  EXPECT_EQ(pace.CommitBytes(900), Committer::kLargestCommit);
  pace.EndInputs();
  EXPECT_EQ(pace.CommitBytes(0), Committer::kLargestCommit);
  EXPECT_EQ(pace.CommitBytes(500), Committer::kLargestCommit);
  EXPECT_NEAR(static_cast<double>(pace.CommitBytes(900)), kMib, 1);
  EXPECT_EQ(pace.CommitBytes(1000), Pace::kSmallestCommit);
  EXPECT_EQ(pace.CommitBytes(1200), Pace::kSmallestCommit) << "a file may grow as it is read";

  pace.AddUnchanged(50'000);
  EXPECT_NEAR(static_cast<double>(pace.CommitBytes(50'900)), kMib, 1);
  pace.AddInput(std::nullopt);
  EXPECT_EQ(pace.CommitBytes(51'000), Committer::kLargestCommit) << "a pipe has no known end";
}

}  // namespace
}  // namespace tezlens

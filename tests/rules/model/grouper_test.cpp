#include "rules/model/grouper.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "rules/model/file_splits.h"

namespace tezlens::grouper_test {
namespace {

constexpr int64_t kMiB = 1 << 20;
constexpr Release kTezAlone{.weighs_splits = false, .drops_localhost = false};

Splits OnHosts(std::vector<int64_t> lengths, std::vector<std::string> hosts) {
  Splits splits{.lengths = std::move(lengths), .hosts = std::move(hosts)};
  for (uint32_t i = 0; i < splits.lengths.size() && !splits.hosts.empty(); ++i) {
    splits.locations.push_back(i % splits.hosts.size());
    splits.location_ends.push_back(i + 1);
  }
  return splits;
}

TEST(Grouper, MinSizeIsIgnoredOnlyWhereTezSeesLocalhost) {
  const Splits splits = OnHosts(std::vector<int64_t>(1000, kMiB), {"localhost"});

  EXPECT_EQ(ReplayTez(splits, 814, {}, kTezAlone).tasks(), 1000);
  EXPECT_EQ(ReplayTez(splits, 814, {}, {false, false, false}).tasks(), 22);
  EXPECT_EQ(ReplayHive(splits, 479, {}, {}).tasks(), 22);
}

TEST(Grouper, LeftoversOfHostsArePooledInSmallerGroups) {
  const Splits splits =
      OnHosts(std::vector<int64_t>(9, 100 * kMiB), {"a", "b", "c", "d", "e", "f", "g", "h", "i"});

  const Replay replay = ReplayTez(splits, 3, {}, kTezAlone);

  EXPECT_EQ(replay.group_of_split, (std::vector<uint32_t>{0, 0, 1, 1, 2, 2, 3, 3, 4}));
  EXPECT_EQ(replay.calls.at(0).groups_before_racks, 0);
  EXPECT_EQ(replay.calls.at(0).groups_before_small, 4);
}

TEST(Grouper, EverySplitIsPlacedOnceAndOnlyLoneSplitsPassTheLimit) {
  std::mt19937 random(4);
  for (int round = 0; round < 300; ++round) {
    std::vector<int64_t> lengths(2 + random() % 200);
    for (int64_t& length : lengths) length = random() % 1000 << random() % 20;
    std::vector<std::string> hosts(random() % 30);
    for (std::string& host : hosts) host = std::to_string(random() % 40);
    const GroupingConfig config{.split_count = 1 + static_cast<int64_t>(random() % 50),
                                .by_count = random() % 2 == 0,
                                .node_local_only = random() % 2 == 0};

    const Replay replay = ReplayTez(OnHosts(lengths, hosts), 1, config, kTezAlone);

    std::vector<int64_t> bytes(replay.group_bytes.size());
    std::vector<int> members(bytes.size());
    for (size_t split = 0; split < lengths.size(); ++split) {
      bytes.at(replay.group_of_split[split]) += lengths[split];
      ++members.at(replay.group_of_split[split]);
    }
    ASSERT_EQ(bytes, replay.group_bytes);
    const int64_t limit = std::reduce(lengths.begin(), lengths.end()) / config.split_count;
    for (size_t group = 0; group < bytes.size(); ++group) {
      ASSERT_TRUE(members[group] == 1 || (members[group] > 1 && bytes[group] <= limit));
    }
  }
}

TEST(Grouper, TotalsThatOverflowStillEnd) {
  const Splits splits = OnHosts({INT64_MAX, INT64_MAX, 5, INT64_MAX / 2, 7}, {"a", "b"});

  const Replay replay = ReplayHive(splits, 2, {.split_count = 2}, {});

  EXPECT_EQ(std::ranges::count(replay.group_of_split, UINT32_MAX), 0);
}

TEST(FileSplits, TheLastSplitMayBeATenthLonger) {
  std::vector<int64_t> lengths;
  CutFile(57'671'680, 50 * kMiB, lengths);
  CutFile(57'671'681, 50 * kMiB, lengths);
  CutFile(0, 50 * kMiB, lengths);

  EXPECT_EQ(lengths, (std::vector<int64_t>{57'671'680, 52'428'800, 5'242'881, 0}));
  EXPECT_FALSE(IsSplittable("t/0.gz"));
  EXPECT_TRUE(IsSplittable("t/0.bz2"));
  EXPECT_TRUE(IsSplittable("t/0.snappy.parquet"));
}

}  // namespace
}  // namespace tezlens::grouper_test

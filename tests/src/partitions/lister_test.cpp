#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "src/partitions/discovery.h"

namespace tezlens::test::lister_test {
namespace {

/// A bucket with small pages, which lists in S3's order or in that of a file tree.
class FakeStore : public ObjectStore {
 public:
  struct Habits {
    size_t page = 1000;
    bool tree_order = false;
    bool ignores_start_after = false;
  };

  FakeStore(std::vector<std::string> keys, Habits habits)
      : keys_(std::move(keys)), habits_(habits) {
    std::ranges::sort(keys_, {}, [&](const std::string& key) { return Rank(key); });
  }

  bool lists_flat() const override { return true; }

  ListPage List(const ListRequest& request) override {
    CountCall();
    ListPage page;
    const std::string after = habits_.ignores_start_after ? "" : Rank(request.start_after);
    for (size_t i = request.token.empty() ? 0 : std::stoul(request.token); i < keys_.size(); ++i) {
      const std::string& key = keys_[i];
      if (!key.starts_with(request.prefix) || Rank(key) <= after) continue;
      const std::string folded =
          request.one_level ? key.substr(0, key.find('/', request.prefix.size()) + 1) : "";
      if (!page.directories.empty() && folded == page.directories.back()) continue;
      if (page.objects.size() + page.directories.size() == habits_.page) {
        page.next_token = std::to_string(i);
        break;
      }
      if (folded.empty()) page.objects.push_back({key, 3});
      if (!folded.empty()) page.directories.push_back(folded);
    }
    return page;
  }

 private:
  std::string Rank(std::string key) const {
    if (habits_.tree_order) std::ranges::replace(key, '/', '\1');
    return key;
  }

  std::vector<std::string> keys_;
  Habits habits_;
};

/// Fills a table with partitions of uneven sizes, markers and junk.
void Grow(std::mt19937& random, const std::string& directory, size_t levels, size_t width,
          std::vector<std::string>& keys) {
  const auto files = [&](const std::string& where, size_t count) {
    for (size_t i = 0; i < count; ++i) keys.push_back(where + "f" + std::to_string(i));
  };
  if (!directory.empty() && random() % 4 == 0) keys.push_back(directory);
  if (random() % 12 == 0) files(directory + (random() % 2 == 0 ? ".staging/" : "zz/"), 9);
  if (levels == 0) return files(directory, random() % 12 == 0 ? 25 : random() % 3);
  if (random() % 12 == 0) files(directory, 1);
  const bool awkward = random() % 3 == 0;
  for (size_t i = 0, count = 1 + random() % width; i < count; ++i) {
    const std::string value =
        awkward ? fmt::format("{}{}", i / 2, i % 2 == 0 ? "" : "-2") : std::to_string(i);
    Grow(random, fmt::format("{}c{}={}/", directory, levels, value), levels - 1, 3, keys);
  }
}

std::vector<std::string> Described(const TableContents& contents) {
  std::vector<std::string> lines;
  lines.reserve(contents.partitions.size() + contents.skipped.size());
  for (const FoundPartition& found : contents.partitions) {
    lines.push_back(fmt::format("{} {} {}", found.directory, found.files, found.bytes));
  }
  for (const SkippedPath& skipped : contents.skipped) lines.push_back("skipped " + skipped.path);
  return lines;
}

TEST(Lister, FindsWhatAWholeListingHoldsOnAnyServer) {
  for (unsigned seed = 0; seed < 240; ++seed) {
    std::mt19937 random(seed);
    const size_t levels = 1 + random() % 4;
    std::vector<std::string> keys;
    Grow(random, "", levels, random() % 2 == 0 ? 4 : 70 - 7 * levels, keys);
    PartitionColumns columns;
    for (size_t level = levels; level > 0; --level) columns.push_back({fmt::format("c{}", level)});
    const DiscoveryOptions options{
        .threads = 1 + random() % 3, .sizes = random() % 3 == 0, .walk = seed % 10 == 0};

    const PartitionLayout layout(columns, {});
    Collector whole(layout, options.sizes);
    std::ranges::shuffle(keys, random);
    for (const std::string& key : keys) whole.Add(key, 3);
    FakeStore store(keys, {3 + random() % 25, random() % 2 == 0, random() % 5 == 0});

    ASSERT_EQ(Described(DiscoverIn(store, columns, options).contents), Described(whole.Finish()))
        << "seed " << seed;
  }
}

std::vector<std::string> Grid(int regions, int days, int hours) {
  std::vector<std::string> keys;
  keys.reserve(regions * days * hours);
  for (int i = 0; i < regions * days * hours; ++i) {
    keys.push_back(
        fmt::format("r={}/d={:03}/h={}/f", i / hours / days, i / hours % days, i % hours));
  }
  return keys;
}

TEST(Lister, JumpsPastOneHugePartition) {
  std::vector<std::string> keys = Grid(1, 100, 4);
  for (int i = 0; i < 5000; ++i) keys.push_back(fmt::format("r=0/d=050/h=1/g{}", i));
  FakeStore store(keys, {.page = 100});

  const Discovery found = DiscoverIn(store, ParseColumns("r,d,h"), {});

  EXPECT_EQ(found.contents.partitions.size(), 400);
  EXPECT_EQ(found.calls, 6);  // The top level, three pages into the huge one, and two after it.
}

TEST(Lister, SplitsALongListingUpWithoutLosingItsPlace) {
  FakeStore store(Grid(1, 400, 5), {.page = 50});

  const Discovery found = DiscoverIn(store, ParseColumns("r,d,h"), {});

  EXPECT_EQ(found.contents.partitions.size(), 2000);
  EXPECT_LT(found.calls, 70);
}

TEST(Lister, InfersColumnsBehindAPageOfStagingFiles) {
  std::vector<std::string> keys = Grid(1, 2, 2);
  for (int i = 0; i < 30; ++i) keys.push_back(fmt::format("r=0/.hive-staging/f{}", i));
  FakeStore store(keys, {.page = 10});

  EXPECT_EQ(ColumnsText(DiscoverIn(store, {}, {}).columns), "r,d,h");
}

}  // namespace
}  // namespace tezlens::test::lister_test

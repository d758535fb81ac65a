// Bucket map joins and sort-merge-bucket joins.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::bucket_join_test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// An AM's log in Hive 3's wording, one line a millisecond.
class JoinLog {
 public:
  void Initialize(int vertex, std::string_view input, std::string_view table) {
    const std::string thread = fmt::format("InputInitializer {{Map {}}} #{}", vertex, line_);
    const std::string what =
        fmt::format("InputInitializer for Input: {} on vertex {}", input, Id(vertex));
    Add(thread, "Starting " + what);
    Add(thread, fmt::format("Input {} asking for 17 tasks. Headroom: 5120. Task Resource: 512. "
                            "waves: 1.7. groupingEnabled: false. SortSplitsEnabled: true",
                            input));
    Add(thread, fmt::format("Processing alias {}", input.starts_with("Map") ? table : input));
    Add(thread, fmt::format("Adding 1 inputs; the first input is hdfs://nn/warehouse/{}", table));
    Add(thread, "number of splits 6");
    Add(thread, "Succeeded " + what);
  }

  /// Two table buckets of three splits each. A second pass packs each into one group.
  void Group(std::string_view input, bool second_pass, int estimate = 17) {
    Manager(fmt::format("On root vertex initialized {}", input));
    Manager(fmt::format("Configure task for input name: {} num tasks: 6", input));
    for (int bucket = 0; bucket < 2; ++bucket) {
      Manager("# Src groups for split generation: 2");
      Manager(fmt::format("Estimated number of tasks: {} for bucket 1", estimate));
      Manager("Grouping splits in Tez");
      Manager(fmt::format("Using original number of splits: 3 desired splits: {}", estimate));
      Manager("Original split count is 3 grouped split count is 3, for bucket: 1");
      if (!second_pass) continue;
      Manager("Grouping splits in Tez");
      Manager(
          "Desired numSplits: 1 lengthPerGroup: 900 numLocations: 1 numSplitsPerLocation: 3 "
          "numSplitsInGroup: 3 totalLength: 900 numOriginalSplits: 3 . Grouping by length: true "
          "count: false nodeLocalOnly: false");
      Manager("Number of splits desired: 1 created: 1 splitsProcessed: 3");
      Manager(fmt::format("Original split count is 3 grouped split count is 1, for bucket: {}",
                          bucket));
    }
  }

  void GroupSideInput(std::string_view input) {
    Group(input, false);
    Manager("This is the side work - multi-mr work.");
  }

  void Count(int vertex, std::string_view input, int tasks) {
    Manager(fmt::format("Task count is {} for input name: {}", tasks, input));
    Manager(fmt::format("Vertex {} parallelism set to {}", Id(vertex), tasks));
  }

  std::string text;

 private:
  static std::string Id(int vertex) {
    return fmt::format("vertex_1700000000000_0001_1_{0:02} [Map {0}]", vertex);
  }
  void Manager(std::string_view message) { Add("App Shared Pool - #0", message); }
  void Add(std::string_view thread, std::string_view message) {
    text +=
        fmt::format("2024-01-02 03:04:05,{:03} [INFO] [{}] |a.B|: {}\n", ++line_, thread, message);
  }

  int line_ = 0;
};

TEST(BucketJoin, OnlyTheMainInputsSecondPassMakesTasks) {
  JoinLog log;
  log.Initialize(1, "Map 3", "lines");
  log.GroupSideInput("Map 3");
  log.Initialize(1, "o", "orders");
  log.Group("o", true);
  log.Count(1, "o", 2);

  const CliResult shown = RunCli({"explain"}, log.text);
  EXPECT_EQ(shown.err, "");
  EXPECT_THAT(shown.out, HasSubstr("Map 1   orders, lines   2 tasks   consistent"));
  EXPECT_THAT(shown.out, HasSubstr("hive.tez.smb.number.waves"));
  const Json vertex = VertexNamed(ExplainText(log.text), "Map 1");
  EXPECT_EQ(vertex["inputs"].at(0)["table"].text(), "orders");
  EXPECT_EQ(vertex["input_splits"].integer(), 12);
  EXPECT_EQ(vertex["estimated_tasks"].integer(), 4 * 17);
  EXPECT_EQ(vertex["groupings"].items().size(), 6U);
}

TEST(BucketJoin, ACountOrAnEstimateThatTheGroupsDoNotGiveIsAMismatch) {
  for (const auto& [estimate, tasks, verdict] : {std::tuple(17, 6, "consistent"),
                                                 {17, 5, "mismatch"},
                                                 {40, 6, "mismatch"},
                                                 {17, 9, "incomplete"}}) {
    JoinLog log;
    log.Initialize(1, "o", "orders");
    log.Group("o", false, estimate);
    log.Count(1, "o", tasks);
    EXPECT_EQ(VertexNamed(ExplainText(log.text), "Map 1")["verdict"].text(), verdict) << tasks;
  }
}

TEST(BucketJoin, ASideInputDoesNotGoToTheNextVertexThatGetsACount) {
  JoinLog log;
  log.Initialize(5, "p", "parts");
  log.Initialize(1, "Map 3", "lines");
  log.GroupSideInput("Map 3");
  log.Count(5, "p", 6);
  log.text = Rewritten(log.text, ".*Task count is 6.*\n", "");
  log.Initialize(1, "o", "orders");
  log.Group("o", true);
  log.Count(1, "o", 2);

  const Json explained = ExplainText(log.text);
  EXPECT_EQ(VertexNamed(explained, "Map 5")["groupings"].items().size(), 0U);
  EXPECT_EQ(VertexNamed(explained, "Map 1")["groupings"].items().size(), 6U);
}

TEST(BucketJoin, AnAliasMayHoldSpaces) {
  JoinLog log;
  log.Initialize(1, "open orders", "orders");
  log.Group("open orders", false);
  log.Count(1, "open orders", 6);
  const CliResult shown = RunCli({"explain"}, log.text);
  EXPECT_EQ(shown.err, "");
  EXPECT_THAT(shown.out, HasSubstr("Map 1   orders   6 tasks   consistent"));
}

TEST(BucketJoin, OfARealHive3) {
  SKIP_WITHOUT_SHARED();
  const CliResult shown =
      RunCli({"explain", "--counts", Shared("oracle/cluster/hive3-bucket-joins"), "--id",
              "dag_1798577491996_0018_4"});
  EXPECT_THAT(shown.err, Not(HasSubstr("cannot parse")));
  EXPECT_THAT(shown.out, HasSubstr("Map 1   left_b, right_b   4 tasks   consistent"));
  EXPECT_THAT(shown.out, HasSubstr("8 files, 1.3 MiB. "));
  EXPECT_THAT(shown.out, Not(HasSubstr("name no vertex")));
}

}  // namespace
}  // namespace tezlens::test::bucket_join_test

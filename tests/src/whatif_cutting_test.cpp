// whatif where the settings decide how Hive cuts files, and the statements that it prints.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::whatif_cutting_test {
namespace {

using testing::HasSubstr;

/// A scan of 1,000,000,000 bytes of text with 10 slots, in which each split became a task.
class Cutting : public testing::Test {
 protected:
  /// An empty `caller` leaves the release open.
  void Log(const std::string& caller, int splits, int files = 1, int directories = 1) {
    log_.clear();
    if (!caller.empty()) {
      log_ = fmt::format(
          "2024-03-01 10:00:00,000 [INFO] [IPC Server handler 0 on 1] |app.DAGAppMaster|: Running "
          "DAG: q, callerContext={{ context=HIVE, callerType=HIVE_QUERY_ID, callerId={} }}\n",
          caller);
    }
    for (const std::string& line : {
             std::string(
                 "|dag.RootInputInitializerManager|: Starting InputInitializer for Input: t "
                 "on vertex vertex_1700000000000_0001_1_00 [Map 1]"),
             std::string("|tez.HiveSplitGenerator|: The preferred split size is 52428800"),
             fmt::format("|exec.Utilities|: Adding {} inputs; the first input is s3a://b/t/d=0",
                         directories),
             fmt::format("|mapred.FileInputFormat|: Total input files to process : {}", files),
             fmt::format(
                 "|tez.HiveSplitGenerator|: Number of input splits: {}. 10 available slots, "
                 "1.7 waves. Input format is: org.apache.hadoop.hive.ql.io.HiveInputFormat",
                 splits),
             std::string("|tez.SplitGrouper|: Estimated number of tasks: 17 for bucket 1"),
             std::string("|grouper.TezSplitGrouper|: Grouping splits in Tez"),
             fmt::format("|grouper.TezSplitGrouper|: Using original number of splits: {} desired "
                         "splits: 17",
                         splits),
             fmt::format("|tez.SplitGrouper|: Original split count is {0} grouped split count is "
                         "{0}, for bucket: 1",
                         splits),
             fmt::format("|tez.HiveSplitGenerator|: Number of split groups: {}", splits),
         }) {
      log_ += "2024-03-01 10:00:01,000 [INFO] [InputInitializer {Map 1} #0] " + line + "\n";
    }
    std::string listing;
    for (int i = 0; i < files; ++i) {
      listing += fmt::format("2024-03-01 09:00:00 {} t/d={}/f{}\n", 1'000'000'000 / files,
                             i % directories, i);
    }
    listing_ = {"--listing", dir_.Write("listing", listing), "--conf",
                dir_.Write("conf.sql", "SET fs.s3a.block.size=134217728;\n")};
  }

  Json Answer(std::vector<std::string> arguments, bool listed = true) const {
    arguments.insert(arguments.begin(), {"whatif", "-", "--format", "json"});
    if (listed) arguments.insert(arguments.end(), listing_.begin(), listing_.end());
    return Json::Parse(RunCli(arguments, log_).out)["vertices"].at(0);
  }

  int64_t TasksAt(const std::string& waves) const {
    const Json answer = Answer({"--set", "tez.grouping.split-waves=" + waves});
    EXPECT_EQ(answer["listing"]["disagreements"].dump(), "[]");
    return answer["tasks"].integer();
  }

  TempDir dir_;
  std::string log_;
  std::vector<std::string> listing_;
};

TEST_F(Cutting, TheCountersCanRuleOutTheDefaultMinSize) {
  Log("hive_20240301100000_q_User:etl", 10);
  log_ = Rewritten(log_, "52428800", "262144") +
         "2024-03-01 10:00:09,000 [INFO] [main] |a.B|: [HISTORY][DAG:dag_1700000000000_0001_1]"
         "[Event:VERTEX_FINISHED]: vertexName=Map 1, vertexId=vertex_1700000000000_0001_1_00, "
         "startedTime=1, finishTime=9, timeTaken=8, status=SUCCEEDED, diagnostics=, "
         "counters=Counters: 1, "
         "org.apache.tez.common.counters.TaskCounter, INPUT_SPLIT_LENGTH_BYTES=10000000, "
         "vertexStats=firstTaskStartTime=1, vertexTaskStats={numCompletedTasks=10}\n";
  // Hive 4 cuts the file for 10 slots × 2 waves. A min-size of 50 MiB would make one task of it.
  EXPECT_EQ(Answer({"--set", "tez.grouping.split-waves=2"}, false)["tasks"].integer(), 20);
}

TEST_F(Cutting, Hive4DropsTheFractionOfTheWaves) {
  for (const char* caller : {"q1_User:alice", ""}) {
    Log(caller, 10);
    EXPECT_EQ(TasksAt("1.9"), 10);
    EXPECT_EQ(TasksAt("2"), 19);
    EXPECT_EQ(TasksAt("0.9"), 8);
  }
}

TEST_F(Cutting, Hive3KeepsIt) {
  Log("q1", 17);
  EXPECT_EQ(TasksAt("1.9"), 19);
  EXPECT_EQ(TasksAt("0.9"), 9);
}

TEST_F(Cutting, EachDirectoryGetsAWholeShareOfTheHint) {
  Log("q1", 10, /*files=*/10, /*directories=*/10);
  EXPECT_EQ(TasksAt("1.9"), 10);
  EXPECT_EQ(TasksAt("2"), 20);
}

TEST_F(Cutting, AFileThatWasCutCanBeCutFurther) {
  for (const char* caller : {"q1_User:alice", ""}) {
    Log(caller, 10);
    const Json advice = Answer({"--target-tasks", "15"}, /*listed=*/false);
    std::vector<std::string> settings;
    for (const std::string& key : advice["set"].keys()) {
      settings.insert(settings.end(), {"--set", key + "=" + advice["set"][key].text()});
    }

    EXPECT_EQ(advice["target"]["reached"].dump(), "true");
    EXPECT_NEAR(Answer(settings)["tasks"].integer(), 15, 1);
    EXPECT_EQ(Answer({"--target-tasks", "15"})["tasks"].integer(), 15);
  }
}

TEST_F(Cutting, FilesThatHive4LeftWholeMayStillBeSplittable) {
  Log("q1_User:alice", 10, /*files=*/10);
  EXPECT_EQ(Answer({"--target-tasks", "30"}, /*listed=*/false)["target"]["if_splittable"].dump(),
            "true");
}

TEST(WhatifStatements, PassHivesWhitelistOrSaySo) {
  const auto printed = [](const std::string& vertex) {
    return RunCli({"whatif", Sample("auto-reduce"), "--vertex", vertex, "--target-tasks", "2"}).out;
  };
  EXPECT_THAT(printed("Reducer 2"), HasSubstr("\nSET mapred.reduce.tasks=2;\n\n"));
  EXPECT_THAT(printed("Map 1"),
              HasSubstr(";\n-- SQL-standard authorization refuses tez.grouping."));
}

}  // namespace
}  // namespace tezlens::test::whatif_cutting_test

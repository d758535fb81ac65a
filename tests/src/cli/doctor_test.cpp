#include <gtest/gtest.h>

#include "src/format/progress.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::doctor_test {
namespace {

constexpr const char* kDagLog = "samples/join/syslog_dag_1798195067847_0003_1";

Json Doctor(std::vector<std::string> arguments, int status = 0) {
  arguments.insert(arguments.begin(), {"doctor", "--format", "json"});
  const CliResult result = RunCli(arguments);
  EXPECT_EQ(result.status, status) << result.err;
  return Json::Parse(result.out);
}

TEST(Doctor, AWholeRunLacksNothing) {
  const Json report = Doctor({"samples/join"});

  EXPECT_EQ(report["missing"].dump(), "[]");
  EXPECT_EQ(report["dags"].integer(), 1);
  EXPECT_EQ(report["inputs"].at(0)["kinds"].dump(), R"(["hive"])");
  EXPECT_EQ(report["inputs"].at(1)["layouts"].dump(), R"(["iso_date"])");
  EXPECT_EQ(report["inputs"].at(1)["tez_versions"].dump(), R"(["0.9.2"])");
}

TEST(Doctor, NamesTheCommandThatGetsTheRest) {
  const CliResult result = RunCli({"doctor", kDagLog});

  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(MatchesSnapshot(result.out, "doctor/dag_log_alone.txt"));
}

TEST(Doctor, NamesTheLoggersThatShowPruning) {
  const Json missing =
      Doctor({"samples/dynamic-pruning/syslog",
              "samples/dynamic-pruning/syslog_dag_1798195067847_0004_1"})["missing"];

  EXPECT_NE(missing.at(0)["setting"].text().find("ppr.PartitionPruner"), std::string::npos);
  EXPECT_EQ(Doctor({"samples/dynamic-pruning"})["missing"].dump(), "[]");
}

TEST(Doctor, ADatabaseLacksWhatItsLogsDid) {
  const TempDir dir;
  ASSERT_EQ(RunCli({"ingest", "--db", dir.path("db"), kDagLog}).status, 0);

  const Json stored = Doctor({"--db", dir.path("db")});
  const Json read = Doctor({kDagLog});

  EXPECT_EQ(stored["missing"].dump(), read["missing"].dump());
  EXPECT_EQ(stored["inputs"].at(0)["records"].dump(), read["inputs"].at(0)["records"].dump());
  EXPECT_TRUE(stored["inputs"].at(0)["layouts"].is_null());
}

TEST(Doctor, CitesRejectedLinesAndDamage) {
  const TempDir dir;
  dir.Write("a", ReadFile(ProjectPath("samples/join/syslog")) + "Desired numSplits: many\n");
  dir.Write("b", "\x1F\x8B\x08");

  const Json inputs = Doctor({dir.path()}, 3)["inputs"];

  EXPECT_EQ(inputs.at(0)["rejected"].integer(), 1);
  EXPECT_EQ(inputs.at(0)["rejections"].at(0)["line"].integer(), 4);
  EXPECT_EQ(inputs.at(1)["status"].text(), "damaged");
}

TEST(Doctor, StillReportsWhereNothingIsFound) {
  const TempDir dir;

  const Json report = Doctor({dir.Write("notes", "one\ntwo\n")}, 4);

  EXPECT_EQ(report["inputs"].at(0)["lines"].integer(), 2);
  EXPECT_TRUE(report["missing"].at(0)["remedy"].text().starts_with("yarn logs -applicationId"));
}

TEST(Progress, TimeLeftGoesByTheBytesOnDisk) {
  Progress progress{.elapsed_ms = 2000, .bytes = 8 << 20, .records = 1200, .stored_bytes = 100};
  EXPECT_EQ(DescribeProgress(progress), "8.0 MiB  4.0 MiB/s  1,200 records");
  progress.stored_total = 400;
  EXPECT_EQ(DescribeProgress(progress), "25%  8.0 MiB  4.0 MiB/s  1,200 records  6.0 s left");
}

}  // namespace
}  // namespace tezlens::test::doctor_test

#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::tune_command_test {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

std::string RealRun(const std::string& name) { return Shared("real-logs/whole/tez07-" + name); }

Json Answer(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const CliResult result = RunCli(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  return Json::Parse(result.out);
}

TEST(WhatifTime, ReplaysTheRealRunsWithinFivePercent) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"q12", "q21", "q50", "q50-container-reuse", "q71", "q85"}) {
    const Json dag = Answer({"whatif", RealRun(name)})["dags"].at(0);
    const double real = dag["duration_ms_now"].integer();
    EXPECT_NEAR(dag["replayed_ms"].integer(), real, 0.05 * real) << name;
    EXPECT_EQ(dag["duration_ms"].integer(), real) << name;
    EXPECT_EQ(dag["memory_mb_seconds"].integer(), dag["memory_mb_seconds_now"].integer()) << name;
    EXPECT_EQ(dag["containers"].integer(), 16) << name;
  }
}

TEST(SharedTuning, GivesTheSameAdviceAndTimes) {
  const std::string logs = "samples/hive4/one-reducer";
  const auto numbers = [&](const std::string& command) {
    return RunShell("tezlens " + command + " " + logs +
                    R"sh( --format json | grep -oE '"[a-z_.]*(_ms|tasks)[a-z_]*": ?"?[0-9]+')sh")
        .out;
  };
  for (const std::string& command :
       std::vector<std::string>{"tune", "whatif --set mapred.reduce.tasks=6", "diff " + logs}) {
    EXPECT_THAT(numbers(command), HasSubstr("_ms")) << command;
    EXPECT_EQ(numbers(command + " --share"), numbers(command)) << command;
  }
  EXPECT_EQ(RunCli({"whatif", logs, "--listing", "README.md", "--share"}).status, 2);
}

TEST(SharedTuning, KeepsTheSettingsThatTheSimulationReads) {
  SKIP_WITHOUT_SHARED();
  const auto saved = [](const Json& answer) {
    return answer["dags"].at(0)["changes"].at(0)["saved_ms"].integer();
  };
  EXPECT_EQ(saved(Answer({"tune", RealRun("q50"), "--share"})),
            saved(Answer({"tune", RealRun("q50")})));
}

TEST(WhatifTime, TheRangeHoldsARealRerunWithReuse) {
  SKIP_WITHOUT_SHARED();
  const Json dag =
      Answer({"whatif", RealRun("q50"), "--set", "tez.am.container.reuse.enabled=true"})["dags"].at(
          0);
  const int64_t real =
      Answer({"whatif", RealRun("q50-container-reuse")})["dags"].at(0)["duration_ms_now"].integer();

  EXPECT_THAT(real,
              AllOf(Ge(dag["duration_ms_low"].integer()), Le(dag["duration_ms_high"].integer())));
  EXPECT_LT(dag["duration_ms"].integer(), dag["duration_ms_now"].integer());
}

TEST(WhatifTime, TimesAVertexAndFewerContainers) {
  SKIP_WITHOUT_SHARED();
  const Json reducer = Answer({"whatif", RealRun("q50"), "--vertex", "Reducer 2", "--set",
                               "mapred.reduce.tasks=16"})["vertices"]
                           .at(0);
  EXPECT_GE(reducer["estimated_span_ms_low"].integer(), 30'000);
  EXPECT_LE(reducer["estimated_span_ms_high"].integer(), 75'000);
  EXPECT_THAT(RunCli({"whatif", RealRun("q50"), "--containers", "8"}).out,
              AllOf(HasSubstr("16 → 8 at once"), testing::ContainsRegex("Slower +Map 1: ")));
}

TEST(WhatifTime, SaysThatTheHeapMustShrinkWithTheContainer) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(RunCli({"whatif", RealRun("q50"), "--set", "hive.tez.container.size=2400"}).out,
              HasSubstr("-Xmx4600m is more than the container's 3,072 MB"));
}

TEST(TuneCommand, PutsTheReducersOfQ50First) {
  SKIP_WITHOUT_SHARED();
  const Json dag = Answer({"tune", RealRun("q50")})["dags"].at(0);
  const Json first = dag["changes"].at(0);

  EXPECT_EQ(first["set"].dump(), R"({"mapred.reduce.tasks":"16"})");
  EXPECT_EQ(first["undo"].dump(), R"({"mapred.reduce.tasks":"-1"})");
  EXPECT_EQ(first["vertices"].at(0).text(), "Reducer 2");
  EXPECT_EQ(first["new_session"].dump(), "false");
  EXPECT_EQ(dag["set"]["tez.am.container.reuse.enabled"].text(), "true");
  EXPECT_FALSE(dag["set"].has("hive.tez.container.size"));
  EXPECT_EQ(dag["set"].keys(), dag["undo"].keys());
  EXPECT_EQ(dag["lasting_fixes"].at(0)["kind"].text(), "statistics");
}

TEST(TuneCommand, DoesNotWarnOfAChangeThatHelpsInAnOpenSession) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(Answer({"tune", RealRun("q50")}).dump(),
              testing::Not(HasSubstr("only in a new session")));
}

TEST(TuneCommand, NamesACauseThatItDoesNotMend) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(Answer({"tune", RealRun("q71")})["dags"].at(0)["notes"].dump(),
              HasSubstr("a cause that tune does not mend"));
}

TEST(TuneCommand, AdvisesTheContainersThatFitAndNotHivesSlots) {
  const std::vector<std::string> arguments = {"tune", Sample("hive4/one-reducer"), "--id",
                                              "dag_1798628049941_0001_2"};
  EXPECT_EQ(Answer(arguments)["dags"].at(0)["changes"].at(0)["set"].dump(),
            R"({"mapred.reduce.tasks":"6"})");
  EXPECT_TRUE(MatchesSnapshot(RunCli(arguments).out, "tune/one-reducer.txt"));
}

TEST(TuneCommand, PrefersTheSurerOfTwoGroupSizesThatGainAlike) {
  // In the lab, 2 MiB gave nine uneven groups and took 30 s. 1 MiB gave twelve and took 22 s.
  const Json answer = Answer({"tune", ProjectPath("tests/runs/two-large-groups.txt.gz")});
  EXPECT_EQ(answer["dags"].at(0)["set"].dump(), R"({"tez.grouping.min-size":"1048576"})");
}

TEST(TuneCommand, KeepsReuseBesideFewerTasksThatGainMuchTheSame) {
  // In the lab, each alone was slower than both.
  const Json answer = Answer({"tune", ProjectPath("tests/runs/no-reuse.txt.gz")});
  const Json set = answer["dags"].at(0)["set"];
  EXPECT_EQ(set["tez.am.container.reuse.enabled"].text(), "true");
  EXPECT_EQ(set["tez.grouping.split-count"].text(), "0");
}

TEST(TuneCommand, ExplainAndAuditAdviseTheSameCount) {
  for (const char* command : {"explain", "audit"}) {
    EXPECT_THAT(
        RunCli({command, Sample("hive4/one-reducer"), "--id", "dag_1798628049941_0001_2"}).out,
        HasSubstr("SET mapred.reduce.tasks=6;"))
        << command;
  }
}

TEST(TuneCommand, PrintsOnlyStatementsAndCommentsThatCannotEnd) {
  const CliResult result = RunCli({"tune", Sample("hive3"), Sample("hive4"), Sample("failures")});
  std::istringstream lines(result.out);
  int statements = 0;
  for (std::string line; std::getline(lines, line);) {
    statements += line.starts_with("SET ") ? 1 : 0;
    EXPECT_THAT(line,
                testing::MatchesRegex("|-- [^;'\"$]*|(-- Undo: )?(SET [a-z.-]+=[^;'\"$]*; ?)+"));
  }
  EXPECT_GT(statements, 0);
  EXPECT_THAT(result.out, HasSubstr("No advice: the DAG ran in LLAP"));
}

TEST(TuneCommand, RanksTheQueriesOfADatabaseByTheirGainInAllRuns) {
  SKIP_WITHOUT_SHARED();
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, RealRun("q12"), RealRun("q21"), RealRun("q50"),
                    RealRun("q50-container-reuse")})
                .status,
            0);

  const std::vector<Json> dags = Answer({"tune", "--db", db})["dags"].items();

  ASSERT_EQ(dags.size(), 3U);
  EXPECT_EQ(dags[0]["dag_id"].text(), "dag_1475401111718_0188_1");
  EXPECT_EQ(dags[0]["runs"].integer(), 2);
  EXPECT_EQ(Answer({"tune", "--db", db, "--limit", "1"})["dags"].dump(),
            "[" + dags[0].dump() + "]");
}

TEST(TuneCommand, SaysWhatIsMissing) {
  const Json dag = Answer({"tune", Sample("events.log")})["dags"].at(0);
  EXPECT_TRUE(dag["duration_ms"].is_null());
  EXPECT_EQ(dag["changes"].dump(), "[]");
  EXPECT_THAT(dag["missing"].text(), HasSubstr("the AM's whole log"));
  EXPECT_EQ(RunCli({"tune", Sample("events.log"), "--id", "dag_1_0001_1"}).status, 2);
  EXPECT_EQ(RunCli({"tune", Sample("events.log"), "--limit", "3"}).status, 2);
  EXPECT_EQ(RunCli({"whatif", Sample("events.log"), "--containers", "0"}).status, 2);
}

}  // namespace
}  // namespace tezlens::test::tune_command_test

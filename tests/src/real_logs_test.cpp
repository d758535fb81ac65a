// What the real Hive and Tez did, and logs that people published.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
#include <sstream>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::real_logs_test {
namespace {

std::vector<std::string> Folders(const std::string& parent) {
  std::vector<std::string> folders;
  for (const auto& entry : std::filesystem::directory_iterator(Shared(parent))) {
    if (entry.is_directory()) folders.push_back(entry.path());
  }
  return folders;
}

Json ExplainRun(const std::string& run) {
  return Explain(
      {Shared("oracle/runs/" + run + "/hive.log"), Shared("oracle/runs/" + run + "/containers")});
}

void ExpectGroundTruth(const Json& explained, const std::string& run) {
  size_t count = 0;
  for (const Json& dag : Json::Parse(ReadFile(run + "/expected.json"))["dags"].items()) {
    for (const Json& truth : dag["vertices"].items()) {
      SCOPED_TRACE(dag["dag_id"].text() + " " + truth["name"].text());
      const Json vertex = VertexNamed(explained, truth["name"].text(), dag["dag_id"].text());
      ++count;
      EXPECT_EQ(vertex["query_id"].text(), dag["hive_query_id"].text());
      EXPECT_EQ(vertex["state"].text(), truth["state"].text());
      EXPECT_EQ(vertex["headroom_mb"].integer(), dag["scheduler_total_mb"].integer());
      for (const char* key : {"tasks", "planned_tasks"})
        EXPECT_EQ(vertex[key].dump(), truth[key].integer() < 0 ? "null" : truth[key].dump());
      EXPECT_EQ(vertex["verdict"].text(),
                truth["tasks"].integer() < 0 ? "incomplete" : "consistent");
    }
  }
  EXPECT_EQ(explained["vertices"].items().size(), count);
}

TEST(OracleRuns, EveryVertexHasItsDagQueryAndCount) {
  SKIP_WITHOUT_SHARED();
  ASSERT_EQ(Folders("oracle/runs").size(), 10U);
  for (const std::string& run : Folders("oracle/runs")) {
    const CliResult result =
        RunCli({"explain", "--format", "json", run + "/hive.log", run + "/containers"});
    EXPECT_EQ(result.err, "");
    ExpectGroundTruth(Json::Parse(result.out), run);
  }
}

TEST(OracleRuns, YarnLogsThroughAPipeGiveTheSame) {
  SKIP_WITHOUT_SHARED();
  for (const std::string name : {"auto-reduce", "join-three-maps"}) {
    const std::string run = Shared("oracle/runs/" + name);
    for (const std::string reader : {"zcat", "cat"}) {
      const CliResult piped = RunShell(
          fmt::format("{} {}/yarn-logs.txt.gz | tezlens explain --format json - {}/hive.log",
                      reader, ShellQuoted(run), ShellQuoted(run)));
      EXPECT_EQ(WithoutPositions(Json::Parse(piped.out)), WithoutPositions(ExplainRun(name)));
    }
  }
}

TEST(OracleRuns, AScanThatKeepsNothingShowsItsFilter) {
  SKIP_WITHOUT_SHARED();
  const Json pruning =
      VertexNamed(ExplainRun("empty-inputs"), "Map 1", "dag_1798195067847_0013_2")["pruning"].at(0);
  EXPECT_EQ(pruning["filter"].text(), "(event_dt = '1999-01-01')");
  EXPECT_EQ(pruning["directories_kept"].integer(), 0);
}

TEST(RealLogs, EachCaseGivesItsExpectedValues) {
  SKIP_WITHOUT_SHARED();
  int cases = 0;
  for (const std::string& folder : Folders("real-logs")) {
    if (folder.ends_with("whole")) continue;
    ++cases;
    const CliResult result = RunCli({"explain", "--format", "json", folder + "/input.log"});
    EXPECT_EQ(result.status, 0) << folder << result.err;
    if (result.status != 0) continue;
    const std::vector<Json> found = Json::Parse(result.out)["vertices"].items();
    for (const Json& expected :
         Json::Parse(ReadFile(folder + "/expected.json"))["vertices"].items()) {
      const auto has_all = [&](const Json& vertex) {
        return std::ranges::all_of(expected.keys(), [&](const std::string& key) {
          return vertex[key].dump() == expected[key].dump();
        });
      };
      EXPECT_TRUE(std::ranges::any_of(found, has_all)) << folder << " " << expected.dump();
    }
  }
  EXPECT_EQ(cases, 22);
}

TEST(RealLogs, WholeLogsAreConsistentAndNoLineIsRejected) {
  SKIP_WITHOUT_SHARED();
  const TempDir dir;
  const std::string db = dir.path("db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, Shared("real-logs/whole")}).status, 0);
  EXPECT_EQ(Rows(db, "SELECT sum(rejected) FROM sources"), "0\n");
  EXPECT_EQ(Rows(db,
                 "SELECT verdict, count(*) FROM vertices WHERE headroom_mb OR verdict = 'mismatch' "
                 "GROUP BY 1"),
            "consistent,65\n");
}

TEST(GroupingOracle, NoCallIsAMismatchAndEachGivesItsCount) {
  SKIP_WITHOUT_SHARED();
  const TempDir dir;
  std::map<std::string, Json> cases;
  std::istringstream lines(ReadFile(Shared("oracle/grouping.jsonl")));
  for (std::string line; std::getline(lines, line);) {
    const Json call = Json::Parse(line);
    std::string log;
    for (const Json& message : call["log"].items()) log += message.text() + "\n";
    cases.emplace(dir.Write("logs/" + call["id"].text(), log), call);
  }
  ASSERT_EQ(cases.size(), 230U);
  const CliResult result = RunCli({"explain", "--format", "json", dir.path("logs")});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  int counted = 0;
  for (const Json& vertex : Json::Parse(result.out)["vertices"].items()) {
    if (vertex["tasks"].is_null()) continue;
    const Json& call = cases.at(vertex["steps"].items().back()["source"].text());
    EXPECT_EQ(vertex["tasks"].dump(), call["expected"]["created"].dump()) << call["id"].text();
    ++counted;
  }
  EXPECT_GE(counted, 215);
}

TEST(OracleRuns, ADoubledNumberIsAlwaysAMismatch) {
  SKIP_WITHOUT_SHARED();
  std::vector<std::string> runs = Folders("oracle/runs");
  for (const std::string& folder : Folders("real-logs/whole")) {
    if (folder.find("tez07-q12") != std::string::npos ||
        folder.find("five-dags") != std::string::npos)
      runs.push_back(folder);
  }
  int doubled = 0;
  for (const std::string& run : runs) {
    // The lines of tasks make no difference here, and are most of the bytes.
    const std::string log =
        RunShell("find " + ShellQuoted(run) +
                 " \\( -name syslog -o -name syslog.gz -o -name 'syslog_dag*' \\) | sort | xargs "
                 "zcat -f | grep -av 'attempt_[0-9_]*_[0-9]\\{6\\}_\\|task_\\|ontainer_[0-9]'")
            .out;
    for (const char* pattern :
         {R"((\d+) available slots)", R"(Estimated number of tasks: (\d+))", R"(asking for (\d+))",
          R"(Desired numSplits: \d+ lengthPerGroup: (\d+))", R"( created: (\d+))"}) {
      const RE2 regex(pattern);
      re2::StringPiece number;
      for (re2::StringPiece rest(log); RE2::FindAndConsume(&rest, regex, &number); ++doubled) {
        std::string changed = log;
        changed.replace(number.data() - log.data(), number.size(),
                        std::to_string(2 * std::stoll(std::string(number))));
        EXPECT_EQ(RunCli({"explain"}, changed).status, 1) << run << " " << pattern << " " << number;
      }
    }
  }
  EXPECT_GT(doubled, 100);
}

}  // namespace
}  // namespace tezlens::test::real_logs_test

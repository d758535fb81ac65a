// Where the time went, from real logs to JSON, SQL and explain's first screen.

#include <gmock/gmock.h>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::first_screen_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

int64_t MsIn(const Json& dag, std::string_view phase = "") {
  int64_t ms = 0;
  for (const Json& segment : dag["critical_path"].items())
    ms += phase.empty() || segment["phase"].text() == phase ? segment["duration_ms"].integer() : 0;
  return ms;
}

/// A real AM's log of one DAG, with its attempts.
std::string AmLog() {
  return RunShell(R"(zgrep -h 'DAG:dag_[0-9_]*_1]' samples/hive3/acid-deltas/yarn-logs/*)").out;
}

void ExpectAccountedFor(const Json& dag) {
  EXPECT_EQ(MsIn(dag), dag["duration_ms"].integer());
  EXPECT_LE(50 * MsIn(dag, "unknown"), MsIn(dag));
}

TEST(CriticalPath, AccountsForTheTimeOfEachSample) {
  const std::vector<Json> dags = Explain({Sample("")})["dags"].items();
  EXPECT_GT(dags.size(), 10);
  for (const Json& dag : dags) {
    SCOPED_TRACE(dag["dag_id"].text());
    if (!dag["duration_ms"].is_null()) ExpectAccountedFor(dag);
  }
}

TEST(CriticalPath, FollowsAWaitToTheDagsOwnTasksWhereNoAttemptIsLogged) {
  const Json dag = Explain({Sample("join")})["dags"].at(0);
  EXPECT_EQ(dag["bottleneck"].text(), "Map 5");
  EXPECT_GT(MsIn(dag, "run"), MsIn(dag, "container_wait"));
}

TEST(CriticalPath, CountsWhatARestartOfTheAmCost) {
  EXPECT_GT(MsIn(Explain({Sample("hive3/am-killed")})["dags"].at(0), "retry"), 2000);
}

TEST(CriticalPath, FindsTheBottlenecksOfRealRunsInEachOfTheirLogs) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [run, bottleneck] : {std::pair("q50", "Reducer 2"), {"q21", "Map 1"}}) {
    const std::string folder = Shared("real-logs/whole/tez07-") + run;
    for (const std::string files : {"/syslog*", "/history*"}) {
      SCOPED_TRACE(folder + files);
      const Json dag =
          Json::Parse(
              RunShell("tezlens explain --format json " + ShellQuoted(folder) + files).out)["dags"]
              .at(0);
      ExpectAccountedFor(dag);
      EXPECT_EQ(dag["bottleneck"].text(), bottleneck);
    }
  }
}

TEST(CriticalPath, TheViewFollowsTasksThatArriveAfterTheirDag) {
  const TempDir dir;
  const std::string log = dir.Write("am.log", AmLog());
  const std::string db = dir.path("runs.db");
  const auto ingest = [&](const std::string& grep) {
    return RunShell(grep + " 'Event:TASK' " + ShellQuoted(log) + " | tezlens ingest --db " +
                    ShellQuoted(db))
        .status;
  };
  const std::string query =
      "SELECT sum(duration_ms), min(position), count(attempt_id) > 0 FROM critical_path";
  const std::string whole = Explain({log})["dags"].at(0)["duration_ms"].dump();
  ASSERT_EQ(ingest("grep -v"), 0);
  EXPECT_EQ(Rows(db, query), whole + ",1,0\n");
  ASSERT_EQ(ingest("grep"), 0);
  EXPECT_EQ(Rows(db, query), whole + ",1,1\n");
  EXPECT_EQ(
      Rows(db,
           R"(SELECT count(*) FROM critical_path p WHERE attempt_id NOTNULL AND attempt_id NOT IN (
                          SELECT attempt_id FROM attempts a WHERE a.vertex = p.vertex))"),
      "0\n");
}

TEST(FirstScreen, LeavesTheDerivationsToCounts) {
  EXPECT_THAT(
      RunCli({"explain", Sample("join")}).out,
      AllOf(HasSubstr("Where the time went"), HasSubstr("--counts"), Not(HasSubstr("Recomputed"))));
  EXPECT_THAT(RunCli({"explain", Sample("join"), "--vertex", "Map 4"}).out,
              AllOf(Not(HasSubstr("Where the time went")), HasSubstr("Recomputed")));
}

TEST(FirstScreen, DoesNotRuleOutRetriesThatItShows) {
  EXPECT_THAT(RunCli({"explain", Sample("hive3/am-killed")}).out,
              AllOf(HasSubstr("restarting the AM"), HasSubstr("Not the cause"),
                    Not(HasSubstr(", retries"))));
}

TEST(FirstScreen, NamesARestartOfTheAmAsWhatToChange) {
  const Json dag = Explain({Sample("hive3/am-killed")})["dags"].at(0);
  const Json top = dag["findings"].at(0);
  EXPECT_EQ(top["rule"].text(), "retries");
  EXPECT_EQ(top["wasted_ms"].integer(), MsIn(dag, "retry"));
  EXPECT_THAT(top["advice"].text(), HasSubstr(" -am 1"));
}

TEST(FirstScreen, TellsAWaitBesideIdleContainersFromAFullQueue) {
  const auto screen = [](const char* sample, const char* id) {
    return RunCli({"explain", Sample(sample), "--id", id}).out;
  };
  EXPECT_THAT(
      screen("hive3/acid-deltas", "dag_1798601540868_0001_4"),
      AllOf(HasSubstr("Waiting for Tez's scheduler took"), HasSubstr("held idle containers"),
            HasSubstr("locality.delay-allocation-millis")));
  EXPECT_THAT(screen("hive4/two-sessions", "dag_1798603764509_0013_1"),
              AllOf(HasSubstr("Waiting for containers took"), HasSubstr("queue-wait")));
}

TEST(FirstScreen, DerivesACountThatIsWrongUnasked) {
  const CliResult result =
      RunCli({"explain"}, Rewritten(ReadFile(Sample("join/syslog_dag_1798195067847_0003_1")),
                                    R"(numTasks=(\d+))", "numTasks=9\\1"));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("MISMATCH"));
}

TEST(FirstScreen, SaysHowFarADagHadComeWhereItsLogEnds) {
  const std::string log = AmLog();
  const size_t cut = log.rfind('\n', log.find("Event:TASK_ATTEMPT_FINISHED"));
  EXPECT_THAT(RunCli({"explain"}, log.substr(0, cut + 1)).out,
              AllOf(HasSubstr("The logs end before the DAG does"), HasSubstr("Map 1  0 of ")));
}

TEST(FirstScreen, EstimatesThePathFromAConsole) {
  const std::string console = R"(Query ID = hive_20240302085331_2a4fb8f5-05db-4930-b47d-de8f91987230
Status: Running (Executing on YARN cluster with App id application_1700000000000_0042)
Status: DAG finished successfully in 80.00 seconds
  VERTICES      DURATION(ms)   CPU_TIME(ms)    GC_TIME(ms)   INPUT_RECORDS   OUTPUT_RECORDS
----------------------------------------------------------------------------------------------
     Map 1          10000.00         36,000            402         598,065              300
 Reducer 2          64000.00          1,120              0             300                0
)";
  EXPECT_THAT(RunCli({"explain"}, console).out,
              AllOf(HasSubstr("Reducer 2 took 80%"), HasSubstr("This is an estimate")));
}

TEST(FirstScreen, ShowsTheWaitForAnAmWithOrWithoutHivesLog) {
  SKIP_WITHOUT_SHARED();
  const std::string run = Shared("oracle/cluster/hive3-full-queue");
  for (const std::string& input : {run, run + "/yarn-logs.txt.gz"}) {
    EXPECT_THAT(RunCli({"explain", input}).out,
                AllOf(HasSubstr("Waiting for YARN to start an AM took longest: 1 min 15 s"),
                      HasSubstr("application_1798577491996_0013 ran meanwhile")));
  }
}

TEST(FirstScreen, SaysWhatHiveExpectedOfAReducerAndWhatCame) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(RunCli({"explain", Shared("real-logs/whole/tez07-q50"), "--vertex", "Reducer 2"}).out,
              AllOf(HasSubstr("Hive planned 3 reducers"),
                    HasSubstr("expected at most 732.4 MiB, but 3.3 GiB came")));
}

}  // namespace
}  // namespace tezlens::test::first_screen_test

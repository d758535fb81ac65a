// Why a query failed, from the logs to each output.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "parsers/event/diagnostics.h"
#include "rules/failures/diagnostics.h"
#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"
#include "tests/support/hive_log.h"

namespace tezlens::test::failures_test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

const std::string kTrace =
    "java.lang.RuntimeException: Map operator initialization failed\n"
    "\tat org.apache.hadoop.hive.ql.exec.tez.MapRecordProcessor.init(MapRecordProcessor.java:1)\n"
    "Caused by: java.lang.OutOfMemoryError: Java heap space\n"
    "\tat java.util.Arrays.copyOf(Arrays.java:2)\n"
    "\tat org.apache.hadoop.hive.ql.exec.tez.HashTableLoader.load(HashTableLoader.java:3)\n"
    "\t... 4 more\n";
const std::string kVertices =
    "Vertex failed, vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_00, diagnostics=[Task "
    "failed, taskId=task_1700000000000_0007_1_00_000003, diagnostics=[TaskAttempt 0 failed, "
    "info=[Error: Error while running task ( failure ) : " +
    kTrace +
    "]], Vertex did not succeed due to OWN_TASK_FAILURE, failedTasks:1 killedTasks:0, Vertex "
    "vertex_1700000000000_0007_1_00 [Map 1] killed/failed due to:OWN_TASK_FAILURE]Vertex killed, "
    "vertexName=Reducer 2, vertexId=vertex_1700000000000_0007_1_01, diagnostics=[Vertex did not "
    "succeed due to OTHER_VERTEX_FAILURE]DAG did not succeed due to VERTEX_FAILURE.";
const std::string kFailed =
    "FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.tez.TezTask. " +
    kVertices;

Json OnlyFailure(const Json& explained) {
  EXPECT_THAT(explained["failures"].items(), SizeIs(1)) << explained["failures"].dump();
  return explained["failures"].at(0);
}

TEST(PastedFailure, HasOneCauseHoweverItIsWrappedOrCut) {
  const std::string processing = "Error while processing statement: " + kFailed;
  for (const std::string& text :
       {kVertices, kFailed, "Error: " + processing + " (state=08S01,code=2)",
        "java.sql.SQLException: " + processing + "\n\tat a.B.c(B.java:1)",
        "OperationalError: status(errorMessage='" +
            Rewritten(Rewritten(processing, "\n", R"(\\n)"), "\t", R"(\\t)") + "')",
        Rewritten(processing, R"(\s*\n\s*)", " "), Rewritten(kFailed, "\n", "\r\n"),
        kFailed.substr(0, kFailed.find("\t... 4")), kFailed.substr(kFailed.find("Caused by")),
        kFailed.substr(kFailed.find("TaskAttempt"))}) {
    SCOPED_TRACE(text);
    const Json failure = OnlyFailure(ExplainText(text + "\n"));
    EXPECT_EQ(failure["cause"].text(), "mapjoin-memory");
    EXPECT_EQ(failure["message"].text(), "OutOfMemoryError: Java heap space");
    EXPECT_EQ(failure["vertex"].text(), "Map 1");
    EXPECT_EQ(failure["dag_id"].text(), "dag_1700000000000_0007_1");
  }
}

TEST(PastedFailure, IsNotCountedAgainWhereALogQuotesIt) {
  ServerLog log;
  log.Compile(1).Execute().RunDag(1).Line(kFailed).Complete();
  log.Line("Error running hive query:\na.HiveSQLException: Error while processing statement: " +
           kFailed);
  EXPECT_EQ(OnlyFailure(ExplainText(log.text()))["query_id"].text(), ServerLog::QueryId(1));
}

TEST(PastedFailure, ATimeoutStandsAloneOrJoinsItsQuery) {
  const TempDir dir;
  const std::string console =
      dir.Write("beeline.txt", "Error: Query timed out after 0 seconds (state=,code=0)\n");
  ServerLog log;
  log.Compile(1).Execute().Line(
      "Query timed out after: 60 seconds. Cancelling the execution now: " + ServerLog::QueryId(1));
  EXPECT_EQ(OnlyFailure(Explain({console}))["cause"].text(), "timeout");
  EXPECT_EQ(OnlyFailure(Explain({console, dir.Write("hive.log", log.text())}))["query_id"].text(),
            ServerLog::QueryId(1));
}

TEST(PastedFailure, TheDriversOwnWordsStandAlone) {
  for (const auto& [text, cause] :
       {std::pair("Error: Query was cancelled (state=01000,code=0)", "killed"),
        {"java.sql.SQLException: Query was cancelled\n\tat a.B.c(B.java:1)", "killed"},
        {"Caused by: java.sql.SQLTimeoutException: Query timed out after 9 seconds", "timeout"}}) {
    EXPECT_EQ(OnlyFailure(ExplainText(std::string(text) + "\n"))["cause"].text(), cause) << text;
  }
}

TEST(PastedFailure, AFailedSubmitCountsUnlessTheNextTryRan) {
  const std::string submit =
      "Dag submit failed due to Invalid/conflicting GC options found stack trace: "
      "[a.B.c(B.java:1), a.B.d(B.java:2)] retrying...\n";
  const std::string query = "Query ID = " + ServerLog::QueryId(1) + "\n";
  const std::string failed = "FAILED: Execution Error, return code 1 from a.TezTask\n";
  const std::string console = query + submit + failed;
  for (const std::string& text : {submit, "INFO  : " + submit, submit + failed, console})
    EXPECT_EQ(OnlyFailure(ExplainText(text))["cause"].text(), "bad-settings") << text;

  const std::string ran =
      "Status: Running (Executing on YARN cluster with App id application_1700000000000_0007)\n"
      "Map 1: 0(+1)/4\n";
  EXPECT_THAT(ExplainText(submit + ran)["failures"].items(), SizeIs(0));
  EXPECT_EQ(OnlyFailure(ExplainText(query + submit + ran + failed))["cause"].text(), "unknown");
}

TEST(PastedFailure, AReturnCodeAloneSendsToHivesLog) {
  const Json failure =
      OnlyFailure(ExplainText("FAILED: Execution Error, return code 1 from a.TezTask\n"));
  EXPECT_EQ(failure["cause"].text(), "unknown");
  EXPECT_THAT(failure["remedy"].text(), HasSubstr("HiveServer2's log has the error"));
}

TEST(PastedFailure, EachRunOfAQueryKeepsItsOwnAndACutCopyChangesNothing) {
  ServerLog log;
  const std::string table =
      "VERTICES  MODE  STATUS  TOTAL  COMPLETED  RUNNING  PENDING  FAILED  KILLED\n"
      "Map 1 .... container  RUNNING  40  17  2  21  3  0";
  log.Compile(1).Execute().RunDag(1).Line(table).Line(kVertices);
  log.Line(kFailed.substr(0, kFailed.find("Caused by"))).Complete();
  log.Compile(1).Execute().RunDag(2).Complete();
  EXPECT_EQ(OnlyFailure(ExplainText(log.console()))["cause"].text(), "mapjoin-memory");
}

TEST(PastedFailure, AStatementAfterATimeoutHasItsOwn) {
  ServerLog log;
  const Json explained =
      ExplainText(log.Compile(1).Execute().RunDag(1).console() +
                  "Error: Query timed out after 0 seconds (state=,code=0)\n"
                  "Error: Error while compiling statement: FAILED: ParseException line 1:0\n");
  EXPECT_THAT(explained["failures"].items(), SizeIs(2));
}

TEST(StoredDiagnostics, KeepEachAttemptsInnermostCauseAndNoSecret) {
  std::string text = "Task failed, taskId=task_1_0001_1_00_000000, diagnostics=[";
  for (int attempt = 0; attempt < 4; ++attempt) {
    text += fmt::format("TaskAttempt {} failed, info=[Error: a.HiveException: x\n", attempt);
    for (int i = 0; i < 30; ++i) {
      text += fmt::format("Caused by: a.HiveException: {} password={}hunter2\n",
                          std::string(370 + i, 'x'), std::string(900, 'y'));
    }
    text += kTrace.substr(kTrace.find("Caused by")) +
            "\tSuppressed: a.IOException\n\tCaused by: a.IOException: No space left on device\n], ";
  }
  const std::string stored = CondensedDiagnostics(text);
  EXPECT_LE(stored.size(), kMaxDiagnostics);
  EXPECT_THAT(stored, Not(HasSubstr("hunter2")));
  EXPECT_THAT(stored, Not(HasSubstr("Arrays.copyOf")));
  ASSERT_THAT(FailedTaskIn(stored).failed, SizeIs(4));
  for (const TaskText::Attempt& attempt : FailedTaskIn(stored).failed)
    EXPECT_EQ(ReadError(attempt.text).cause->id, "mapjoin-memory");
}

TEST(Failures, AnExitCodeIsExplainedByTheContainersOwnLog) {
  const std::string container = "container_1700000000000_0007_01_000002";
  const std::string prefix =
      "2026-01-05 12:00:00,000 [INFO] [Dispatcher thread {Central}] |a.B|: "
      "[HISTORY][DAG:dag_1700000000000_0007_1][Event:";
  const std::string attempt =
      "vertexName=Map 1, taskAttemptId=attempt_1700000000000_0007_1_00_000000_0, startTime=5";
  const std::string exit = "Container " + container +
                           " finished with diagnostics set to [Container failed, exitCode=255. ]";
  const std::string am = fmt::format(
      "{0}TASK_ATTEMPT_STARTED]: {1}, containerId={2}, nodeId=n1:8041\n"
      "{0}TASK_ATTEMPT_FINISHED]: {1}, finishTime=8, status=FAILED, diagnostics={3}, counters=\n"
      "{0}DAG_FINISHED]: dagId=dag_1700000000000_0007_1, startTime=4, finishTime=9, status=FAILED, "
      "diagnostics=Vertex failed, vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_00, "
      "diagnostics=[Task failed, taskId=task_1700000000000_0007_1_00_000000, "
      "diagnostics=[TaskAttempt 0 failed, info=[{3}]]], counters=\n",
      prefix, attempt, container, exit);
  const std::string halting = "Halting due to Out Of Memory Error...\n";
  EXPECT_EQ(OnlyFailure(ExplainText(am))["cause"].text(), "unknown");
  const std::string stderr_tail =
      "exitCode=255.\nLast 4096 bytes of stderr :\n2026-01-05 12:00:00 Starting to run new task "
      "attempt: a\n" +
      halting;
  for (const std::string& text : {Rewritten(am, "exitCode=255", stderr_tail),
                                  Rewritten(kFailed, "(?s)Error: Error.*more", stderr_tail)})
    EXPECT_EQ(OnlyFailure(ExplainText(text))["cause"].text(), "heap") << text;
  const auto framed = [&](const std::string& id) {
    return am + "Container: " + id + " on n1_8041\nLogType:stderr\n" + halting;
  };
  EXPECT_EQ(
      OnlyFailure(ExplainText(framed("container_1700000000000_0007_01_000003")))["cause"].text(),
      "unknown");
  const Json failure = OnlyFailure(ExplainText(framed(container)));
  EXPECT_EQ(failure["cause"].text(), "heap");
  EXPECT_EQ(failure["line"].integer(), 6);
  EXPECT_EQ(failure["log_command"].text(),
            "yarn logs -applicationId application_1700000000000_0007 -containerId " + container);

  const TempDir dir;
  for (const std::string& file :
       {dir.Write("syslog", am), dir.Write(container + "/stderr", halting)})
    ASSERT_EQ(RunCli({"ingest", "--db", dir.path("db"), file}).status, 0);
  EXPECT_EQ(Rows(dir.path("db"), "SELECT cause, hosts, attempts FROM failures"), "heap,n1,1\n");
}

class FailedQueries : public testing::Test {
 protected:
  void SetUp() override {
    ServerLog log;
    log.Compile(1).Execute().RunDag(1).Line(kFailed).Complete();
    log.Compile(2).Execute().RunDag(2).RunDag(3).Line(
        "FAILED: Execution Error, return code 1 from a.MoveTask. Permission denied: user=payroll");
    log.Complete().Compile(3).Execute().Line("FAILED: Operation cancelled").Complete();
    log.Compile(4).Execute().RunDag(4).Complete();
    log.Compile(5, "select 1 from other").Execute().RunDag(5);
    log.Line(Rewritten(kFailed, "_0007_1_", "_0007_5_")).Complete();
    ASSERT_EQ(RunCli({"ingest", "--db", db_}, log.text()).status, 0);
  }

  CliResult Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--db", db_});
    return RunCli(arguments);
  }

  std::string Listed(std::vector<std::string> filters) {
    filters.insert(filters.begin(), {"list", "--format", "json"});
    std::string numbers;
    for (const Json& query : Json::Parse(Run(filters).out)["queries"].items())
      numbers += query["query_id"].text().at(27);
    return numbers;
  }

  TempDir dir_;
  std::string db_ = dir_.path("runs.db");
};

TEST_F(FailedQueries, HaveOneRowEachInTheViewAndInJsonAlsoWhenShared) {
  EXPECT_EQ(
      Rows(db_, "SELECT substr(dag_id, -1), state, cause FROM failures ORDER BY query_id"),
      "1,FAILED,mapjoin-memory\n3,FAILED,permission\n,KILLED,killed\n5,FAILED,mapjoin-memory\n");
  for (const char* flag : {"--format=json", "--share"}) {
    std::vector<std::string> arguments = {"explain", flag};
    if (arguments.back() == "--share") arguments.emplace_back("--format=json");
    std::vector<std::string> causes;
    for (const Json& failure : Json::Parse(Run(arguments).out)["failures"].items())
      causes.push_back(failure["cause"].text());
    EXPECT_THAT(causes, testing::UnorderedElementsAre("mapjoin-memory", "permission", "killed",
                                                      "mapjoin-memory"));
  }
  EXPECT_THAT(Run({"explain"}).out, HasSubstr("user=payroll"));
  EXPECT_THAT(Run({"explain", "--share"}).out, Not(HasSubstr("payroll")));
}

TEST_F(FailedQueries, AreGroupedByCauseWhateverTheirText) {
  std::map<std::string, std::set<std::string>> groups;
  const Json audit = Json::Parse(Run({"audit", "--rule", "query-failed", "--format", "json"}).out);
  for (const Json& finding : audit["findings"].items())
    groups[finding["kind"].text()].insert(finding["fingerprint"].text());
  EXPECT_THAT(audit["findings"].items(), SizeIs(3));
  EXPECT_THAT(groups, testing::ElementsAre(testing::Pair("mapjoin-memory", SizeIs(1)),
                                           testing::Pair("permission", SizeIs(1))));
}

TEST_F(FailedQueries, AreListedByStateCauseAndTime) {
  EXPECT_EQ(Listed({"--state", "failed"}), "521");
  EXPECT_EQ(Listed({"--state", "KILLED"}), "3");
  EXPECT_EQ(Listed({"--cause", "mapjoin-memory"}), "51");
  EXPECT_EQ(Listed({"--since", "2026-01-05T12:00:02", "--state", "failed"}), "52");
  EXPECT_EQ(Listed({"--until", "2026-01-05T12:00:02"}), "1");
  EXPECT_THAT(
      Run({"list", "--cause", "permission"}).out,
      testing::AllOf(HasSubstr("_0007_3"), HasSubstr("permission"), Not(HasSubstr("_0007_1"))));
  EXPECT_EQ(Run({"list", "--user", "nobody"}).status, 4);
  EXPECT_EQ(Run({"list", "--queue", "none"}).status, 4);
  EXPECT_EQ(Run({"list", "--state", "fine"}).status, 2);
  EXPECT_EQ(Run({"list", "--cause", "luck"}).status, 2);
}

TEST(Failures, EachPublicReportGetsItsCause) {
  SKIP_WITHOUT_SHARED();
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(Shared("cases/failures"))) {
    if (!entry.is_directory()) continue;
    SCOPED_TRACE(entry.path());
    ++cases;
    const Json expected = Json::Parse(ReadFile(entry.path() / "expected.json"));
    const Json failure = OnlyFailure(Explain({entry.path() / "input.log"}));
    EXPECT_EQ(failure["cause"].text(), expected["cause"].text());
    EXPECT_EQ(failure["vertex"].dump(), expected["vertex"].dump());
    EXPECT_THAT(failure["message"].text(), HasSubstr(expected["mentions"].text()));
  }
  EXPECT_GE(cases, 18);
}

TEST(Failures, ThreeTimeoutsOutweighTheLastOfSixteenAttempts) {
  SKIP_WITHOUT_SHARED();
  const Json failure = OnlyFailure(Explain({Shared("real-logs/hive-19169-three-logs/input.log")}));
  EXPECT_EQ(failure["cause"].text(), "timeout");
  EXPECT_EQ(failure["attempts"].integer(), 16);
  EXPECT_EQ(failure["failed_attempts"].integer(), 4);
  EXPECT_THAT(failure["log_command"].text(), Not(HasSubstr("-containerId")));
}

}  // namespace
}  // namespace tezlens::test::failures_test

// How a query ended: the same in every output, and a finding if it failed.

#include <gmock/gmock.h>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"
#include "tests/support/hive_log.h"

namespace tezlens::test::outcome_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr const char* kMoveFailed =
    "FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.MoveTask. "
    "Permission denied: user=etl";
constexpr const char* kNoLocks =
    "FAILED: Error in acquiring locks: Lock acquisition for LockRequest(component:[]) timed out "
    "after 5503ms.";

class QueryOutcome : public testing::Test {
 protected:
  /// Replaces the database.
  void Read(const std::string& text) {
    db_ = dir_.path(std::to_string(++databases_) + ".db");
    ASSERT_EQ(RunCli({"ingest", "--db", db_}, text).status, 0);
  }

  CliResult Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--db", db_});
    return RunCli(arguments);
  }

  Json RunJson(const std::string& command) {
    return Json::Parse(Run({command, "--format", "json"}).out);
  }

  std::string Select(const std::string& query) { return Rows(db_, query); }

  Json ReportData() {
    const std::string html = Run({"report", "-o", "-"}).out;
    const std::string opening = "id=\"fleet\">";
    const size_t start = html.find(opening) + opening.size();
    return Json::Parse(html.substr(start, html.find("</script>", start) - start));
  }

  std::vector<std::string> Messages(std::string_view rule = "query-failed") {
    std::vector<std::string> messages;
    for (const Json& finding : RunJson("audit")["findings"].items()) {
      if (finding["rule"].text() == rule) messages.push_back(finding["message"].text());
    }
    return messages;
  }

  /// For a database of one query with one DAG.
  void ExpectEverywhere(const std::string& state, const std::string& label) {
    EXPECT_EQ(Select("SELECT state FROM queries"), state + "\n");
    EXPECT_EQ(Select("SELECT query_state FROM dags"), state + "\n");
    EXPECT_THAT(Run({"list"}).out, HasSubstr("  " + label + "  "));
    EXPECT_THAT(Run({"explain"}).out, HasSubstr("   " + label + "   "));
    EXPECT_EQ(RunJson("list")["queries"].at(0)["state"].text(), state);
    EXPECT_EQ(RunJson("list")["dags"].at(0)["query_state"].text(), state);
    EXPECT_EQ(RunJson("explain")["dags"].at(0)["query_state"].text(), state);
    EXPECT_EQ(ReportData()["dags"].at(0)["state"].text(), state);
    EXPECT_EQ(Run({"audit", "--fail-on", "error"}).status, state == "FAILED" ? 1 : 0);
  }

  TempDir dir_;
  std::string db_;
  int databases_ = 0;
  ServerLog log_;
};

TEST_F(QueryOutcome, AFailureAfterTheDagShowsEverywhere) {
  log_.Compile(1).Execute().RunDag(1).Line(kMoveFailed).Complete();
  for (const std::string& text : {log_.text(), log_.console(), log_.text() + log_.console()}) {
    Read(text);
    ExpectEverywhere("FAILED", "FAILED (DAG succeeded)");
    EXPECT_THAT(Run({"explain"}).out, HasSubstr("MoveTask"));
    EXPECT_THAT(Messages(), ElementsAre(HasSubstr("after its DAG had succeeded")));
  }
}

TEST_F(QueryOutcome, AFailedCommitFailsTheQueryThatHadJustCompleted) {
  log_.Compile(1).Execute().RunDag(1).Complete();
  log_.Line(
      "FAILED: Hive Internal Error: org.apache.hadoop.hive.ql.lockmgr.LockException(Aborting "
      "[txnid:8,8] due to a write conflict on shop/accounts)");
  for (const std::string& text : {log_.text(), log_.console()}) {
    Read(text);
    ExpectEverywhere("FAILED", "FAILED (DAG succeeded)");
  }
}

TEST_F(QueryOutcome, AFailedFetchFailsItsQuery) {
  log_.Compile(1).Execute().Complete();
  const std::string console =
      log_.console() + "Error: java.io.IOException: Not a file: /sales/x (state=,code=0)\n";
  for (const std::string& text : {console, log_.text() + console}) {
    Read(text);
    EXPECT_EQ(Select("SELECT state, error FROM queries"),
              "FAILED,IOException: Not a file: /sales/x\n");
  }
}

TEST_F(QueryOutcome, AFailedFetchInTheServersLogIsOfItsConnectionsQuery) {
  const std::string error =
      "\norg.apache.hive.service.cli.HiveSQLException: java.io.IOException: gone";
  for (const char* words : {"Error fetching results: ", "Failed fetch results [request: R()]"}) {
    ServerLog log;
    log.Compile(1).Execute().Complete().Compile(2).Execute().Complete();
    Read(log.Line(words + error, ServerLog::kHandler).text());
    EXPECT_EQ(Select("SELECT state, error FROM queries ORDER BY query_id"),
              "SUCCEEDED,\nFAILED,IOException: gone\n");
  }
}

TEST_F(QueryOutcome, AFailedFetchOnPooledConnectionsIsNoKnownQuerys) {
  for (const int number : {1, 2}) {
    const std::string id = ServerLog::QueryId(number);
    const std::string thread = "session HiveServer2-Handler-Pool: Thread-" + std::to_string(number);
    log_.Line("Compiling command(queryId=" + id + "): select 1", thread)
        .Line("Completed compiling command(queryId=" + id + ")", thread)
        .Line("Completed executing command(queryId=" + id + ")");
  }
  log_.Line("Error fetching results: \na.HiveSQLException: java.io.IOException: gone",
            "HiveServer2-Handler-Pool: Thread-1");
  Read(log_.text());
  EXPECT_EQ(Select("SELECT state FROM queries ORDER BY query_id"),
            "FAILED\nSUCCEEDED\nSUCCEEDED\n");
}

TEST_F(QueryOutcome, ALaterFailureOnTheSameThreadIsAnotherQuerys) {
  Read(log_.Compile(1).Execute().Complete().Line(kNoLocks).text());
  EXPECT_EQ(Select("SELECT state FROM queries ORDER BY query_id"), "FAILED\nSUCCEEDED\n");
}

TEST_F(QueryOutcome, ADagThatCouldNotBeSubmittedGivesTheReason) {
  Read(
      "ERROR : Failed to execute tez graph.\n"
      "org.apache.tez.dag.api.SessionNotRunning: TezSession has already shutdown.\n");
  EXPECT_THAT(Messages(), ElementsAre(HasSubstr("TezSession has already shutdown")));
}

TEST_F(QueryOutcome, ASuccessShowsEverywhereWithoutTheAmsLog) {
  Read(log_.Compile(1).Execute().RunDag(1).Complete().text());
  ExpectEverywhere("SUCCEEDED", "SUCCEEDED");
  EXPECT_EQ(Select("SELECT state FROM dags"), "SUCCEEDED\n");
  EXPECT_EQ(Select("SELECT duration_ms FROM queries"), "9500\n");
}

TEST_F(QueryOutcome, AFailedDagShowsEverywhere) {
  Read(log_.Compile(1).Execute().RunDag(1).FailDag(1).Complete().text());
  ExpectEverywhere("FAILED", "FAILED");
  EXPECT_THAT(Messages(), ElementsAre("Reducer 2 failed: EOFException: cut short"));
}

TEST_F(QueryOutcome, ALogThatEndsInTheMiddleOfAQueryGivesNoState) {
  log_.Compile(1).Execute().RunDag(1).Line("Status: DAG finished successfully in 3.00 seconds");
  Read(log_.text());
  EXPECT_EQ(Select("SELECT state, query_state IS NULL FROM dags"), "SUCCEEDED,1\n");
  EXPECT_THAT(Run({"list"}).out, HasSubstr("unknown (DAG succeeded)"));
}

TEST_F(QueryOutcome, DiffNamesARunThatFailed) {
  log_.Compile(1).Execute().RunDag(1).Complete();
  Read(log_.Compile(2).Execute().RunDag(2).Line(kMoveFailed).Complete().text());
  EXPECT_THAT(Run({"diff", "dag_1700000000000_0007_1", "dag_1700000000000_0007_2"}).out,
              HasSubstr("The second run: FAILED (DAG succeeded)"));
}

TEST_F(QueryOutcome, OfTwoDagsOnlyTheOneThatFailedIsAFinding) {
  Read(log_.Compile(1).Execute().RunDag(1).RunDag(2).FailDag(2).Complete().text());
  EXPECT_EQ(Select("SELECT state, query_state FROM dags ORDER BY dag_id"),
            "SUCCEEDED,FAILED\nFAILED,FAILED\n");
  EXPECT_THAT(Messages(), ElementsAre(HasSubstr("Reducer 2 failed")));
}

TEST_F(QueryOutcome, AQueryThatHiveRanAgainSucceeded) {
  log_.Compile(1).Execute().RunDag(1).FailDag(1).Complete().Execute().RunDag(2).Complete();
  for (const std::string& text : {log_.text(), log_.console()}) {
    Read(text);
    EXPECT_EQ(Select("SELECT state, error IS NULL FROM queries"), "SUCCEEDED,1\n");
    EXPECT_EQ(Select("SELECT state FROM dags ORDER BY dag_id"), "FAILED\nSUCCEEDED\n");
  }
}

TEST_F(QueryOutcome, Hive3sConsoleNamesOnlyTheDagThatFailedBeforeARerun) {
  const std::string running =
      "Status: Running (Executing on YARN cluster with App id application_1700000000000_0007)";
  log_.Compile(1).Execute().Line(running).FailDag(1).Complete();
  Read(log_.Compile(1).Execute().Line(running).Complete().console());
  EXPECT_EQ(Select("SELECT state, query_state FROM dags ORDER BY state"),
            "FAILED,SUCCEEDED\nSUCCEEDED,SUCCEEDED\n");
}

TEST_F(QueryOutcome, BeelineShowsATimeout) {
  Read(log_.Compile(1).Execute().RunDag(1).console() +
       "Error: Query timed out after 0 seconds (state=,code=0)\n");
  EXPECT_EQ(Select("SELECT state FROM queries"), "KILLED\n");
}

TEST_F(QueryOutcome, AQueryThatGotNoLocksFailed) {
  for (const std::string request : {"Setting lock request transaction to txnid:5 for queryId=",
                                    "Requesting lock for queryId=", "Requesting: queryId="}) {
    Read(ServerLog()
             .Compile(1)
             .Compile(2)
             .Line(request + ServerLog::QueryId(1))
             .Line(kNoLocks)
             .text());
    EXPECT_EQ(Select("SELECT state FROM queries ORDER BY query_id"), "FAILED\n\n") << request;
    EXPECT_THAT(Run({"explain"}).out, HasSubstr("Error in acquiring locks"));
    EXPECT_EQ(Run({"audit", "--fail-on", "error"}).status, 1);
  }
}

TEST_F(QueryOutcome, AFailureWithNoIdGoesToAWaitingQueryOnlyIfThereIsJustOne) {
  Read(log_.Compile(1).Line(kNoLocks).text());
  EXPECT_EQ(Select("SELECT query_id, state FROM queries"), ServerLog::QueryId(1) + ",FAILED\n");

  Read(ServerLog().Compile(1).Compile(2).Line(kNoLocks).text());
  EXPECT_EQ(Select("SELECT substr(query_id, 1, 4) FROM queries WHERE state = 'FAILED'"), "anon\n");
  EXPECT_THAT(Messages(), ElementsAre(HasSubstr("Error in acquiring locks")));
}

TEST_F(QueryOutcome, TheServersStderrRepeatsAFailureAndAddsNone) {
  log_.Compile(1).Line(std::string(kNoLocks) + "\nCaused by: java.sql.SQLException: deadlock");
  Read(std::string(kNoLocks) + "\n" + log_.text());
  EXPECT_THAT(Messages(), ElementsAre(HasSubstr("deadlock")));
}

TEST_F(QueryOutcome, ACancelledQueryIsKilled) {
  Read(log_.Compile(1).Line("FAILED: Precompiled query has been cancelled or closed.").text());
  EXPECT_EQ(Select("SELECT state FROM queries"), "KILLED\n");
  EXPECT_THAT(Messages("query-killed"), SizeIs(1));
  EXPECT_THAT(Messages(), IsEmpty());
}

TEST_F(QueryOutcome, TheUserIsTheOneWhoSentTheQueryAndNotTheServersAccount) {
  log_.Compile(1).Line("Requesting: queryId=" + ServerLog::QueryId(1) +
                       " LockRequest(component:[], txnid:5, user:hive, hostname:h)");
  log_.Execute().Line("The current user: hive, session user: hive");
  Read(log_.RunDag(1, "_User:alice").Complete().text());
  EXPECT_EQ(Select("SELECT user FROM queries UNION ALL SELECT user FROM dags"), "alice\nalice\n");
}

TEST_F(QueryOutcome, OnRealHive4ADagHasItsQuerysUser) {
  db_ = dir_.path("runs.db");
  ASSERT_EQ(Run({"ingest", Sample("hive4/two-sessions/hiveserver2.log.gz"),
                 Sample("hive4/two-sessions/yarn-logs")})
                .status,
            0);
  for (const std::string view : {"queries", "dags"}) {
    EXPECT_EQ(Select("SELECT user, count(*) FROM " + view + " GROUP BY user"),
              "etl,2\nreports,2\n");
  }
}

TEST_F(QueryOutcome, TheQueryThatOpensATezSessionHasItsUser) {
  log_.Compile(1).Execute().Line("User of session id 2e67-e05c is etl");
  Read(log_.RunDag(1).Complete().text());
  EXPECT_EQ(Select("SELECT user FROM queries UNION ALL SELECT user FROM dags"), "etl\netl\n");
}

TEST_F(QueryOutcome, ProgressIsReadWhateverTheNumbersOfTheVertices) {
  log_.Compile(1).Execute().Line("Map 21: 7/7\tReducer 22: 2/2\t").Complete();
  for (const std::string& text : {log_.text(), log_.console()}) {
    Read(text);
    EXPECT_EQ(Select("SELECT vertex, tasks FROM vertices"), "Map 21,7\nReducer 22,2\n");
  }
}

TEST_F(QueryOutcome, EachFailedQueryOfTheSampleIsAFinding) {
  const CliResult result =
      RunCli({"audit", Sample("failures"), "--rule", "query-failed", "--fail-on", "error"});
  EXPECT_EQ(result.status, 1);
  for (const char* cause : {"no_such_table", "EOFException", "Invalid max/min"})
    EXPECT_THAT(result.out, HasSubstr(cause));
  EXPECT_THAT(result.err, HasSubstr("3 findings"));
}

TEST_F(QueryOutcome, ABaselineHidesAFailureButNotTheNextOfTheSameQuery) {
  Read(log_.Compile(1).Execute().RunDag(1).FailDag(1).Complete().text());
  const std::string first = dir_.Write("first.json", Run({"audit", "--format", "json"}).out);
  const std::string next =
      dir_.Write("next.json", Run({"audit", "--baseline", first, "--format", "json"}).out);
  const auto status = [&](const std::string& baseline) {
    return Run({"audit", "--baseline", baseline, "--fail-on", "error"}).status;
  };
  EXPECT_EQ(status(first), 0);
  EXPECT_EQ(status(next), 0);
  Read(log_.Compile(2).Execute().RunDag(2).FailDag(2).Complete().text());
  EXPECT_EQ(status(first), 1);
  EXPECT_EQ(status(next), 1);
}

TEST_F(QueryOutcome, AFailureWithNoTimeIsSelectedUntilItsLogIsOld) {
  Read("FAILED: SemanticException [Error 10001]: Line 1:14 Table not found 'gone'\n");
  EXPECT_EQ(Run({"audit", "--since", "24h", "--fail-on", "error"}).status, 1);
  EXPECT_EQ(Run({"audit", "--since", "2200-01-01", "--fail-on", "error"}).status, 4);
}

TEST_F(QueryOutcome, AnEmptySelectionExitsWith4) {
  Read(log_.Compile(1).Execute().RunDag(1).Complete().text());
  for (const auto& [flag, value] : {std::pair("--id", "dag_1_0001_1"),
                                    {"--since", "2026-02-01"},
                                    {"--until", "2026-01-01"},
                                    {"--user", "nobody"},
                                    {"--queue", "none"}}) {
    for (const char* format : {"text", "json", "csv", "prometheus"}) {
      const CliResult result =
          Run({"audit", flag, value, "--format", format, "--fail-on", "error"});
      EXPECT_EQ(result.status, 4) << flag << " " << format;
      EXPECT_THAT(result.out, Not(HasSubstr("No findings")));
    }
  }
  EXPECT_EQ(Run({"list", "--id", "dag_1_0001_1"}).status, 4);
}

TEST_F(QueryOutcome, EachPastedFailureIsAFinding) {
  SKIP_WITHOUT_SHARED();
  std::vector<std::filesystem::path> folders = {Shared("cases/failed-after-dag")};
  for (const auto& entry : std::filesystem::directory_iterator(Shared("cases/failures"))) {
    if (entry.is_directory()) folders.push_back(entry.path());
  }
  for (const std::filesystem::path& folder : folders) {
    const CliResult result = RunCli({"audit", folder / "input.log", "--rule",
                                     "query-failed,query-killed", "--fail-on", "warning"});
    EXPECT_EQ(result.status, 1) << folder << result.err;
  }
}

TEST_F(QueryOutcome, TheHiveClisConsoleGivesAStateAndATime) {
  Read("Query ID = " + ServerLog::QueryId(1) +
       "\nStatus: Running (Executing on YARN cluster with App id application_1700000000000_0007)\n"
       "Map 1: 7/7\tReducer 2: 2/2\t\nOK\nTime taken: 42.5 seconds, Fetched: 1 row(s)\n");
  ExpectEverywhere("SUCCEEDED", "SUCCEEDED");
  EXPECT_THAT(Run({"list"}).out, testing::ContainsRegex("4[23][.5]* s"));
}

}  // namespace
}  // namespace tezlens::test::outcome_test

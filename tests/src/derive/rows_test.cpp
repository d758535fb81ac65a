// Rows from made-up lines, with no database.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "src/derive/dag.h"
#include "tests/support/derived.h"
#include "tests/support/hive_log.h"

namespace tezlens::test::rows_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Derived : public testing::Test {
 protected:
  /// `@` stands for the numbers of the application's id.
  void Line(std::string text) {
    for (size_t at = 0; (at = text.find('@')) != kNpos;) text.replace(at, 1, "1700000000000_0007");
    log_ += fmt::format("2024-01-02 03:04:{:02},000 [INFO] [main] |a.B|: {}\n", seconds_++, text);
  }
  void History(std::string_view type, std::string_view values) {
    Line(fmt::format("[HISTORY][DAG:N/A][Event:{}]: {}", type, values));
  }
  void Start(int attempt, int time, std::string_view container, std::string_view host) {
    History("TASK_ATTEMPT_STARTED",
            fmt::format("vertexName=Map 1, taskAttemptId=attempt_@_1_00_000004_{}, startTime={}, "
                        "containerId=container_{}, nodeId={}:8041",
                        attempt, time, container, host));
  }
  void Finish(int attempt, int from, int to, std::string_view rest) {
    History("TASK_ATTEMPT_FINISHED",
            fmt::format("vertexName=Map 1, taskAttemptId=attempt_@_1_00_000004_{}, startTime={}, "
                        "finishTime={}, status={}",
                        attempt, from, to, rest));
  }
  std::vector<std::string> Rows(std::string_view table,
                                const std::vector<std::string_view>& columns) {
    Observe(std::exchange(log_, ""), "am.log", batch_);
    return DerivedRows(batch_, table, columns);
  }

  std::string log_;
  int seconds_ = 0;
  Batch batch_;
};

TEST_F(Derived, ARetriedTaskHasBothAttemptsAndTheWinnersHostAndCounters) {
  History("TASK_STARTED", "vertexName=Map 1, taskId=task_@_1_00_000004, scheduledTime=90");
  Start(0, 100, "@_01_000002", "n1");
  Finish(0, 100, 150,
         "FAILED, errorEnum=APPLICATION_ERROR, diagnostics=boom\n\tat a.B\n, "
         "nodeHttpAddress=n1:8042, counters=Counters: 1, G, A=1");
  Start(1, 200, "@_01_000003", "n2");
  Finish(1, 200, 300, "SUCCEEDED, diagnostics=");
  History("TASK_FINISHED",
          "vertexName=Map 1, taskId=task_@_1_00_000004, startTime=100, finishTime=301, "
          "status=SUCCEEDED, "
          "successfulAttemptID=attempt_@_1_00_000004_1, diagnostics=, counters=Counters: 2, G, "
          "RACK_LOCAL_TASKS=1, NEVER_HEARD_OF=7");
  EXPECT_THAT(
      Rows("attempt_rows", {"number", "state", "host", "scheduled_at", "duration_ms", "locality",
                            "termination_cause", "diagnostics", "counter_values"}),
      ElementsAre("0,FAILED,n1,90,50,,APPLICATION_ERROR,boom,[1]",
                  "1,SUCCEEDED,n2,,100,RACK_LOCAL,,,[1,7]"));
  EXPECT_THAT(Rows("task_rows", {"host", "attempts", "duration_ms", "wait_ms"}),
              ElementsAre("n2,2,201,10"));
}

TEST_F(Derived, AnAttemptWhoseOutputIsLostHasFailed) {
  Start(0, 100, "@_01_000002", "n1");
  Finish(0, 100, 150, "SUCCEEDED, diagnostics=");
  Finish(0, 100, 150, "FAILED, errorEnum=OUTPUT_LOST, diagnostics=fetch failures");
  EXPECT_THAT(Rows("attempt_rows", {"state", "termination_cause", "duration_ms"}),
              ElementsAre("FAILED,OUTPUT_LOST,50"));
}

TEST_F(Derived, AnAttemptThatNeverStartedOrNeverEndedHasNoDuration) {
  Finish(0, 0, 150, "KILLED, diagnostics=gone, containerId=container_@_01_000002, nodeId=n1:8041");
  Start(1, 200, "@_01_000003", "n2");
  EXPECT_THAT(Rows("attempt_rows", {"state", "host", "started_at", "duration_ms"}),
              ElementsAre("KILLED,n1,,", ",n2,200,"));
}

TEST_F(Derived, ARestartedAmsAttemptOfTheSameIdIsAnother) {
  Start(0, 100, "@_01_000002", "n1");
  Finish(0, 100, 150, "SUCCEEDED, diagnostics=");
  Start(0, 900, "@_02_000002", "n2");
  EXPECT_THAT(Rows("attempt_rows", {"number", "am_attempt", "host", "state"}),
              ElementsAre("0,1,n1,SUCCEEDED", "0,2,n2,"));
  EXPECT_THAT(Rows("container_rows", {"host", "attempts"}), ElementsAre("n1,1", "n2,1"));
}

TEST_F(Derived, ATaskWhoseFirstAttemptIsNotLoggedHasNoCountOfAttempts) {
  Start(2, 100, "@_01_000002", "n1");
  EXPECT_THAT(Rows("task_rows", {"attempts", "host"}), ElementsAre(","));
}

TEST_F(Derived, AContainerCountsEachAttemptOnceAndLlapHasNone) {
  Line(
      "Assigning container container_@_01_000002 to task attempt_@_1_00_000004_0 host=n1 "
      "priority=2 capability=<memory:5120, vCores:1> match=n1");
  History("CONTAINER_LAUNCHED", "containerId=container_@_01_000002, launchTime=50");
  for (const int attempt : {0, 1, 1}) Start(attempt, 100 + attempt, "@_01_000002", "n1");
  Start(2, 300, "222212222_0007_01_000009", "daemon");
  History("CONTAINER_STOPPED",
          "containerId=container_@_01_000002, stoppedTime=450, exitStatus=-104");
  EXPECT_THAT(
      Rows("container_rows", {"host", "memory_mb", "duration_ms", "attempts", "exit_status"}),
      ElementsAre("n1,5120,400,2,-104"));
}

TEST_F(Derived, AnEdgeHasItsMovementOnlyWithTheGraph) {
  History("VERTEX_INITIALIZED", "vertexName=Map 1, vertexId=vertex_@_1_00, numTasks=1");
  Line(
      "Source vertex started: vertex_@_1_00 for vertex: vertex_@_1_01 [Reducer 2] "
      "numStartedSources: 1");
  EXPECT_THAT(Rows("edge_rows", {"source", "target", "movement"}), ElementsAre("Map 1,Reducer 2,"));
  constexpr std::string_view kGraph =
      R"("q.Map_1" -> "q.Reducer_2" [ label = "[input=A,\n dataMovement=BROADCAST,\n]" ];)"
      "\n";
  Observe(kGraph, "pasted.txt", batch_);
  EXPECT_THAT(Rows("edge_rows", {"movement"}), ElementsAre(""));
  Observe(kGraph, "dag_1700000000000_0007_1.dot", batch_);
  EXPECT_THAT(Rows("edge_rows", {"movement"}), ElementsAre("BROADCAST"));
}

TEST_F(Derived, TheSchedulersSettingsAreTheSessionsAndMakeNoDagByThemselves) {
  Line("scheduler initialized with maxRMHeartbeatInterval:250 reuseEnabled:false");
  EXPECT_THAT(Rows("dag_rows", {"dag_id"}), IsEmpty());
  Line("Created DAGAppMaster for application appattempt_@_000001");
  Line("scheduler initialized with maxRMHeartbeatInterval:250 reuseEnabled:false");
  History("DAG_STARTED", "dagID=dag_@_1, startTime=6");
  EXPECT_THAT(Rows("configuration_rows", {"scope"}), ElementsAre("session"));
  BatchScopes scopes(batch_);
  const Dag dag = DeriveDag(scopes, "dag_1700000000000_0007_1");
  EXPECT_EQ(dag.session_settings["tez.am.container.reuse.enabled"].value_or(""), "false");
  EXPECT_FALSE(dag.session_settings.whole);
  EXPECT_FALSE(dag.query_settings["tez.am.container.reuse.enabled"]);
}

TEST_F(Derived, APhaseLastsUntilTheNextLineThatEndsIt) {
  ServerLog log;
  log.Compile(1)
      .Line("Requesting lock for queryId=" + ServerLog::QueryId(1))
      .Line("waiting")
      .Execute();
  log.Line("Starting task [Stage-1:MAPRED] in serial mode")
      .Line("opening")
      .Line("opening")
      .RunDag(1);
  log.Line("Starting task [Stage-0:MOVE] in serial mode")
      .Line("Starting task [Stage-3:STATS] in parallel");
  log_ = log.Complete().text();
  EXPECT_THAT(
      Rows("phase_rows", {"phase", "duration_ms"}),
      ElementsAre("compile,1000", "locks,2000", "session,3000", "submit,1000", "move,1000"));
}

TEST_F(Derived, APhaseWhoseEndIsNotLoggedIsLeftOut) {
  log_ =
      ServerLog().Compile(1).Execute().Line("Starting task [Stage-1:MAPRED] in serial mode").text();
  EXPECT_THAT(Rows("phase_rows", {"phase"}), ElementsAre("compile"));
}

TEST_F(Derived, AConsolesSummaryGivesDurationsWithNoStart) {
  log_ = ServerLog()
             .Compile(1)
             .Execute()
             .Line("Compile Query       0.22s")
             .Line("Prepare Plan      77.10s")
             .console();
  EXPECT_THAT(Rows("phase_rows", {"phase", "started_at", "duration_ms"}),
              ElementsAre("compile,,220", "prepare,,77100"));
}

}  // namespace
}  // namespace tezlens::test::rows_test

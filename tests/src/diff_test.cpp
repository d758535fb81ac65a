// `diff` on time and settings, the usual run, and what `audit` makes of many runs.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/hive_log.h"
#include "tests/support/json.h"

namespace tezlens::test::diff_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string DagId(int day) { return fmt::format("dag_1700000000000_{:04}_1", day); }

/// The AM's log of a query that runs at noon on a day of January 2026, as one task.
struct DailyRun {
  int day = 1;
  int64_t run_seconds = 60;
  int64_t wait_seconds = 1;
  std::string queue = "etl";
  bool reuse = true;

  std::string Log() const {
    const std::string id = fmt::format("1700000000000_{:04}", day);
    const int64_t start = 1'767'182'400'000 + day * 86'400'000LL;
    const int64_t allocated = start + wait_seconds * 1000;
    const int64_t started = allocated + 2000;
    const int64_t end = started + run_seconds * 1000;
    std::string log;
    const auto line = [&](const std::string& text) {
      log += fmt::format("2026-01-{:02} 12:00:01,000 [INFO] [main] |a.B|: {}\n", day, text);
    };
    const auto event = [&](std::string_view name, const std::string& text) {
      line(fmt::format("[HISTORY][DAG:{}][Event:{}]: {}", DagId(day), name, text));
    };
    const std::string attempt = fmt::format("attempt_{}_1_00_000000_0", id);
    const std::string container = fmt::format("container_{}_01_000002", id);
    line(fmt::format("Created DAGAppMaster for application appattempt_{}_000001", id));
    line(fmt::format("scheduler initialized with maxRMHeartbeatInterval:250 reuseEnabled:{}",
                     reuse));
    line(
        fmt::format("Running DAG: select {} from sales (Stage-1), callerContext={{ context=HIVE, "
                    "callerType=HIVE_QUERY_ID, callerId=hive_202601{:02}120000_0f }}",
                    day, day));
    event("DAG_SUBMITTED",
          fmt::format("dagID={}, submitTime={}, queueName={}", DagId(day), start, queue));
    line(
        fmt::format("Assigning container {} to task {} host=n1 priority=2 "
                    "capability=<memory:2048, vCores:1> match=n1 lastTask=null",
                    container, attempt));
    event("CONTAINER_LAUNCHED", fmt::format("containerId={}, launchTime={}", container, allocated));
    event("TASK_ATTEMPT_STARTED",
          fmt::format("vertexName=Map 1, taskAttemptId={}, startTime={}, containerId={}, "
                      "nodeId=n1:8041",
                      attempt, started, container));
    event("TASK_ATTEMPT_FINISHED",
          fmt::format("vertexName=Map 1, taskAttemptId={}, creationTime={}, allocationTime={}, "
                      "startTime={}, finishTime={}, timeTaken={}, status=SUCCEEDED",
                      attempt, start, allocated, started, end, end - started));
    event("VERTEX_INITIALIZED",
          fmt::format("vertexName=Map 1, vertexId=vertex_{0}_1_00, initRequestedTime={1}, "
                      "initedTime={1}, numTasks=1, processorName=P, additionalInputsCount=1",
                      id, start));
    event("VERTEX_FINISHED",
          fmt::format("vertexName=Map 1, vertexId=vertex_{0}_1_00, initRequestedTime={1}, "
                      "initedTime={1}, startRequestedTime={1}, startedTime={1}, finishTime={2}, "
                      "timeTaken={3}, status=SUCCEEDED, diagnostics=, counters=Counters: 0",
                      id, start, end, end - start));
    event("DAG_FINISHED", fmt::format("dagId={}, startTime={}, finishTime={}, timeTaken={}, "
                                      "status=SUCCEEDED, diagnostics=, counters=Counters: 0",
                                      DagId(day), start, end, end - start));
    return log;
  }
};

class DailyRuns : public testing::Test {
 protected:
  /// Three ordinary runs, of which the first is the median, then a slow one and a later one.
  void SetUp() override {
    for (const DailyRun& run : {DailyRun{1, 60}, DailyRun{2, 70}, DailyRun{3, 58},
                                DailyRun{4, 62, 41, "ad\"hoc\\", false}, DailyRun{5, 61}})
      dir_.Write(fmt::format("logs/{}.log", run.day), run.Log());
    ASSERT_EQ(RunCli({"ingest", "--db", db_, dir_.path("logs")}).status, 0);
  }

  CliResult Run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin() + 1, {"--db", db_});
    return RunCli(arguments);
  }

  TempDir dir_;
  std::string db_ = dir_.path("runs.db");
};

TEST_F(DailyRuns, OneIdIsComparedWithTheMedianOfTheEarlierRuns) {
  const Json json = Json::Parse(Run({"diff", DagId(4), "--format", "json"}).out);

  EXPECT_EQ(json["dags"].at(0)["dag_id_before"].text(), DagId(1));
  EXPECT_EQ(json["dags"].at(0)["earlier_runs"].integer(), 3);
  EXPECT_EQ(json["duration_ms_before"].integer(), 63'000);
  EXPECT_EQ(json["duration_ms_after"].integer(), 105'000);
  EXPECT_EQ(json["time"].at(0)["phase"].text(), "container_wait");
  EXPECT_EQ(json["time"].at(0)["ms_after"].integer(), 41'000);
  EXPECT_EQ(json["settings"].at(0)["after"].text(), "false");
  EXPECT_TRUE(MatchesSnapshot(Run({"diff", DagId(4)}).out, "diff/usual_run.txt"));
}

TEST(IdleContainers, OneThatAnEarlierDagLeftExplainsAWaitUntilItIsReleased) {
  const auto top_rule = [](int64_t released_after_seconds) {
    constexpr int64_t kStart = 1'767'268'800'000;
    const std::string log =
        DailyRun{1, 60, 40}.Log() +
        fmt::format(
            "{0}LAUNCHED]: containerId={1}, launchTime={2}\n"
            "{0}STOPPED]: containerId={1}, stoppedTime={3}, exitStatus=0\n",
            "2026-01-01 12:00:01,000 [INFO] [main] |a.B|: [HISTORY][DAG:N/A][Event:CONTAINER_",
            "container_1700000000000_0001_01_000009", kStart - 9000,
            kStart + released_after_seconds * 1000);
    const Json json = Json::Parse(RunCli({"explain", "--format", "json"}, log).out);
    return json["dags"].at(0)["findings"].at(0)["rule"].text();
  };
  EXPECT_EQ(top_rule(39), "idle-containers");
  EXPECT_EQ(top_rule(5), "queue-wait");
}

TEST_F(DailyRuns, TooFewEarlierRunsAreSaidToBe) {
  const CliResult none = Run({"diff", DagId(1)});
  EXPECT_EQ(none.status, 4);
  EXPECT_THAT(none.err, HasSubstr("no earlier run of this query"));
  EXPECT_THAT(Run({"diff", DagId(3)}).out,
              testing::AllOf(HasSubstr("Only 2 earlier runs"), Not(HasSubstr("than usual"))));
  EXPECT_EQ(RunCli({"diff", dir_.path("logs/4.log")}).status, 2);
}

TEST_F(DailyRuns, AuditFindsTheSlowRunEvenIfItSelectsNoEarlierOne) {
  for (std::vector<std::string> options : std::vector<std::vector<std::string>>{
           {}, {"--since", "2026-01-04"}, {"--since", "2026-01-02"}, {"--id", DagId(4)}}) {
    options.insert(options.begin(), {"audit", "--rule", "regression", "--format", "json"});
    const std::vector<Json> findings = Json::Parse(Run(options).out)["findings"].items();

    ASSERT_EQ(findings.size(), 1) << options.back();
    EXPECT_EQ(findings[0]["dag_id"].text(), DagId(4));
    EXPECT_EQ(findings[0]["wasted_ms"].integer(), 42'000);
    EXPECT_THAT(findings[0]["message"].text(),
                testing::AllOf(HasSubstr("waiting for containers took 40.0 s longer"),
                               HasSubstr("tez.am.container.reuse.enabled")));
  }
  EXPECT_THAT(Run({"audit", "--rule", "regression", "--since", "2026-01-05"}).err,
              HasSubstr("0 findings"));
}

TEST_F(DailyRuns, TheReportLooksBackForTheUsualRunToo) {
  const auto reports = [&](std::vector<std::string> options) {
    options.insert(options.begin(), {"report", "-o", "-"});
    return Run(options).out.find("instead of the usual 1 min 3 s") != std::string::npos;
  };
  EXPECT_TRUE(reports({"--since", "2026-01-04"}));
  EXPECT_TRUE(reports({"--since", "2026-01-02", "--share"}));
  EXPECT_TRUE(reports({"--id", DagId(4)}));
  EXPECT_FALSE(reports({"--since", "2026-01-05"}));
}

TEST_F(DailyRuns, PrometheusHasTheWorkload) {
  ServerLog failed;
  failed.Compile(1).Line("FAILED: SemanticException [Error 10001]: Line 1:14 Table not found 'x'",
                         ServerLog::kHandler);
  ASSERT_EQ(RunCli({"ingest", "--db", db_}, failed.text()).status, 0);
  const std::string out = Run({"audit", "--format", "prometheus"}).out;

  for (const char* line :
       {R"(queries{state="SUCCEEDED",cause=""} 5)", R"(queries{state="FAILED",cause="compile"} 1)",
        R"(dag_seconds{user="",queue="etl"} 261.000)", R"(dag_duration_seconds_bucket{le="60"} 0)",
        R"(dag_duration_seconds_bucket{le="300"} 5)", "dag_duration_seconds_sum 366.000",
        // 2 GiB for 64 s.
        R"(container_memory_byte_seconds{user="",queue="ad\"hoc\\"} 137438953472)",
        "newest_dag_timestamp_seconds 1767614400.000"}) {
    EXPECT_THAT(out, HasSubstr(fmt::format("\ntezlens_audit_{}\n", line)));
  }
}

std::vector<std::string> ChangedKeys(const Json& json) {
  std::vector<std::string> keys;
  for (const Json& setting : json["settings"].items()) keys.push_back(setting["key"].text());
  return keys;
}

TEST(DiffOfSettings, TwoQueriesOfOneSessionDifferOnlyInWhatWasSet) {
  const std::string logs = ProjectPath("tests/histories");
  const Json json =
      Json::Parse(RunCli({"diff", logs, logs, "--before-id", "dag_1798603764509_0017_1",
                          "--after-id", "dag_1798603764509_0017_2", "--format", "json"})
                      .out);

  EXPECT_EQ(json["dags"].at(0)["query_settings_compared"].dump(), "true");
  EXPECT_THAT(ChangedKeys(json), ElementsAre("tez.grouping.min-size"));
}

TEST(DiffOfSettings, ARealPairDiffersInReuseAndParallelCopies) {
  SKIP_WITHOUT_SHARED();
  const Json json =
      Json::Parse(RunCli({"diff", Shared("real-logs/whole/tez07-q50"),
                          Shared("real-logs/whole/tez07-q50-container-reuse"), "--format", "json"})
                      .out);

  EXPECT_THAT(ChangedKeys(json),
              ElementsAre("tez.am.container.reuse.enabled", "tez.runtime.shuffle.parallel.copies"));
  EXPECT_NEAR(json["duration_ms_before"].integer() - json["duration_ms_after"].integer(), 36'000,
              1000);
  EXPECT_EQ(json["dags"].at(0)["containers_before"].integer(), 97);
  EXPECT_EQ(json["dags"].at(0)["containers_after"].integer(), 28);
}

}  // namespace
}  // namespace tezlens::test::diff_test

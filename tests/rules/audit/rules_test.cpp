// Each rule fires on a case built for it, and is quiet just below its threshold.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "rules/model/settings.h"
#include "rules/shape.h"
#include "tests/rules/audit/fixture.h"

namespace tezlens::test::rules_test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Durations = std::vector<int64_t>;

constexpr int64_t kMinute = 60'000;

/// The one finding, which must have evidence and advice.
Finding Fired(const Audited& audited) {
  EXPECT_EQ(audited.findings.size(), 1);
  Finding finding = audited.findings.at(0);
  EXPECT_FALSE(finding.advice.empty());
  EXPECT_FALSE(finding.evidence.empty());
  return finding;
}

bool Quiet(const Audited& audited) {
  return audited.findings.empty() && audited.coverage.judged > 0 &&
         audited.coverage.missing.empty();
}

bool Unjudged(const Audited& audited) {
  return audited.findings.empty() && audited.coverage.unjudged() > 0;
}

Vertex ScanOf(int64_t files, int64_t bytes, int64_t made, int64_t slots = 100) {
  Vertex scan = Scan(slots);
  SetInput(scan, files, bytes, made);
  return scan;
}

Vertex Timed(Vertex vertex, const Durations& durations, int64_t wait_ms = 0) {
  RunTasks(vertex, durations, wait_ms);
  return vertex;
}

TEST(AuditRules, AreAllRegisteredAndLeaveAHealthyDagAlone) {
  EXPECT_EQ(AuditRules().size(), 37);
  const Dag dag = DagOf({Timed(Scan(), Durations(180, 40'000)), Reducer(20, 10)});
  for (const Rule& rule : AuditRules())
    EXPECT_TRUE(Audit(rule.id, {dag}).findings.empty()) << rule.id;
}

TEST(AuditRules, AllSaySoWhenTheyLackTheirData) {
  const Dag dag = DagOf({{.name = "Map 1"}, {.name = "Reducer 2", .route = Route::kReducer}});
  for (const Rule& rule : AuditRules()) {
    const Audited audited = Audit(rule.id, {dag});
    // An unknown outcome is counted once, by query-failed.
    EXPECT_EQ(Unjudged(audited), rule.id != "query-killed") << rule.id;
    EXPECT_EQ(audited.coverage.judged, 0) << rule.id;
  }
}

TEST(AuditRules, ArithmeticMismatchShowsBothNumbers) {
  Vertex scan = Scan();
  EXPECT_TRUE(Quiet(Audit("arithmetic-mismatch", scan)));
  scan.verdict = Verdict::kMismatch;
  scan.steps = {
      {.name = "slots", .recomputed = 100, .logged = At(97, 4), .result = Step::kMismatch}};
  const Finding finding = Fired(Audit("arithmetic-mismatch", scan));
  EXPECT_EQ(finding.severity, Severity::kError);
  EXPECT_EQ(finding.evidence.at(0).Text(), "slots 97 (am.log:4)");
  EXPECT_EQ(finding.evidence.at(1).Text(), "slots 100 (recomputed)");
}

TEST(AuditRules, InitFailedNamesTheInnermostCause) {
  Vertex scan{.name = "Map 1", .state = {"FAILED"}};
  EXPECT_TRUE(Quiet(Audit("init-failed", scan)));
  scan.init_failed = true;
  scan.diagnostics = {
      "Vertex Input: e initializer failed, java.lang.RuntimeException: ORC\n"
      "\tat a.B.c(B.java:1)\nCaused by: java.io.FileNotFoundException: s3a://b/k\n"
      "\tat d.E.f(E.java:2)"};
  Finding finding = Fired(Audit("init-failed", scan));
  EXPECT_THAT(finding.message, testing::EndsWith("failed: FileNotFoundException: s3a://b/k"));
  EXPECT_EQ(finding.kind, "missing-path");

  for (const std::string trace : {"\tat a.B.c(B.java:1)", "\\n\\tat a.B.c(B.java:1)"}) {
    scan.diagnostics = {"java.lang.RuntimeException: java.io.EOFException: cut" + trace};
    EXPECT_THAT(Fired(Audit("init-failed", scan)).message,
                testing::EndsWith("failed: EOFException: cut"));
  }

  scan.diagnostics = {
      "x.TezUncheckedException: Invalid max/min group lengths. Required min>0, "
      "max>=min.  max: 1048576 min: 2097152"};
  finding = Fired(Audit("init-failed", scan));
  EXPECT_THAT(finding.advice, HasSubstr("SET tez.grouping.min-size=1048576;"));
}

TEST(AuditRules, NoHeadroom) {
  EXPECT_THAT(Fired(Audit("no-headroom", Scan(0))).message, HasSubstr("0 slots"));
  EXPECT_THAT(Fired(Audit("no-headroom", Scan(-3))).message, HasSubstr("-3 slots"));
  EXPECT_TRUE(Quiet(Audit("no-headroom", Scan(1))));

  EXPECT_THAT(Fired(Audit("no-headroom", Vertex{.headroom_mb = At(-1)})).message,
              HasSubstr("negative"));
  EXPECT_TRUE(Unjudged(Audit("no-headroom", Vertex{.headroom_mb = At(0)})));

  Vertex on_llap = Scan(8);
  on_llap.llap = true;
  on_llap.headroom_mb = At(0);
  EXPECT_TRUE(Quiet(Audit("no-headroom", on_llap)));
}

std::vector<Dag> Sessions(const std::vector<int64_t>& slots, const std::string& queue = "") {
  std::vector<Dag> dags;
  for (const int64_t each : slots) {
    dags.push_back(DagOf({Scan(each)}, static_cast<int>(dags.size() + 1 + 100 * queue.size())));
    dags.back().queue = queue;
  }
  return dags;
}

TEST(AuditRules, StarvedSession) {
  const Finding finding = Fired(Audit("starved-session", Sessions({100, 24, 100, 100, 100})));
  EXPECT_EQ(finding.application_id, "application_1700000000000_0002");
  EXPECT_THAT(finding.message, HasSubstr("24,576 MB"));
  EXPECT_THAT(finding.advice, HasSubstr("At 102,400 MB, Map 1 would have about"));
  EXPECT_TRUE(Quiet(Audit("starved-session", Sessions({100, 25, 100, 100, 100}))));
  EXPECT_TRUE(Unjudged(Audit("starved-session", Sessions({100, 1, 100, 100}))));
}

TEST(AuditRules, StarvedSessionComparesWithinAQueueThatHasEnoughAms) {
  std::vector<Dag> dags = Sessions({100, 100, 100, 100, 100, 100}, "etl");
  for (const Dag& dag : Sessions({10, 10, 10, 10}, "adhoc")) dags.push_back(dag);
  EXPECT_EQ(Audit("starved-session", dags).findings.size(), 4);
  dags.push_back(Sessions({10, 10, 10, 10, 10}, "adhoc").back());
  EXPECT_TRUE(Quiet(Audit("starved-session", dags)));
}

TEST(AuditRules, UnderParallelNeedsNoMoreThanTaskTimes) {
  Vertex scan = Scan(14);
  scan.available_slots = At(100);
  const Finding finding = Fired(Audit("under-parallel", Timed(scan, Durations(24, 5 * kMinute))));
  EXPECT_EQ(finding.container_ms, 24 * 5 * kMinute);
  EXPECT_THAT(finding.advice, HasSubstr("SET tez.grouping."));
  EXPECT_NEAR(finding.remedy.tasks.value_or(0), 100, 15);
  EXPECT_TRUE(Quiet(Audit("under-parallel", Timed(scan, Durations(50, 5 * kMinute)))));
}

TEST(AuditRules, AReducerIsNotSlowForWaitingOnItsMappers) {
  const Vertex scan = Timed(Scan(), Durations(180, 29 * kMinute));
  Durations reducers(12, 29 * kMinute + 1000);
  reducers.back() += 5 * kMinute;
  const Dag dag = DagOf({scan, Timed(Reducer(12, 12), reducers)});
  EXPECT_TRUE(Quiet(Audit("under-parallel", {dag})));
  EXPECT_THAT(
      Fired(Audit("skew", {dag})).message,
      testing::AllOf(HasSubstr("5 min 1 s once its input was ready"), HasSubstr("no counters")));
}

TEST(AuditRules, OversizedSplitNeedsAProof) {
  Vertex scan = ScanOf(900, 30 * kGiB, 6);
  EXPECT_THAT(Fired(Audit("oversized-split", scan)).message,
              testing::AllOf(HasSubstr("at least 5.0 GiB"), Not(HasSubstr("empty"))));
  scan.orc = true;
  EXPECT_TRUE(Unjudged(Audit("oversized-split", scan)));

  scan = ScanOf(900, 30 * kGiB, 30);
  scan.counters.bytes_read = scan.total_length;
  EXPECT_TRUE(Quiet(Audit("oversized-split", scan)));
  SetInput(scan, 900, 30 * kGiB + 1, 30);
  EXPECT_THAT(Fired(Audit("oversized-split", scan)).message, Not(HasSubstr("empty")));
  // Groups as long as Tez meant them to be say nothing of their splits.
  EXPECT_TRUE(Quiet(Audit("oversized-split", ScanOf(900, 17 * 3 * kGiB, 17, 10))));
}

TEST(AuditRules, OversizedSplitIsFoundInATasksCounter) {
  Vertex scan = Timed(Scan(), Durations(150, 1000));
  for (Task& task : scan.task_list) task.split_bytes = 100 * kMiB;
  EXPECT_TRUE(Quiet(Audit("oversized-split", scan)));
  scan.task_list[7].split_bytes = 3 * kGiB;
  EXPECT_EQ(Fired(Audit("oversized-split", scan)).evidence.at(0).Text(),
            "split of task 7 3.0 GiB (am.log:107)");
}

TEST(AuditRules, EmptyFilesAreNoOversizedSplit) {
  Vertex scan = ScanOf(10, 3 * kEmptySplitWeight + 5000, 4);
  EXPECT_TRUE(Unjudged(Audit("oversized-split", scan)));
  EXPECT_TRUE(Unjudged(Audit("empty-files", scan)));
  scan.counters.split_bytes = At(5000);
  EXPECT_TRUE(Quiet(Audit("oversized-split", scan)));
  EXPECT_THAT(Fired(Audit("empty-files", scan)).message, HasSubstr("3 empty files"));
  scan.counters.split_bytes = At(5001);
  EXPECT_TRUE(Quiet(Audit("empty-files", scan)));
  scan.counters.split_bytes = scan.total_length;
  EXPECT_TRUE(Quiet(Audit("empty-files", scan)));

  EXPECT_THAT(Fired(Audit("empty-files", ScanOf(2, 2 * kEmptySplitWeight, 2))).message,
              HasSubstr("2 empty files"));
}

TEST(AuditRules, SmallFiles) {
  const Finding finding = Fired(Audit("small-files", ScanOf(1000, 16'000 * kMiB - 1, 180)));
  EXPECT_THAT(finding.message, HasSubstr("table events opened 1,000 files"));
  EXPECT_TRUE(Quiet(Audit("small-files", ScanOf(1000, 16'000 * kMiB, 180))));
  EXPECT_TRUE(Quiet(Audit("small-files", ScanOf(999, kMiB, 180))));
}

TEST(AuditRules, SmallFilesNeverTakesAWeightForASize) {
  Vertex scan = ScanOf(1000, kMiB, 180);
  scan.orc = true;
  EXPECT_TRUE(Unjudged(Audit("small-files", scan)));
  scan.counters.split_bytes = At(100 * kGiB);
  EXPECT_TRUE(Quiet(Audit("small-files", scan)));
  SetInput(scan, 1000, 100 * kGiB, 180);
  scan.counters.split_bytes = At(kGiB, 9);
  EXPECT_EQ(Fired(Audit("small-files", scan)).evidence.at(1).Text(),
            "bytes in splits 1.0 GiB (am.log:9)");
}

TEST(AuditRules, TinyTasks) {
  const Vertex scan = ScanOf(5000, 50 * kGiB, 500, 280);
  const Finding finding = Fired(Audit("tiny-tasks", Timed(scan, Durations(500, 9'999))));
  EXPECT_NEAR(finding.remedy.tasks.value_or(0), 167, 17);
  EXPECT_TRUE(Quiet(Audit("tiny-tasks", Timed(scan, Durations(500, 10'000)))));
  EXPECT_TRUE(Quiet(Audit("tiny-tasks", Timed(scan, Durations(499, 1)))));
}

TEST(AuditRules, TasksThatWereKilledOrAreMostlyUnloggedGiveNoMedian) {
  Vertex scan = Timed(Scan(), Durations(500, 100));
  scan.tasks = At(1000);
  EXPECT_TRUE(Unjudged(Audit("tiny-tasks", scan)));
  scan.tasks = At(500);
  for (Task& task : scan.task_list) task.state = "KILLED";
  EXPECT_TRUE(Unjudged(Audit("tiny-tasks", scan)));
}

TEST(AuditRules, LongTasks) {
  const Finding finding = Fired(Audit("long-tasks", Timed(Scan(14), Durations(24, 30 * kMinute))));
  EXPECT_NEAR(finding.remedy.tasks.value_or(0), 144, 20);
  EXPECT_TRUE(Quiet(Audit("long-tasks", Timed(Scan(14), Durations(24, 30 * kMinute - 1)))));
}

TEST(AuditRules, AdviceOfMoreTasksThanFilesNamesItsCondition) {
  Vertex scan = Scan(14);
  SetInput(scan, 48, 48 * (20 * kMiB), 24);
  EXPECT_THAT(Fired(Audit("long-tasks", Timed(scan, Durations(24, 30 * kMinute)))).advice,
              HasSubstr("only if the files can be split"));
}

TEST(AuditRules, AdvicePointsTheRightWayUnderOtherThresholds) {
  const auto target = [](std::string_view id, std::string_view name, double value) {
    Rule rule = *std::ranges::find(AuditRules(), id, &Rule::id);
    for (Threshold& threshold : rule.thresholds) {
      if (threshold.name == "min_tasks") threshold.value = 1;
      if (threshold.name == name) threshold.value = value;
    }
    int64_t tasks = 0;
    Auditor([&](Finding& finding) { tasks = finding.question.number; }, {rule})
        .Add(DagOf({Timed(Scan(), Durations(20, id == "tiny-tasks" ? 45'000 : 15'000))}));
    return tasks;
  };
  EXPECT_EQ(target("under-parallel", "median_minutes", 0.25), 100);
  EXPECT_EQ(target("long-tasks", "median_minutes", 0.25), 40);
  EXPECT_EQ(target("tiny-tasks", "median_seconds", 50), 9);
}

TEST(AuditRules, ManyWaves) {
  EXPECT_THAT(Fired(Audit("many-waves", ScanOf(9000, 900 * kGiB, 1001))).message,
              HasSubstr("1,001 tasks on 100 slots make 11 waves"));
  EXPECT_TRUE(Quiet(Audit("many-waves", ScanOf(9000, 900 * kGiB, 1000))));
  Fired(Audit("many-waves", ScanOf(9000, 900 * kGiB, 1000, 10)));
  EXPECT_TRUE(Quiet(Audit("many-waves", ScanOf(9000, 900 * kGiB, 999, 10))));
}

TEST(AuditRules, PackingOvershoot) {
  EXPECT_THAT(Fired(Audit("packing-overshoot", ScanOf(300, 30 * kGiB, 256))).message,
              HasSubstr("wanted 170 groups and packing made 256"));
  EXPECT_TRUE(Quiet(Audit("packing-overshoot", ScanOf(300, 30 * kGiB, 255))));
  Fired(Audit("packing-overshoot", ScanOf(300, 10 * kGiB, 67, 10)));
  EXPECT_TRUE(Quiet(Audit("packing-overshoot", ScanOf(300, 10 * kGiB, 66, 10))));
}

TEST(AuditRules, MinSizeIgnored) {
  Vertex scan = ScanOf(1000, 1000 * kMiB, 200);
  Grouping& call = scan.groupings.front();
  call.min_size = At(50 * kMiB);
  call.proposed = At(21);
  call.all_localhost = false;
  EXPECT_TRUE(Quiet(Audit("min-size-ignored", scan)));
  call.all_localhost = true;
  const Finding finding = Fired(Audit("min-size-ignored", scan));
  EXPECT_THAT(finding.advice, HasSubstr("SET tez.grouping.split-count=21;"));
  EXPECT_NEAR(finding.remedy.tasks.value_or(0), 22, 3);
}

TEST(AuditRules, ForcedCount) {
  Vertex scan = Scan();
  EXPECT_TRUE(Quiet(Audit("forced-count", scan)));
  scan.desired_splits = At(9);
  SetInput(scan, 900, 900 * 20 * kMiB, 9);
  scan.groupings.front().adjustment = Adjustment::kSplitCount;
  const Finding finding = Fired(Audit("forced-count", scan));
  EXPECT_EQ(finding.severity, Severity::kInfo);
  EXPECT_THAT(finding.advice, HasSubstr("SET tez.grouping.split-count=0;"));
  EXPECT_NEAR(finding.remedy.tasks.value_or(0), 180, 20);

  scan.tasks = At(finding.remedy.tasks.value_or(0));
  const Finding same = Fired(Audit("forced-count", scan));
  EXPECT_THAT(same.advice, HasSubstr("would still get about"));
  EXPECT_TRUE(same.remedy.set.empty());
}

Audited AuditInit(int64_t init_ms, std::optional<int64_t> dag_ms, int64_t pruning_ms = 0) {
  Dag dag = DagOf({Scan()});
  dag.duration_ms = dag_ms;
  dag.vertices[0].init_ms = init_ms;
  if (pruning_ms > 0) {
    dag.vertices[0].pruning = {
        {.kind = Pruning::kDynamic, .waited_for = {"Map 3"}, .waited_ms = pruning_ms}};
  }
  return Audit("slow-init", {dag});
}

TEST(AuditRules, SlowInit) {
  EXPECT_EQ(Fired(AuditInit(30'000, 150'000)).kind, "split-generation");
  EXPECT_TRUE(Quiet(AuditInit(4'999, 6'000)));
  EXPECT_TRUE(Quiet(AuditInit(30'000, 300'001)));
  Fired(AuditInit(5 * kMinute, 600 * kMinute));
  EXPECT_TRUE(Quiet(AuditInit(5 * kMinute - 1, 600 * kMinute)));
  EXPECT_TRUE(Unjudged(AuditInit(kMinute, std::nullopt)));
}

TEST(AuditRules, SlowInitTellsPruningApart) {
  const Finding finding = Fired(AuditInit(60'000, 100'000, 58'000));
  EXPECT_EQ(finding.kind, "pruning-wait");
  EXPECT_THAT(finding.advice, HasSubstr("Speed up Map 3"));
  EXPECT_THAT(Fired(AuditInit(60'000, 100'000, 20'000)).message, HasSubstr("took 40.0 s"));
  EXPECT_TRUE(Quiet(AuditInit(9'000, 20'000, 8'000)));
}

TEST(AuditRules, WideScanCountsWhatPruningLeft) {
  Vertex scan = Scan();
  scan.inputs[0].directories = At(999);
  EXPECT_TRUE(Quiet(Audit("wide-scan", scan)));
  scan.inputs[0].directories = At(1000);
  EXPECT_THAT(Fired(Audit("wide-scan", scan)).message, HasSubstr("1,000 partition directories"));
  scan.pruning = {{.kind = Pruning::kDynamic, .directories_kept = 7}};
  EXPECT_TRUE(Quiet(Audit("wide-scan", scan)));
}

/// Runs of one query with other literals, as (tasks, bytes).
std::vector<Dag> Runs(const std::vector<std::pair<int64_t, int64_t>>& runs) {
  std::vector<Dag> dags;
  for (const auto& [tasks, bytes] : runs) {
    const int day = static_cast<int>(dags.size()) + 1;
    dags.push_back(DagOf({ScanOf(9000, bytes, tasks, tasks * 10 / 17)}, day,
                         "select * from events where day = " + std::to_string(day)));
  }
  return dags;
}

TEST(AuditRules, CountDriftNamesTheCause) {
  const int64_t size = 40 * kGiB;
  const Finding finding =
      Fired(Audit("count-drift", Runs({{340, size}, {170, size}, {300, size * 5 / 4}})));
  EXPECT_EQ(finding.dag_id, "dag_1700000000000_0002_1");
  EXPECT_THAT(finding.message, HasSubstr("from 170 here to 340 in dag_1700000000000_0001_1"));
  EXPECT_THAT(finding.message, HasSubstr("Cause: headroom_mb 102,400 → 204,800"));
  EXPECT_EQ(finding.shape, "select * from events where day = ?");

  EXPECT_TRUE(Quiet(Audit("count-drift", Runs({{339, size}, {170, size}, {300, size}}))));
  EXPECT_TRUE(Unjudged(Audit("count-drift", Runs({{340, size}, {170, size}}))));
  EXPECT_TRUE(
      Unjudged(Audit("count-drift", Runs({{340, size}, {170, size}, {300, size * 5 / 4 + 1}}))));
}

/// The findings of all rules, by rule, before any question is answered.
std::map<std::string, Finding> AuditAll(const std::vector<Dag>& dags) {
  std::map<std::string, Finding> findings;
  Auditor auditor([&](const Finding& finding) { findings[finding.rule] = finding; }, AuditRules());
  for (const Dag& dag : dags) auditor.Add(dag);
  auditor.Finish({});
  return findings;
}

TEST(AuditRules, OneFindingAdvisesOnAVertexsCount) {
  Vertex scan = ScanOf(9000, 400 * kGiB, 2000, 100);
  scan.groupings[0].adjustment = Adjustment::kSplitCount;
  RunTasks(scan, std::vector<int64_t>(2000, 3'600'000));
  const auto findings = AuditAll({DagOf({scan})});

  EXPECT_GT(findings.at("long-tasks").question.number, 2000);
  for (const char* rule : {"many-waves", "forced-count"}) {
    EXPECT_EQ(findings.at(rule).advice,
              "For the count, follow the advice of long-tasks on this vertex.");
    EXPECT_TRUE(findings.at(rule).remedy.set.empty());
  }
}

TEST(AuditRules, CountDriftAgreesWithForcedCount) {
  std::vector<Dag> dags = Runs({{340, 40 * kGiB}, {170, 40 * kGiB}, {300, 40 * kGiB}});
  dags[1].vertices[0].groupings[0].adjustment = Adjustment::kSplitCount;
  const auto findings = AuditAll(dags);

  EXPECT_THAT(findings.at("forced-count").advice, HasSubstr("SET tez.grouping.split-count=0;"));
  EXPECT_THAT(findings.at("count-drift").advice, HasSubstr("follow the advice of forced-count"));
  EXPECT_EQ(findings.at("count-drift").question.number, 1);
}

TEST(AuditRules, CountDriftIsNotFooledByGrowthOrByOtherQueries) {
  std::vector<std::pair<int64_t, int64_t>> growing;
  for (int64_t tasks = 100; tasks < 400; tasks += 5)
    growing.emplace_back(tasks, tasks * 100 * kMiB);
  EXPECT_TRUE(Quiet(Audit("count-drift", Runs(growing))));

  std::vector<Dag> dags = Runs({{340, kGiB}, {170, kGiB}, {300, kGiB}});
  dags[1].sql = "select * from clicks";
  EXPECT_TRUE(Unjudged(Audit("count-drift", dags)));
}

TEST(AuditRules, ReducerMisfit) {
  EXPECT_EQ(Fired(Audit("reducer-misfit", Reducer(20, 9))).kind, "merged-away");
  EXPECT_TRUE(Quiet(Audit("reducer-misfit", Reducer(20, 10))));
  EXPECT_TRUE(Quiet(Audit("reducer-misfit", Reducer(9, 2))));

  Vertex reducer = Reducer(1009, 1009);
  EXPECT_EQ(Fired(Audit("reducer-misfit", reducer)).kind, "at-cap");
  EXPECT_TRUE(Quiet(Audit("reducer-misfit", Reducer(1008, 1008))));
  reducer.reduction.origin = Reduction::Origin::kUser;
  EXPECT_TRUE(Quiet(Audit("reducer-misfit", reducer)));

  reducer = Reducer(1, 1);
  EXPECT_TRUE(Unjudged(Audit("reducer-misfit", reducer)));
  reducer.counters.shuffle_bytes = At(kGiB);
  EXPECT_EQ(Fired(Audit("reducer-misfit", reducer)).kind, "single");
  reducer.counters.shuffle_bytes = At(kGiB - 1);
  EXPECT_TRUE(Quiet(Audit("reducer-misfit", reducer)));
}

TEST(AuditRules, ReducerMisfitIgnoresTezsTargetWhereAutoReduceIsOff) {
  Vertex reducer = Reducer(1009, 1009);
  reducer.counters.shuffle_bytes = At(100 * kDefaultBytesPerReducer);
  reducer.reduction.target_bytes = At(100 * kMiB);
  reducer.reduction.auto_parallel = false;
  EXPECT_EQ(Fired(Audit("reducer-misfit", reducer)).remedy.tasks, 100);

  reducer.reduction.auto_parallel = true;
  EXPECT_EQ(Fired(Audit("reducer-misfit", reducer)).remedy.tasks, 245);
}

TEST(AuditRules, ReducerMisfitUsesACapThatTheLogStates) {
  Dag dag = DagOf({Reducer(200, 200)});
  dag.stated_settings = {{std::string(kMaxReducersKey), "200", true}};
  EXPECT_EQ(Fired(Audit("reducer-misfit", {dag})).kind, "at-cap");
  dag.vertices = {Reducer(1009, 1009)};
  dag.stated_settings[0].value = "2000";
  EXPECT_TRUE(Quiet(Audit("reducer-misfit", {dag})));
}

/// A DAG in which numbers are missing or absurd, as in a damaged log.
Dag Garbled(std::mt19937& random, int application) {
  const std::vector<int64_t> values = {0,         1,        -1, 1009, kGiB, kEmptySplitWeight,
                                       INT64_MAX, INT64_MIN};
  const auto garble = [&](std::optional<int64_t>& number) {
    if (random() % 3 == 0) number = values[random() % values.size()];
    if (random() % 8 == 0) number.reset();
  };
  Dag dag = DagOf({Scan(), Reducer(20, 2)}, application);
  for (Vertex& v : dag.vertices) {
    RunTasks(
        v,
        Durations(random() % 12, std::array<int64_t, 3>{1, kGiB, INT64_MAX / 2}.at(random() % 3)),
        random() % 200'000);
    for (std::optional<int64_t>* number : std::initializer_list<std::optional<int64_t>*>{
             &v.tasks, &v.planned_tasks, &v.available_slots, &v.headroom_mb, &v.task_memory_mb,
             &v.input_files, &v.input_splits, &v.total_length, &v.init_ms, &v.duration_ms,
             &v.counters.split_bytes, &v.counters.bytes_read, &v.counters.shuffle_bytes,
             &v.reduction.target_bytes, &dag.duration_ms}) {
      garble(*number);
    }
    for (Grouping& call : v.groupings) {
      for (Number* number : {&call.total_length, &call.input_splits, &call.desired_splits,
                             &call.created, &call.length_per_group}) {
        garble(*number);
      }
    }
  }
  return dag;
}

TEST(Auditor, GivesWholeFindingsWhateverTheNumbers) {
  std::mt19937 random(1);
  std::set<std::string> fired;
  Auditor auditor([&](const Finding& finding) {
    fired.insert(finding.rule);
    EXPECT_FALSE(finding.message.empty() || finding.advice.empty() || finding.evidence.empty());
  });
  for (int application = 1; application <= 3000; ++application)
    auditor.Add(Garbled(random, application));
  auditor.Finish();
  EXPECT_GE(fired.size(), 12);
}

TEST(Auditor, RepeatsOfAQueryShareAFingerprint) {
  const Audited audited = Audit("no-headroom", {DagOf({Scan(0)}, 1, "select a from t where d = 1"),
                                                DagOf({Scan(0)}, 2, "SELECT a FROM t WHERE d=22;"),
                                                DagOf({Scan(0)}, 3, "select b from t where d = 1"),
                                                DagOf({Scan(0)}, 4, ""), DagOf({Scan(0)}, 5, "")});
  std::set<std::string> fingerprints;
  for (const Finding& finding : audited.findings) fingerprints.insert(finding.fingerprint);
  EXPECT_EQ(fingerprints.size(), 4);
  EXPECT_EQ(audited.findings.at(0).fingerprint, audited.findings.at(1).fingerprint);
  // Saved baselines hold it.
  EXPECT_EQ(audited.findings.at(0).fingerprint, "30680f869ca51d4e");
}

TEST(QueryShape, DropsWhatDiffersBetweenRuns) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"SELECT  A.b,COUNT( * )\r\nFROM `T1` a -- nightly 7\n;", "select a.b, count (*) from t1 a"},
      {R"(x = 'it\'s -- no' and y="a" /* c */)", "x = ? and y = ?"},
      {"x in (1, -2.5, 3e-4, 10L, .5BD, 'a')", "x in (?)"},
      {"values (1,'a'),(2,'b'),(3,'c')", "values (?)"},
      {"x>=-1 and y - 1 < 2", "x >= ? and y - ? < ?"},
      {"select c1, 2nd_try from t_2024", "select c1, 2nd_try from t_2024"},
      {"where s = 'cut in the mid", "where s = ?"},
  };
  for (const auto& [sql, shape] : cases) EXPECT_EQ(QueryShape(sql), shape);
}

TEST(QueryShape, NoLiteralMatters) {
  std::mt19937 random(1);
  const std::string alphabet = "a1 \n\"`-/*(),;?\xc3\xa9";
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (size_t length = random() % 12; length > 0; --length)
      text += alphabet[random() % alphabet.size()];
    ASSERT_EQ(QueryShape("f(a, '" + text + "') > " + std::to_string(random())), "f (a, ?) > ?");
    ASSERT_LE(QueryShape(text).size(), 2 * text.size());
  }
}

TEST(QueryShape, ADagsNameStandsInUnlessItIsAnId) {
  Dag dag = DagOf({Scan()}, 1, "");
  dag.name = "select count(*) from events w...0-20' and x = 1(Stage-1)";
  EXPECT_EQ(ShapeOf(dag), "select count (*) from events w … [Map 1 events]");
  dag.name = "hive_20261225104838_1baf77cd-264e-413a-9856-28692a878eaa:1";
  EXPECT_EQ(ShapeOf(dag), "");
}

}  // namespace
}  // namespace tezlens::test::rules_test

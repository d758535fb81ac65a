// How two runs' times are compared, and which runs the rule `regression` reports.

#include "rules/diff/run_diff.h"

#include <gmock/gmock.h>

#include <random>

#include "rules/path/critical_path.h"
#include "tests/rules/audit/fixture.h"

namespace tezlens::test::run_diff_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Run `number` of a query whose scans start together and take these times.
Dag RunOf(int number, const std::vector<int64_t>& scans_ms) {
  Dag dag = DagOf({}, number);
  for (const int64_t milliseconds : scans_ms) {
    Vertex& scan = dag.vertices.emplace_back(Scan());
    scan.name = "Map " + std::to_string(dag.vertices.size());
    scan.inputs.front().table = scan.name;
    scan.counters.bytes_read = At(kGiB);
    RunTasks(scan, {milliseconds, milliseconds});
    for (Task& task : scan.task_list) {
      for (auto* time : {&task.scheduled_at, &task.started_at, &task.finished_at}) **time += number;
    }
  }
  dag.state = {"SUCCEEDED"};
  dag.stands_for_query = true;
  dag.started_at = kEpoch + number;
  dag.duration_ms = std::ranges::max(scans_ms);
  TraceDag(dag);
  return dag;
}

TEST(RunDiff, NamesTheVertexAndWhatDifferedInIt) {
  const Dag before = RunOf(1, {20'000});
  Dag after = RunOf(2, {50'000});
  EXPECT_EQ(RunDiff(before, after).Why(), "Map 1 took 30.0 s longer on as much data");

  after.vertices[0].counters.bytes_read = At(3 * kGiB);
  EXPECT_EQ(RunDiff(before, after).Why(),
            "Map 1 took 30.0 s longer on more data (1.0 GiB → 3.0 GiB)");
  EXPECT_EQ(RunDiff(after, before).Why(),
            "Map 1 took 30.0 s less on less data (3.0 GiB → 1.0 GiB)");
}

TEST(RunDiff, DoesNotBlameTheDataWhereThePlanChanged) {
  Dag before = RunOf(1, {20'000, 1000, 1000});
  Dag after = RunOf(2, {50'000, 1000, 1000});
  before.edges = {{"Map 2", "Map 1"}};
  before.vertices[0].upstream = {"Map 2"};
  after.edges = {{"Map 2", "Map 1"}, {"Map 3", "Map 1"}};
  after.vertices[0].upstream = {"Map 2", "Map 3"};
  after.vertices[0].counters.bytes_read = At(3 * kGiB);

  EXPECT_EQ(RunDiff(before, after).Why(),
            "Map 1 took 30.0 s longer in another plan, where 2 vertices feed it instead of 1");
}

TEST(RunDiff, AVertexThatTakesOverThePathCountsOnlyForItsOwnChange) {
  const RunDiff diff(RunOf(1, {60'000, 59'000}), RunOf(2, {60'000, 70'000}));

  EXPECT_EQ(diff.time.parts.at(0).change(), 70'000);
  EXPECT_THAT(diff.Why(), testing::StartsWith("Map 2 took 10.0 s longer"));
}

TEST(RunDiff, APhaseCountsOnlyIfBothRunsLogsWouldShowIt) {
  Dag before = RunOf(1, {20'000});
  Dag after = RunOf(2, {20'000});
  after.query_phases = {{"compile", kEpoch, 1000}, {"locks", kEpoch, 40'000}};
  before.query_phases = {{"compile", std::nullopt, 900}};
  const TimeChange partial = CompareTimes(before, after);
  EXPECT_EQ(partial.change(), 100);
  EXPECT_THAT(partial.phases_left_out, ElementsAre("locks"));

  before.query_phases[0].clock_time = kEpoch;
  EXPECT_EQ(RunDiff(before, after).Why(), "getting locks took 40.0 s longer");
}

TEST(RunDiff, BlamesNothingWhereOneRunHasOnlyATotal) {
  Dag before = RunOf(1, {20'000});
  before.critical_path.clear();

  EXPECT_THAT(RunDiff(before, RunOf(2, {50'000})).Why(), HasSubstr("the logs do not show"));
}

TEST(RunDiff, ThePartsAddUpAndTheLargestChangeIsFirst) {
  std::mt19937 random(1);
  const auto draw = [&](int number) {
    std::vector<int64_t> scans(1 + random() % 4);
    for (int64_t& milliseconds : scans) milliseconds = 1 + random() % 90'000;
    Dag dag = RunOf(number, scans);
    if (random() % 2 == 0) dag.query_phases = {{"compile", kEpoch, scans[0] / 2}};
    if (random() % 4 == 0) dag.critical_path.clear();
    return dag;
  };
  for (int round = 0; round < 200; ++round) {
    const TimeChange time = CompareTimes(draw(1), draw(2));
    TimePart sum;
    for (const TimePart& part : time.parts) {
      sum.ms_before += part.ms_before;
      sum.ms_after += part.ms_after;
    }
    EXPECT_EQ(sum.ms_before, time.ms_before);
    EXPECT_EQ(sum.ms_after, time.ms_after);
    EXPECT_TRUE(std::ranges::is_sorted(time.parts, std::greater(),
                                       [](const TimePart& p) { return std::abs(p.change()); }));
  }
}

std::vector<Dag> RunsOf(const std::vector<int64_t>& seconds) {
  std::vector<Dag> runs;
  runs.reserve(seconds.size());
  for (const int64_t each : seconds)
    runs.push_back(RunOf(static_cast<int>(runs.size()) + 1, {each * 1000}));
  return runs;
}

/// The time lost, by DAG.
std::map<std::string, int64_t> Regressions(const std::vector<Dag>& runs) {
  std::map<std::string, int64_t> lost;
  for (const Finding& finding : Audit("regression", runs).findings)
    lost[finding.dag_id] = finding.wasted_ms.value_or(-1);
  return lost;
}

TEST(Regression, FiresAQuarterAboveTheMedianOfThreeRuns) {
  const std::vector<Dag> runs = RunsOf({100, 400, 90, 125});
  const std::vector<Finding> findings = Audit("regression", runs).findings;

  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].dag_id, runs[3].id);
  EXPECT_EQ(findings[0].wasted_ms, 25'000);
  EXPECT_THAT(findings[0].message, HasSubstr("Map 1 took 25.0 s longer"));
  EXPECT_THAT(findings[0].advice, HasSubstr(runs[0].id + " " + runs[3].id));
  EXPECT_THAT(Regressions(RunsOf({100, 400, 90, 124})), IsEmpty());
  EXPECT_THAT(Regressions(RunsOf({4, 4, 4, 8})), IsEmpty());
  EXPECT_EQ(Audit("regression", RunsOf({100, 100, 900})).coverage.unjudged(), 3);
}

TEST(Regression, ComparesOnlyLikeDagsThatSucceeded) {
  const std::vector<std::function<void(Dag&)>> changes = {
      [](Dag& dag) { dag.sql = "select 1 from other"; },
      [](Dag& dag) { dag.name = "select 1 from t (Stage-4)"; },
      [](Dag& dag) { dag.stands_for_query = false; }, [](Dag& dag) { dag.state = {"KILLED"}; },
      [](Dag& dag) { dag.outcome.state = "FAILED"; }};
  for (const auto& change : changes) {
    for (const size_t which : {0, 3}) {
      std::vector<Dag> runs = RunsOf({100, 100, 100, 200});
      change(runs[which]);
      EXPECT_THAT(Regressions(runs), IsEmpty());
    }
  }
}

TEST(Regression, ARunOnOtherDataIsAnotherJob) {
  const auto runs_of = [](const std::vector<int64_t>& seconds, int64_t last_bytes,
                          const std::string& last_path) {
    std::vector<Dag> runs = RunsOf(seconds);
    for (Dag& run : runs) {
      const bool last = &run == &runs.back();
      run.counters.bytes_read = At(last ? last_bytes : kGiB);
      run.vertices[0].inputs = {{.table = "t", .paths = {last ? last_path : "/sales.db/t/dt=1"}}};
    }
    return runs;
  };
  const std::vector<int64_t> slow = {100, 100, 100, 200};
  EXPECT_EQ(Regressions(runs_of(slow, 3 * kGiB, "/sales.db/t/dt=2")).size(), 1);
  EXPECT_THAT(Regressions(runs_of(slow, 30 * kGiB, "/sales.db/t/dt=2")), IsEmpty());
  EXPECT_THAT(Regressions(runs_of(slow, kGiB, "/test.db/t/dt=1")), IsEmpty());

  std::vector<Dag> runs = runs_of(slow, kGiB, "/sales.db/t");
  for (int i = 0; i < 3; ++i) runs[i].vertices[0].llap = true;
  EXPECT_THAT(Regressions(runs), IsEmpty());

  // Backfills do not hide a slow run of one day.
  runs = runs_of({100, 900, 900, 100, 900, 900, 100, 200}, kGiB, "/sales.db/t");
  for (const int i : {1, 2, 4, 5}) runs[i].counters.bytes_read = At(30 * kGiB);
  EXPECT_THAT(Regressions(runs), ElementsAre(testing::Pair(runs.back().id, 100'000)));
}

TEST(Regression, AgreesWithTheDefinitionInEitherOrder) {
  std::mt19937 random(2);
  std::vector<int64_t> seconds(120);
  for (int64_t& each : seconds) each = 60 + random() % 100;
  std::vector<Dag> runs = RunsOf(seconds);
  std::map<std::string, int64_t> expected;
  for (int64_t i = 3; i < std::ssize(seconds); ++i) {
    std::vector earlier(seconds.begin() + std::max<int64_t>(i - 15, 0), seconds.begin() + i);
    std::ranges::sort(earlier);
    const int64_t usual = earlier[earlier.size() / 2];
    if (seconds[i] * 4 >= usual * 5) expected[runs[i].id] = (seconds[i] - usual) * 1000;
  }

  ASSERT_GT(expected.size(), 10);
  EXPECT_EQ(Regressions(runs), expected);
  std::ranges::reverse(runs);
  EXPECT_EQ(Regressions(runs), expected);
}

}  // namespace
}  // namespace tezlens::test::run_diff_test

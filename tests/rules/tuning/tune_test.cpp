#include "rules/tuning/tune.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "rules/audit/findings_of.h"
#include "rules/model/settings.h"
#include "rules/simulation/division.h"
#include "rules/tuning/count_curve.h"
#include "src/share/sharer.h"
#include "tests/rules/audit/run_builder.h"

namespace tezlens::test::tune_test {
namespace {

using simulation::Forecast;
using simulation::Forecaster;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using tuning::Goal;
using tuning::Tuning;

TaskSpec Reducing(double seconds, int64_t rows, int64_t keys) {
  return {.seconds = seconds,
          .counters = {{"REDUCE_INPUT_RECORDS", rows}, {"REDUCE_INPUT_GROUPS", keys}}};
}

/// A scan in one wave of twelve containers, and these reducers.
Dag ScanThen(const std::vector<TaskSpec>& reducers,
             std::string sql = "select a from t group by a") {
  Dag dag = RunBuilder({.containers = 12})
                .Add("Map 1", std::vector<TaskSpec>(12, {.seconds = 10}))
                .Add("Reducer 2", reducers, {"Map 1"})
                .Build();
  dag.sql = std::move(sql);
  return dag;
}

Tuning Tuned(const Dag& dag, Goal goal = Goal::kTime) {
  Forecaster forecaster(dag, {});
  return Tune(forecaster, goal);
}

Forecast With(const Dag& dag, std::string_view key, std::string value) {
  return Forecaster(dag, {}).Predict({{SettingValues().Set(key, std::move(value))}});
}

Configuration Whole(TextPairs settings) {
  std::ranges::sort(settings);
  return {{{1, std::make_shared<const TextPairs>(std::move(settings))}}, true};
}

/// Four waves in containers of 4,096 MB.
Dag Roomy(int64_t heap_mb, const std::optional<std::string>& java_options) {
  RunBuilder run({.containers = 6, .launch = 1});
  run.Add("Map 1", std::vector<TaskSpec>(24, {.seconds = 60,
                                              .counters = {{"COMMITTED_HEAP_BYTES", heap_mb * kMiB},
                                                           {"CPU_MILLISECONDS", 3000}}}));
  run.last().task_memory_mb = At(4096);
  run.last().headroom_mb = At(6 * 4096);
  run.last().groupings.clear();
  run.last().route = Route::kUngrouped;
  Dag dag = run.Build();
  if (java_options) {
    dag.query_settings = Whole(
        {{std::string(kJavaOptionsKey), *java_options}, {std::string(kSortBufferKey), "1000"}});
  }
  return dag;
}

TEST(Tune, SpreadsAReducerOverTheIdleContainers) {
  const Dag dag = ScanThen(std::vector(2, Reducing(120, 1'000'000, 1'000'000)));
  const Tuning tuning = Tuned(dag);

  EXPECT_THAT(tuning.Set(), ElementsAre(Pair(kReducersKey, "12")));
  EXPECT_THAT(tuning.Undo(), ElementsAre(Pair(kReducersKey, "-1")));
  EXPECT_THAT(tuning.changes.at(0).vertices, ElementsAre("Reducer 2"));
  EXPECT_NEAR(tuning.forecast.duration_ms->best, 32'000, 2000);
  EXPECT_EQ(tuning.Gain(Goal::kTime), *dag.duration_ms - tuning.forecast.duration_ms->best);
}

TEST(Tune, AdvisesNothingForARunThatFillsItsContainers) {
  const Dag dag = ScanThen(std::vector(12, Reducing(20, 1'000'000, 1'000'000)));
  const Tuning tuning = Tuned(dag);

  EXPECT_THAT(tuning.changes, IsEmpty());
  EXPECT_EQ(tuning.forecast.duration_ms->best, dag.duration_ms);
}

TEST(Tune, MoreReducersDoNotDivideAHotKey) {
  std::vector reducers(4, Reducing(5, 100'000, 50'000));
  reducers[2] = Reducing(200, 4'000'000, 50'000);
  const Dag dag = ScanThen(reducers);
  const Tuning tuning = Tuned(dag);

  EXPECT_GT(With(dag, kReducersKey, "48").duration_ms->best, 200'000);
  EXPECT_THAT(tuning.changes, IsEmpty());
  EXPECT_EQ(tuning.lasting_fixes.at(0).kind, "hot-key");
}

TEST(Tune, MoreReducersDoNotDivideAnOrderByOrAGlobalAggregate) {
  const std::vector many_keys = {Reducing(100, 1'000'000, 1'000'000)};
  EXPECT_THAT(Tuned(ScanThen(many_keys)).Set(), Contains(Pair(kReducersKey, "12")));
  EXPECT_THAT(Tuned(ScanThen(many_keys, "select a from t order by a")).changes, IsEmpty());
  EXPECT_THAT(Tuned(ScanThen(many_keys, "")).changes, IsEmpty());
  EXPECT_THAT(Tuned(ScanThen({Reducing(100, 1'000'000, 1)})).changes, IsEmpty());
}

TEST(Tune, LeavesCountsAloneWhereTheResultDependsOnThem) {
  const std::vector reducers(2, Reducing(120, 1'000'000, 1'000'000));
  for (const char* sql : {"select a from t SORT BY a", "select a from t cluster by a",
                          "select transform(a) using 'uniq' as b from t", "select rand(7) from t",
                          "select a from t tablesample(5 rows) s"}) {
    const Tuning tuning = Tuned(ScanThen(reducers, sql));
    EXPECT_THAT(tuning.changes, IsEmpty()) << sql;
    EXPECT_THAT(tuning.notes, Contains(HasSubstr("left alone"))) << sql;
    EXPECT_EQ(Tuned(Sharer().Shared(ScanThen(reducers, sql))).notes, tuning.notes) << sql;
    EXPECT_THAT(FindingsOf(ScanThen(reducers, sql)).findings.at(0).remedy.set, IsEmpty()) << sql;
  }
  for (const char* sql : {"select 'sort by', rand() from t -- cluster by a",
                          "select rank() over (distribute by a sort by b) from t"})
    EXPECT_EQ(Tuned(ScanThen(reducers, sql)).changes.size(), 1U) << sql;
}

TEST(Tune, DrawsNoCurveWhereTheResultDependsOnTheCount) {
  const auto curves = [](const char* sql) {
    const Dag dag = ScanThen(std::vector(2, Reducing(120, 1'000'000, 1'000'000)), sql);
    Forecaster forecaster(dag, {});
    return tuning::CountCurves(forecaster).size();
  };
  EXPECT_GT(curves("select a from t group by a"), 0U);
  EXPECT_EQ(curves("select a from t sort by a"), 0U);
}

TEST(Tune, ShrinksAContainerWithItsHeapAndBuffers) {
  const Tuning tuning = Tuned(Roomy(500, "-server -Xms3g -Xmx3500m -XX:+UseG1GC"));

  EXPECT_THAT(tuning.Set(),
              ElementsAre(Pair(kContainerSizeKey, "1024"),
                          Pair(kJavaOptionsKey, "-Xmx819m -server -XX:+UseG1GC"),
                          Pair(kSortBufferKey, "327"), Pair(kUnorderedBufferKey, "81")));
  EXPECT_THAT(tuning.Undo(),
              Contains(Pair(kJavaOptionsKey, "-server -Xms3g -Xmx3500m -XX:+UseG1GC")));
}

TEST(Tune, ShrinksNoContainerWithoutEvidenceOrWithOptionsThatItCannotSetAgain) {
  EXPECT_THAT(Tuned(Roomy(0, "-Xmx3500m")).changes, IsEmpty());
  EXPECT_THAT(Tuned(Roomy(2500, "-Xmx3500m")).changes, IsEmpty());
  for (const char* options : {"-Xmx3g -Dpassword=***", "-Xmx3g; drop table t", "-Xmx3g ${x}"})
    EXPECT_THAT(Tuned(Roomy(500, options)).changes, IsEmpty()) << options;
  const Tuning unknown = Tuned(Roomy(500, std::nullopt));
  EXPECT_THAT(unknown.changes, IsEmpty());
  EXPECT_THAT(unknown.notes, Contains(HasSubstr("the logs lack hive.tez.java.opts")));
}

TEST(Tune, TurnsOnReuseForANewSession) {
  Dag dag = RunBuilder({.containers = 6, .launch = 2, .warm_up = 2, .reuse = false})
                .Add("Map 1", std::vector<TaskSpec>(120, {.seconds = 2}))
                .Build();
  dag.vertices[0].groupings.clear();
  dag.session_settings = Whole({{std::string(kContainerReuseKey), "false"}});
  const Tuning tuning = Tuned(dag);

  EXPECT_THAT(tuning.Set(), ElementsAre(Pair(kContainerReuseKey, "true")));
  EXPECT_TRUE(tuning.Set().NeedNewSession());
  EXPECT_LE(tuning.forecast.duration_ms->low, 44'000);
  EXPECT_GE(tuning.forecast.duration_ms->high, 44'000);
}

TEST(Tune, WarnsOfAChangeThatHarmsInAnOpenSession) {
  Dag dag = RunBuilder({.containers = 6, .launch = 10, .warm_up = 13, .reuse = false})
                .Add("Map 1", std::vector<TaskSpec>(6, {.seconds = 5}))
                .Add("Reducer 2", {Reducing(12, 1'000'000, 1'000'000)}, {"Map 1"})
                .Build();
  dag.sql = "select a from t group by a";
  dag.vertices[0].groupings.clear();
  dag.session_settings = Whole({{std::string(kContainerReuseKey), "false"}});

  EXPECT_THAT(Tuned(dag).changes.at(1).reason, HasSubstr("only in a new session"));
}

TEST(Tune, RaisesASortBufferThatSpills) {
  const TaskSpec spilling{.seconds = 100,
                          .counters = {{"OUTPUT_RECORDS", 1'000'000},
                                       {"SPILLED_RECORDS", 3'000'000},
                                       {"OUTPUT_BYTES", 150 * kMiB},
                                       {"ADDITIONAL_SPILL_COUNT", 20},
                                       {"COMMITTED_HEAP_BYTES", 3 * kGiB}}};
  Dag dag = RunBuilder({.containers = 6}).Add("Map 1", std::vector(6, spilling)).Build();
  dag.vertices[0].groupings.clear();

  EXPECT_THAT(Tuned(dag).Set(), ElementsAre(Pair(kSortBufferKey, "256")));
}

TEST(Tune, SavesMemoryByStartingReducersLater) {
  std::vector<TaskSpec> scans(2, {.seconds = 300});
  Dag dag = RunBuilder({.containers = 12, .launch = 1})
                .Add("Map 1", scans)
                .Add("Reducer 2", std::vector(10, Reducing(20, 1'000'000, 1'000'000)), {"Map 1"})
                .Build();
  dag.vertices[0].groupings.clear();
  const Tuning tuning = Tuned(dag, Goal::kCost);

  EXPECT_THAT(Tuned(dag).changes, IsEmpty());
  EXPECT_EQ(tuning.changes.at(0).kind, "slow-start");
  EXPECT_LT(tuning.forecast.memory_mb_seconds, *dag.memory_mb_seconds / 3);
  EXPECT_LE(tuning.forecast.duration_ms->best, 1.05 * *dag.duration_ms);
}

constexpr const char* kJoinSql = "select a from t join u on a = b";

Dag Join(size_t mappers, const std::vector<TaskSpec>& reducers, TextPairs settings,
         int64_t small_bytes = kMiB, std::string sql = kJoinSql) {
  const auto scan = [](int64_t rows, int64_t bytes) {
    return TaskSpec{.seconds = 5,
                    .counters = {{"RECORDS_IN_Map", rows}, {"INPUT_SPLIT_LENGTH_BYTES", bytes}}};
  };
  RunBuilder run({.containers = 12});
  run.Add("Map 1", std::vector(mappers, scan(400'000, 100 * kMiB)));
  run.last().counters.output_bytes = kGiB;
  run.Add("Map 3", {scan(10'000, small_bytes)});
  run.last().counters = {.output_bytes = 200'000, .all = CountersOf({{"OUTPUT_RECORDS", 10'000}})};
  run.Add("Reducer 2", reducers, {"Map 1", "Map 3"});
  run.last().counters.all = CountersOf({{"RECORDS_OUT_OPERATOR_MERGEJOIN_7", 4'300'000}});
  Dag dag = run.Build();
  for (Vertex& vertex : dag.vertices) vertex.groupings.clear();
  dag.sql = std::move(sql);
  if (!settings.empty()) {
    settings.emplace_back(kJavaOptionsKey, "-Xmx900m");
    dag.query_settings = Whole(std::move(settings));
  }
  return dag;
}

/// One reducer has most of the rows.
Dag SkewedJoin(TextPairs settings, int64_t small_bytes = kMiB, std::string sql = kJoinSql) {
  std::vector reducers(4, Reducing(5, 100'000, 50'000));
  reducers[2] = Reducing(200, 4'000'000, 50'000);
  return Join(11, reducers, std::move(settings), small_bytes, std::move(sql));
}

TEST(Tune, MakesAMapJoinWithTheLeastThatMustBeSet) {
  const std::string allowed(kMapJoinKey);
  const std::string size(kMapJoinSizeKey);
  const Tuning low = Tuned(SkewedJoin({{size, "1000"}}));

  EXPECT_THAT(low.Set(), ElementsAre(Pair(size, std::to_string(22 * kMiB))));
  EXPECT_THAT(low.Undo(), ElementsAre(Pair(size, "1000")));
  EXPECT_THAT(low.lasting_fixes, IsEmpty());
  EXPECT_THAT(With(SkewedJoin({{allowed, "true"}, {size, "1000"}}), allowed, "true").notes,
              Contains(HasSubstr(size + "=20971520")));
  EXPECT_NEAR(low.forecast.duration_ms->best, 5000 + 5000 + 215'000.0 / 11, 7000);
  EXPECT_THAT(Tuned(SkewedJoin({{allowed, "false"}, {size, "99999999"}})).Set(),
              ElementsAre(Pair(allowed, "true")));
}

TEST(Tune, AMapJoinThatGainsDoesNotHideReducersThatGainMore) {
  TaskSpec reducer = Reducing(300, 1'605'000, 1'500'000);
  reducer.counters.insert(reducer.counters.end(), {"CPU_MILLISECONDS", 3000});
  Dag dag = Join(8, {reducer, reducer}, {{std::string(kMapJoinSizeKey), "1000"}});
  dag.vertices[0].task_memory_mb = At(4096);
  dag.vertices[0].headroom_mb = At(12 * 4096);

  EXPECT_LT(With(dag, kMapJoinSizeKey, "30000000").duration_ms->best, 0.8 * *dag.duration_ms);
  EXPECT_THAT(Tuned(dag).Set(), ElementsAre(testing::Key(kReducersKey)));
}

TEST(Tune, MakesNoMapJoinThatMightNotComeOrNotFit) {
  const TextPairs low = {{std::string(kMapJoinSizeKey), "1000"}};
  for (const Dag& dag : {SkewedJoin({}), SkewedJoin(low, 20 * kMiB),
                         SkewedJoin({{std::string(kMapJoinSizeKey), "99999999"}}),
                         SkewedJoin(low, kMiB, "select a from u LEFT JOIN t on a = b"),
                         SkewedJoin(low, kMiB, "select b from u where b in (select a from t)")}) {
    EXPECT_THAT(Tuned(dag).changes, IsEmpty()) << dag.sql;
    EXPECT_THAT(With(dag, kMapJoinSizeKey, "2000").missing, HasSubstr("another plan"));
  }
}

TEST(Forecast, TasksWithHardlyAnyRowsAreNearlyAllFixedCost) {
  std::mt19937 random(18);
  std::vector<TaskSpec> reducers(600);
  for (TaskSpec& task : reducers)
    task = Reducing(0.2 + random() % 200 / 1e3, 150 + random() % 99, 50);
  const Dag dag = ScanThen(reducers);

  // Together they took 180 s.
  EXPECT_LT(With(dag, kReducersKey, "1").duration_ms->best, 10'000 + 9000);
}

TEST(Forecast, TheRangeCoversHeavyRowsInShortTasksOfOneSize) {
  const Dag dag = ScanThen(std::vector(600, Reducing(0.3, 1800, 1200)));

  // Half of each task may be work on its rows, which one reducer would have to do alone.
  EXPECT_GT(With(dag, kReducersKey, "1").duration_ms->high, 10'000 + 600 * 150);
  EXPECT_THAT(Tuned(dag).Set(), ElementsAre(Pair(kReducersKey, "12")));
}

TEST(Forecast, ShortTasksVaryMoreFromRunToRunThanLongOnes) {
  const auto least_share = [](double seconds) {
    const Dag dag =
        RunBuilder({.containers = 12, .launch = 0.1})
            .Add("Map 1", std::vector<TaskSpec>(12 * 120 / seconds, {.seconds = seconds}))
            .Build();
    return 1.0 * Forecaster(dag, {}).Predict({}).duration_ms->low / *dag.duration_ms;
  };
  EXPECT_LT(least_share(0.5), 0.7);
  EXPECT_GT(least_share(60), 0.9);
}

TEST(FixedShare, FindsTheTruthWhereSizesDifferAndDoubtsWhereTheyDoNot) {
  std::mt19937 random(18);
  for (const double share : {0.02, 0.3, 0.6, 0.9}) {
    std::vector<simulation::TaskSample> tasks(40);
    for (auto& [size, ms] : tasks) {
      size = 10'000 + random() % 180'000;
      ms = 20'000 * (share + (1 - share) * size / 100'000) * (0.97 + random() % 60 / 1e3);
    }
    tasks[7].ms *= 10;
    EXPECT_NEAR(FixedShare(tasks, 100'000, {200, 0.01}, 0), share, 0.08);
    EXPECT_LT(FixedShare(tasks, 100'000, {200, 0.01}, -1), share);
    EXPECT_GT(FixedShare(tasks, 100'000, {200, 0.01}, 1), share);
  }
  const std::vector<simulation::TaskSample> alike(40, {20'000, 500});
  EXPECT_LT(FixedShare(alike, 20'000, {200, 0.01}, -1), 0.25);
  EXPECT_GT(FixedShare(alike, 20'000, {200, 0.01}, 1), 0.75);
}

TEST(Forecast, AnEarlierRunTellsFixedFromVariableCost) {
  // A task takes 30 s, and 30 s for each million rows.
  const Dag earlier = ScanThen(std::vector(12, Reducing(40, 333'333, 333'333)));
  const Dag dag = ScanThen(std::vector(2, Reducing(90, 2'000'000, 2'000'000)));
  simulation::TaskSamples samples;
  simulation::AddSamples(earlier, samples);
  const simulation::Scenario eight{{SettingValues().Set(kReducersKey, 8)}};

  EXPECT_LT(Forecaster(dag, {}).Predict(eight).duration_ms->best, 40'000);
  EXPECT_NEAR(Forecaster(dag, {}, samples).Predict(eight).duration_ms->best, 55'000, 2000);
}

TEST(Forecast, IsUnknownWhereTheLogsCannotSupportIt) {
  const auto missing = [](const auto& damage) {
    Dag dag = ScanThen({Reducing(10, 100, 100)});
    damage(dag);
    const Forecast forecast = Forecaster(dag, {}).Predict({});
    return forecast.duration_ms ? "" : forecast.missing;
  };
  EXPECT_EQ(missing([](Dag&) {}), "");
  EXPECT_THAT(missing([](Dag& dag) { dag.state = {"FAILED"}; }), HasSubstr("did not succeed"));
  EXPECT_THAT(missing([](Dag& dag) { dag.attempt = 2; }), HasSubstr("restarted"));
  EXPECT_THAT(missing([](Dag& dag) { dag.vertices[0].llap = true; }), HasSubstr("LLAP"));
  EXPECT_THAT(missing([](Dag& dag) { dag.vertices[0].task_list.pop_back(); }),
              HasSubstr("attempts of Map 1"));
  EXPECT_THAT(missing([](Dag& dag) { dag.vertices[1].upstream.clear(); }), HasSubstr("edges into"));
  EXPECT_THAT(missing([](Dag& dag) { dag.vertices[0].upstream = {"Reducer 2"}; }),
              HasSubstr("cycle"));
  const Dag dag = ScanThen({Reducing(10, 1'000'000, 1'000'000)});
  EXPECT_THAT(With(dag, kReducersKey, "2000000000").missing, HasSubstr("that are simulated"));
  EXPECT_THAT(With(dag, kSortBufferKey, "5000").missing, HasSubstr("does not fit"));
}

TEST(Division, SharesAddUpAndKeepWhatCannotBeDivided) {
  std::mt19937 random(18);
  for (int round = 0; round < 500; ++round) {
    const int64_t logged = 1 + random() % 20;
    const int64_t tasks = 1 + random() % 60;
    const int luck = round % 3 - 1;
    const Vertex vertex{.input_splits = At(logged + random() % 2 * 100),
                        .length_per_group = At(500)};
    simulation::MeasuredVertex measured{.vertex = &vertex,
                                        .keys = 1 + random() % (1 << round % 20)};
    for (int64_t i = 0; i < logged; ++i) {
      const double size = 1 + random() % (random() % 8 == 0 ? 9000 : 500);
      measured.tasks.push_back({.size = size, .bytes = size});
    }
    const Prediction grouping{.wanted = 1 + random() % 60, .splits = vertex.input_splits};
    const std::vector<double> shuffled = DivideShuffle(measured, tasks, luck, 0, round % 2 == 0);
    for (const auto& shares : {shuffled, DivideScan(measured, tasks, luck, grouping)}) {
      ASSERT_EQ(std::ssize(shares), tasks);
      ASSERT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 1e-9) << round;
      ASSERT_GE(std::ranges::min(shares), -1e-9) << round;
    }
    if (HotKeyShares(measured).empty()) {
      ASSERT_LE(std::ranges::count_if(shuffled, [](double share) { return share > 0; }),
                measured.keys);
    }
  }
}

TEST(Division, AFileThatCannotBeSplitStaysOneTask) {
  const Vertex vertex{.input_splits = At(100), .length_per_group = At(100)};
  simulation::MeasuredVertex scan{.vertex = &vertex};
  scan.tasks.assign(5, {.size = 100, .bytes = 100});
  scan.tasks.push_back({.size = 500, .bytes = 500});

  EXPECT_EQ(DivideScan(scan, 50, 0, {.wanted = 100, .splits = 200}).at(0), 0.5);
}

}  // namespace
}  // namespace tezlens::test::tune_test

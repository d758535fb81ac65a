#include <gmock/gmock.h>

#include <random>

#include "rules/advice/compare.h"
#include "rules/advice/pairing.h"
#include "rules/advice/whatif.h"
#include "tests/rules/advice/simulated_run.h"

namespace tezlens::test::advice_test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr int64_t kMiB = 1 << 20;

SimulatedTable EvenTable(int files, int64_t largest) {
  SimulatedTable table;
  for (int i = 1; i <= files; ++i) table.files.push_back(largest * i / files);
  return table;
}

Change Setting(std::string_view key, const std::string& value) {
  return {SettingValues().Set(key, value)};
}

std::vector<ListedFile> Listing(const SimulatedTable& table, const std::string& suffix) {
  std::vector<ListedFile> files = {{"t/_SUCCESS", 0}, {"t/.hive-staging/0", 99}};
  for (const int64_t size : table.files) {
    files.push_back({"t/" + std::to_string(files.size()) + suffix, size});
  }
  return files;
}

Vertex AutoReducer(int64_t planned, int64_t expected_bytes, int64_t tasks) {
  Vertex vertex{.name = "Reducer 2", .route = Route::kReducer};
  vertex.planned_tasks = planned;
  vertex.tasks = tasks;
  vertex.reduction.auto_parallel = true;
  vertex.reduction.target_bytes = kDefaultBytesPerReducer;
  vertex.reduction.expected_bytes = expected_bytes;
  return vertex;
}

/// Two source groups of 30 splits, too few to pack, so that Tez logs the size of neither.
Vertex UnsizedGroups(int64_t slots) {
  Vertex vertex{.name = "Map 1", .route = Route::kHiveGrouping};
  vertex.available_slots = slots;
  vertex.waves = 1.0F;
  vertex.tasks = vertex.input_splits = vertex.input_files = 60;
  vertex.groupings.assign(
      2, {.estimated_tasks = slots / 2, .input_splits = 30, .unreached = slots / 2, .created = 30});
  return vertex;
}

TEST(SettingValues, SizesTakeBinarySuffixes) {
  EXPECT_EQ(PlainValue(kMinSizeKey, "256MB"), "268435456");
  EXPECT_EQ(PlainValue(kMaxSizeKey, "1g"), "1073741824");
  EXPECT_EQ(PlainValue(kMaxSizeKey, "1.5 GiB"), "1610612736");
  EXPECT_EQ(PlainValue(kContainerSizeKey, "4g"), "4096");
  EXPECT_EQ(PlainValue(kWavesKey, "1.70f"), "1.7");
  for (const char* bad : {"", "MB", "1x", "1gg", "1.5", "-5m", "9999999999p", "nan", "infg"}) {
    EXPECT_EQ(PlainValue(kMinSizeKey, bad), std::nullopt) << bad;
  }
  EXPECT_EQ(PlainValue(kWavesKey, "nan"), std::nullopt);
  EXPECT_EQ(PlainValue(kSplitCountKey, "2147483648"), std::nullopt);
  EXPECT_EQ(PlainValue(kBytesPerReducerKey, "0"), std::nullopt);
}

TEST(SettingValues, ASlipFindsItsKey) {
  EXPECT_EQ(NearestKey("tez.grouping.minsize"), kMinSizeKey);
  EXPECT_EQ(NearestKey("tez.grouping.max_size"), kMaxSizeKey);
  EXPECT_EQ(NearestKey("waves"), kWavesKey);
  EXPECT_EQ(NearestKey("hive.vectorized.execution.enabled"), "");
  EXPECT_EQ(ModelledKey("mapred.reduce.tasks"), kReducersKey);
}

TEST(Predict, ALowerMinSizeAlsoCutsSplittableFilesFiner) {
  SimulatedTable table{.files = std::vector<int64_t>(20, 500 * kMiB), .splittable = true};
  const Change change = Setting(kMinSizeKey, "8388608");
  const int64_t truth = Simulate(table, Changed({}, change)).tasks();

  const Prediction prediction = Predict(LoggedVertex(table, {}), change);

  ASSERT_TRUE(prediction.tasks);
  EXPECT_GT(truth, 800);
  EXPECT_NEAR(prediction.tasks.value_or(Estimate()).best, truth, 0.05 * static_cast<double>(truth));
}

TEST(Predict, TheRangeCoversBothReadingsOfMinSizeOnOneLocation) {
  const Prediction prediction =
      Predict(LoggedVertex(EvenTable(8000, 40 * kMiB), {}), Setting(kMinSizeKey, "536870912"));

  const Estimate tasks = prediction.tasks.value_or(Estimate());
  EXPECT_LT(tasks.best, 340);
  EXPECT_GT(tasks.high, 814);
  EXPECT_THAT(prediction.notes, Contains(HasSubstr("localhost")));
}

TEST(Predict, SaysThatItAssumesTheSizesOfSourceGroups) {
  const Change change{SettingValues().Set(kMinSizeKey, 1024 * kMiB).Set(kMaxSizeKey, 1024 * kMiB)};

  const Prediction prediction = Predict(UnsizedGroups(80), change);

  EXPECT_THAT(prediction.notes, Contains(HasSubstr("no size for 2 of the 2 source groups")));
  // Each has 40 × 50 MiB to 40 × 1 GiB: two groups of 1 GiB, or a task for each split.
  const Estimate tasks = prediction.tasks.value_or(Estimate());
  EXPECT_LE(tasks.low, 6);
  EXPECT_GE(tasks.high, 60);
}

TEST(Predict, NamesWhatAFragmentLacks) {
  Vertex vertex = LoggedVertex(EvenTable(8000, 40 * kMiB), {});
  vertex.headroom_mb = {};
  vertex.task_memory_mb = {};
  vertex.settings.clear();

  EXPECT_THAT(Predict(vertex, {.headroom_mb = 1000}).missing, HasSubstr("task memory"));
  EXPECT_THAT(Predict(vertex, Setting(kContainerSizeKey, "512")).missing, HasSubstr("headroom"));
  EXPECT_TRUE(Predict(vertex, Setting(kWavesKey, "1")).tasks);
}

TEST(Predict, ReducersFollowTheirOwnSettings) {
  Vertex fixed{.route = Route::kReducer};
  fixed.planned_tasks = fixed.tasks = 100;
  fixed.reduction.origin = Reduction::Origin::kEstimated;
  // With auto-reduce off, this is Tez's default and says nothing of Hive's setting.
  fixed.reduction.auto_parallel = false;
  fixed.reduction.target_bytes = 104'857'600;

  EXPECT_EQ(Predict(fixed, Setting(kBytesPerReducerKey, "64000000")).tasks,
            (Estimate{398, 397, 400}));
  EXPECT_EQ(Predict(fixed, Setting(kMaxReducersKey, "30")).tasks, Estimate::Exactly(30));
  EXPECT_EQ(Predict(fixed, Setting(kReducersKey, "7")).tasks, Estimate::Exactly(7));
  EXPECT_EQ(Predict(fixed, Setting(kWavesKey, "9")).tasks, Estimate::Exactly(100));
  fixed.reduction.origin = Reduction::Origin::kPlan;
  EXPECT_EQ(Predict(fixed, Setting(kReducersKey, "7")).tasks, Estimate::Exactly(100));
  EXPECT_EQ(Predict(AutoReducer(200, 1000, 25), Setting(kAutoReduceKey, "false")).tasks,
            Estimate::Exactly(100));
}

TEST(Predict, NamesTheReducerBaselineThatItAssumes) {
  Vertex reducer{.name = "Reducer 2", .route = Route::kReducer};
  reducer.planned_tasks = reducer.tasks = 6;
  reducer.reduction.origin = Reduction::Origin::kEstimated;
  const std::string key(kBytesPerReducerKey);
  Dag dag{.stated_settings = {{key, "1000000"}}, .vertices = {reducer}};
  const auto ask = [&](const std::string& value, const SettingValues& conf) {
    return AnswerQuestion(dag, {.change = Setting(key, value), .known = conf})
        .vertices.at(0)
        .prediction;
  };

  for (const char* value : {"500000", "1000000"}) {
    EXPECT_THAT(ask(value, {}).notes,
                Contains(HasSubstr("1,000,000, as in the AM's configuration, and stands or falls "
                                   "with that; --conf")));
  }
  const Prediction told = ask("500000", SettingValues().Set(key, 500'000));
  EXPECT_EQ(told.tasks, Estimate::Exactly(6));
  EXPECT_TRUE(told.notes.empty());
  dag.stated_settings[0].of_dag = true;
  EXPECT_TRUE(ask("500000", {}).notes.empty());
  dag.stated_settings.clear();
  EXPECT_THAT(ask("500000", {}).notes, Contains(HasSubstr("256,000,000, the default")));
}

TEST(Predict, ASizeLimitOfTheAmsIsOnlyAssumed) {
  const Dag dag{.stated_settings = {{std::string(kMaxSizeKey), "268435456"}},
                .vertices = {LoggedVertex(EvenTable(8000, 40 * kMiB), {})}};

  const Prediction prediction =
      AnswerQuestion(dag, {.change = Setting(kWavesKey, "0.1")}).vertices.at(0).prediction;

  EXPECT_EQ(prediction.limited_by, Limit::kMaxSize);
  EXPECT_THAT(prediction.notes, Contains(HasSubstr("assumed to be the AM's, 256")));
}

TEST(Predict, AbsurdNumbersGiveAnOrderedRangeOrAReason) {
  std::mt19937 random(9);
  const auto number = [&]() -> Number {
    constexpr std::array<int64_t, 9> kEdges = {INT64_MIN, -1,        0,        1,        2,
                                               900,       INT32_MAX, 1L << 50, INT64_MAX};
    return kEdges.at(random() % kEdges.size());
  };
  const Vertex sound = LoggedVertex(EvenTable(2000, 200 * kMiB), {});
  for (int round = 0; round < 400; ++round) {
    Vertex vertex = round % 4 == 0 ? AutoReducer(200, 1000, 25) : sound;
    vertex.groupings = sound.groupings;
    Grouping& call = vertex.groupings[0];
    for (Number* field :
         {&vertex.tasks, &vertex.planned_tasks, &vertex.headroom_mb, &vertex.task_memory_mb,
          &vertex.available_slots, &vertex.input_files, &vertex.input_splits,
          &vertex.preferred_split_size, &vertex.reduction.estimate, &vertex.reduction.target_bytes,
          &vertex.reduction.expected_bytes, &call.input_splits, &call.total_length,
          &call.desired_splits, &call.estimated_tasks, &call.locations, &call.created}) {
      if (random() % 5 == 0) *field = random() % 4 == 0 ? Number() : number();
    }
    Change change{.headroom_mb = random() % 2 * 5000};
    for (const auto key : {kMinSizeKey, kMaxSizeKey, kSplitCountKey, kWavesKey, kMaxFactorKey,
                           kBytesPerReducerKey, kContainerSizeKey}) {
      const auto value = PlainValue(key, std::to_string(number().value_or(0)));
      if (value && random() % 4 == 0) change.set.Set(key, *value);
    }

    for (const Prediction& prediction :
         {Predict(vertex, change), AdviseTarget(vertex, number().value_or(0)).prediction}) {
      const Estimate tasks = prediction.tasks.value_or(Estimate());
      ASSERT_TRUE(tasks.low <= tasks.best && tasks.best <= tasks.high) << round;
      ASSERT_EQ(prediction.tasks.has_value(), (prediction.failure + prediction.missing).empty());
    }
    for (const Cause& cause : Compare(sound, vertex).causes) {
      ASSERT_NE(cause.tasks_from, cause.tasks_to);
    }
  }
}

TEST(Target, HoldsWhenTheHeadroomChanges) {
  for (const int64_t hosts : {1, 6}) {
    SimulatedTable table = EvenTable(4000, 80 * kMiB);
    table.hosts = hosts;
    table.sees_localhost = true;

    const TargetAdvice advice = AdviseTarget(LoggedVertex(table, {}), 300);

    EXPECT_TRUE(advice.reached);
    EXPECT_EQ(advice.set.contains(kMinSizeKey), hosts > 1);
    for (const int64_t headroom : {20'000, 690'176, 5'000'000}) {
      EXPECT_NEAR(Simulate(table, Changed({}, {advice.set, headroom})).tasks(), 300, 15);
    }
  }
}

TEST(Target, SaysWhyWholeFilesAreTooFew) {
  const TargetAdvice advice = AdviseTarget(LoggedVertex(EvenTable(30, 4000 * kMiB), {}), 400);

  EXPECT_FALSE(advice.reached);
  EXPECT_TRUE(advice.set.empty());
  EXPECT_THAT(advice.reason, HasSubstr("gives 30 splits"));
  EXPECT_THAT(advice.reason, HasSubstr("400 files or more"));
}

TEST(Target, CutsSplittableFilesFinerToReachMoreTasksThanSplits) {
  const SimulatedTable table{.files = std::vector<int64_t>(10, 640 * kMiB), .splittable = true};
  const SimulatedSettings few_slots{.headroom_mb = 14'400};

  const TargetAdvice advice = AdviseTarget(LoggedVertex(table, few_slots), 500);

  EXPECT_TRUE(advice.reached);
  EXPECT_NEAR(Simulate(table, Changed(few_slots, {advice.set})).tasks(), 500, 50);
}

TEST(Target, ReachesACountBetweenOneAndTwoBlocksToATask) {
  const SimulatedTable table{.files = std::vector<int64_t>(10, 12'800 * kMiB), .splittable = true};
  const SimulatedSettings few_slots{.headroom_mb = 144'000};

  const TargetAdvice advice = AdviseTarget(LoggedVertex(table, few_slots), 750);

  for (const int64_t headroom : {72'000, 144'000, 1'000'000}) {
    EXPECT_NEAR(Simulate(table, Changed(few_slots, {advice.set, headroom})).tasks(), 750, 40);
  }
}

TEST(Target, SmallFilesAreNotTakenToBeSplittable) {
  const TargetAdvice advice = AdviseTarget(LoggedVertex(EvenTable(70, kMiB), {}), 100);

  EXPECT_TRUE(advice.if_splittable);
  EXPECT_LE(advice.prediction.tasks.value_or(Estimate::Exactly(100)).low, 70);
}

TEST(Reducer, ADoubledEstimateShowsAutoReduceThoughTezHadItOff) {
  Vertex doubled{.name = "Reducer 2", .route = Route::kReducer};
  doubled.tasks = doubled.planned_tasks = 6;
  doubled.reduction.auto_parallel = false;
  Vertex unseen = doubled;
  doubled.reduction.origin = Reduction::Origin::kEstimated;
  doubled.reduction.estimate = 3;
  Vertex reduced = unseen;
  reduced.reduction.auto_parallel = true;
  reduced.planned_tasks = 4;
  reduced.tasks = 1;

  EXPECT_EQ(MakePredictor(doubled, {})(Setting(kAutoReduceKey, "false")).tasks,
            Estimate::Exactly(3));
  for (const Vertex& later : {doubled, unseen}) {
    const Comparison comparison = Compare(reduced, later);
    EXPECT_EQ(std::ranges::count(comparison.causes, kAutoReduceKey, &Cause::input), 0);
    EXPECT_EQ(std::ranges::count(comparison.no_effect, kAutoReduceKey, &Cause::input), 0);
    EXPECT_EQ(comparison.unaccounted, 0);
  }
}

TEST(Listing, IsExactForSplittableFilesOnceItReproducesTheLog) {
  SimulatedTable table = EvenTable(300, 900 * kMiB);
  table.splittable = true;
  table.block_size = 64 * kMiB;
  const Dag dag{.vertices = {LoggedVertex(table, {})}};
  const Change change = Setting(kWavesKey, "0.6");

  const VertexAnswer answer =
      AnswerQuestion(dag, {.change = change, .listing = Listing(table, ".txt")}).vertices.at(0);

  EXPECT_TRUE(answer.prediction.exact);
  EXPECT_EQ(answer.prediction.tasks,
            Estimate::Exactly(Simulate(table, Changed({}, change)).tasks()));
}

TEST(Listing, IsNeverExactOnSeveralHosts) {
  SimulatedTable table = EvenTable(2000, 100 * kMiB);
  table.hosts = 8;
  const Dag dag{.vertices = {LoggedVertex(table, {})}};
  const Change change = Setting(kWavesKey, "0.6");
  const int64_t truth = Simulate(table, Changed({}, change)).tasks();

  const Prediction prediction =
      AnswerQuestion(dag, {.change = change, .listing = Listing(table, ".gz")})
          .vertices.at(0)
          .prediction;

  EXPECT_FALSE(prediction.exact);
  EXPECT_LE(prediction.tasks.value_or(Estimate()).low, truth);
  EXPECT_GE(prediction.tasks.value_or(Estimate()).high, truth);
}

TEST(Compare, RanksTheLargerOfTwoChangesFirst) {
  const SimulatedTable table = EvenTable(6000, 80 * kMiB);

  const Comparison comparison =
      Compare(LoggedVertex(table, {}),
              LoggedVertex(table, {.headroom_mb = 600'000, .task_memory_mb = 2880}));

  ASSERT_EQ(comparison.causes.size(), 2);
  EXPECT_EQ(comparison.causes[0].input, "task_memory_mb");
  EXPECT_EQ(comparison.causes[1].Values(), "690,176 → 600,000");
  EXPECT_NEAR(comparison.unaccounted.value_or(99), 0, 10);
}

TEST(Compare, BytesDecideUnderASizeLimitAndHeadroomDoesNot) {
  const Comparison comparison = Compare(LoggedVertex(EvenTable(3000, 2 * kMiB), {}),
                                        LoggedVertex(EvenTable(3000, 6 * kMiB), {900'000}));

  ASSERT_EQ(comparison.causes.size(), 1);
  EXPECT_EQ(comparison.causes[0].input, "total_length");
  EXPECT_EQ(comparison.no_effect.at(0).input, "headroom_mb");
}

TEST(Compare, NeverShowsAGuessedTotalAsLogged) {
  const Comparison unsized = Compare(UnsizedGroups(80), UnsizedGroups(160));
  EXPECT_TRUE(unsized.causes.empty());
  ASSERT_EQ(unsized.no_effect.size(), 1);
  EXPECT_EQ(unsized.no_effect[0].input, "available_slots");

  const auto with_a_small_group = [](int files) {
    Vertex vertex = LoggedVertex(EvenTable(files, 400 * kMiB), {});
    vertex.groupings.push_back(
        {.estimated_tasks = 0, .input_splits = 1, .unreached = 1, .created = 1});
    ++*vertex.tasks;
    return vertex;
  };
  const Vertex before = with_a_small_group(8000);
  const Cause cause = Compare(before, with_a_small_group(16000)).causes.at(0);
  EXPECT_EQ(cause.input, "total_length");
  EXPECT_EQ(cause.before.text, "");
  EXPECT_EQ(cause.before.low, before.total_length.value_or(0) + kDefaultMinSize);
  EXPECT_EQ(cause.before.high, before.total_length.value_or(0) + kDefaultMaxSize);
}

TEST(Compare, ShowsWhatNoInputAccountsFor) {
  const SimulatedTable even{.files = std::vector<int64_t>(4000, 50 * kMiB)};
  SimulatedTable skewed{.files = std::vector<int64_t>(4000, 10 * kMiB)};
  for (int i = 0; i < 10; ++i) skewed.files[i] += 16'000 * kMiB;
  const Vertex before = LoggedVertex(even, {});
  const Vertex after = LoggedVertex(skewed, {});

  const Comparison comparison = Compare(before, after);

  EXPECT_TRUE(comparison.causes.empty());
  EXPECT_EQ(comparison.unaccounted, after.tasks.value_or(0) - before.tasks.value_or(0));
  EXPECT_LT(comparison.unaccounted, -500);
}

TEST(Compare, AReducerFollowsWhatItsSourcesWrote) {
  const Comparison comparison =
      Compare(AutoReducer(200, 1000, 25), AutoReducer(200, 20'000'000'000, 100));

  EXPECT_EQ(comparison.causes.at(0).input, "expected_bytes");
  EXPECT_EQ(comparison.unaccounted, 0);
}

TEST(Pairing, FollowsTablesWhenVerticesAreRenumbered) {
  const auto scan = [](const char* name, const char* table) {
    return Vertex{.name = name, .inputs = {{.table = table}}};
  };
  const Dag before{.vertices = {scan("Map 1", "a"), scan("Map 2", "b")}};
  const Dag after{.vertices = {scan("Map 1", "b"), scan("Map 3", "a"), scan("Map 4", "c")}};

  EXPECT_EQ(PairVertices(before, after),
            (std::vector<VertexPair>{{&before.vertices[0], &after.vertices[1]},
                                     {&before.vertices[1], &after.vertices[0]},
                                     {nullptr, &after.vertices[2]}}));
}

TEST(Waves, ShowConcurrencyTailAndStragglers) {
  Vertex vertex;
  vertex.available_slots = 6;
  for (int64_t i = 0; i < 10; ++i) {
    const int64_t start = 5000 + i / 4 * 1000;
    vertex.task_list.push_back(
        {.index = i, .started_at = start, .finished_at = start + (i == 9 ? 4000 : 1000)});
  }
  vertex.task_list.push_back({.index = 10, .started_at = 5000});

  const Waves waves = WavesAsRun(vertex).value_or(Waves());

  EXPECT_EQ(waves.peak, 4);
  EXPECT_EQ(waves.count(), 3);
  EXPECT_EQ(waves.tasks_in_last(), 2);
  EXPECT_EQ(waves.span_ms, 6000);
  EXPECT_EQ(waves.tail_ms, 4000);
  ASSERT_EQ(waves.stragglers.size(), 1);
  EXPECT_EQ(waves.stragglers[0].index, 9);
  EXPECT_FALSE(WavesAsRun({}));
}

}  // namespace
}  // namespace tezlens::test::advice_test

#include "rules/path/critical_path.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tezlens::test::critical_path_test {
namespace {

constexpr int64_t kEpoch = 1'700'000'000'000;

/// A DAG that is written in seconds from its start. Its vertices have their splits after 1 s.
class PathTest : public testing::Test {
 protected:
  static int64_t At(int64_t seconds) { return kEpoch + 1000 * seconds; }

  Vertex& AddVertex(const std::string& name, std::vector<std::string> upstream = {}) {
    Vertex& vertex = dag_.vertices.emplace_back();
    vertex.name = name;
    vertex.index = std::ssize(dag_.vertices) - 1;
    vertex.route = name.starts_with("Map") ? Route::kHiveGrouping : Route::kReducer;
    vertex.upstream = std::move(upstream);
    vertex.state = {"SUCCEEDED"};
    vertex.started_at = At(1);
    vertex.init_ms = 1000;
    vertex.task_memory_mb = 1000;
    return vertex;
  }

  /// An attempt of the last vertex, with its times of creation, allocation, start and end.
  Attempt& Add(int32_t task, const std::string& container, std::array<int64_t, 4> times,
               const std::string& state = "SUCCEEDED") {
    Vertex& vertex = dag_.vertices.back();
    if (std::ssize(vertex.task_list) <= task) vertex.task_list.push_back({.index = task});
    vertex.tasks = std::ssize(vertex.task_list);
    std::vector<Attempt>& attempts = vertex.task_list.at(task).attempts;
    attempts.push_back({.id = {static_cast<int32_t>(vertex.index.value_or(0)), task,
                               static_cast<int32_t>(attempts.size())},
                        .state = state,
                        .container_id = container,
                        .scheduled_at = At(times[0]),
                        .allocated_at = At(times[1]),
                        .started_at = At(times[2]),
                        .finished_at = At(times[3])});
    return attempts.back();
  }

  std::string Path(int64_t seconds, const std::string& state = "SUCCEEDED") {
    dag_.duration_ms = 1000 * seconds;
    dag_.state = {state};
    TraceDag(dag_);
    std::vector<std::string> parts;
    parts.reserve(dag_.critical_path.size());
    for (const PathSegment& s : dag_.critical_path) {
      parts.push_back(fmt::format("{} {}{}{} {}", Name(s.phase), s.vertex,
                                  s.attempt ? fmt::format("/{}", s.attempt.task) : "",
                                  s.kept_waiting.empty() ? "" : " for " + s.kept_waiting,
                                  s.duration_ms / 1000));
    }
    return fmt::to_string(fmt::join(parts, ", "));
  }

  Dag dag_{.id = "dag_1_0001_1", .started_at = kEpoch};
};

TEST_F(PathTest, AReducerThatOnlyWaitedIsNotTheCause) {
  AddVertex("Map 1");
  Add(0, "a", {1, 2, 4, 100});
  AddVertex("Reducer 2", {"Map 1"});
  Add(0, "b", {1, 2, 4, 102});
  const std::string expected =
      "splits Map 1 1, container_wait Map 1/0 1, launch Map 1/0 2, run Map 1/0 96, "
      "run Reducer 2/0 2, commit  1";
  EXPECT_EQ(Path(103), expected);
  EXPECT_EQ(dag_.bottleneck, "Map 1");
  EXPECT_EQ(dag_.critical_path.at(3).attempt_id, "attempt_1_0001_1_00_000000_0");
  EXPECT_EQ(dag_.memory_mb_seconds, 1000 * (98 + 100));
  dag_.vertices.back().upstream.clear();
  EXPECT_EQ(Path(103), expected) << "without its edge";
}

TEST_F(PathTest, AWaitForAContainerBelongsToTheTaskThatHeldIt) {
  AddVertex("Map 1");
  Add(0, "a", {1, 1, 1, 50});
  AddVertex("Map 2");
  Add(0, "a", {1, 50, 50, 60});
  EXPECT_EQ(Path(60), "splits Map 1 1, run Map 1/0 for Map 2 49, run Map 2/0 10");
}

TEST_F(PathTest, ANewContainerFollowsOneThatWasJustGivenBack) {
  AddVertex("Map 1");
  Add(0, "a", {1, 1, 1, 50});
  Attempt& second = Add(1, "b", {1, 52, 55, 90});
  EXPECT_EQ(Path(90),
            "splits Map 1 1, run Map 1/0 49, container_wait Map 1/1 2, launch Map 1/1 3, "
            "run Map 1/1 35");
  second.allocated_at = second.started_at = At(80);
  EXPECT_EQ(Path(90), "splits Map 1 1, container_wait Map 1/1 79, run Map 1/1 10");
}

TEST_F(PathTest, FailedAttemptsAreRetriesButForTheOneThatFailsTheDag) {
  AddVertex("Map 1").state = {"FAILED"};
  Add(0, "a", {1, 1, 1, 10}, "FAILED");
  Add(0, "b", {10, 10, 10, 30}, "FAILED");
  Add(1, "c", {1, 1, 1, 31}, "KILLED");
  EXPECT_EQ(Path(31, "FAILED"), "splits Map 1 1, retry Map 1/0 9, run Map 1/0 20, commit  1");
}

TEST_F(PathTest, AKilledDagWaitedForItsOldestTaskThatHadInput) {
  AddVertex("Map 1").state = {"KILLED"};
  Add(0, "a", {1, 1, 1, 5});
  Add(1, "b", {1, 1, 2, 500}, "KILLED");
  AddVertex("Reducer 2", {"Map 1"}).state = {"KILLED"};
  Add(0, "c", {1, 1, 1, 501}, "KILLED");
  EXPECT_EQ(Path(501, "KILLED"), "splits Map 1 1, launch Map 1/1 1, run Map 1/1 498, commit  1");
}

TEST_F(PathTest, ALostOutputLeadsThroughTheReaderThatFoundItLost) {
  AddVertex("Map 1");
  Add(0, "a", {1, 1, 1, 10}, "FAILED").termination_cause = "OUTPUT_LOST";
  Add(0, "a", {40, 40, 40, 50}).caused_by = {1, 0, 0};
  AddVertex("Reducer 2", {"Map 1"});
  Add(0, "b", {10, 10, 10, 55}).data_events = {{{0, 0, 0}, At(10)}, {{0, 0, 1}, At(50)}};
  EXPECT_EQ(Path(55),
            "splits Map 1 1, retry Map 1/0 9, run Reducer 2/0 30, run Map 1/0 10, "
            "run Reducer 2/0 5");
}

TEST_F(PathTest, TheTimeOfAnAmThatDiedIsARetry) {
  dag_.attempt = 2;
  AddVertex("Map 1").started_at = At(31);
  Add(0, "a", {1, 1, 1, 10});
  Add(0, "b", {31, 31, 31, 40});
  EXPECT_EQ(Path(40), "splits Map 1 1, retry Map 1/0 9, retry  20, splits Map 1 1, run Map 1/0 9");
}

TEST_F(PathTest, TheWaitForPruningValuesBelongsToTheirProducer) {
  AddVertex("Map 2");
  Add(0, "a", {1, 1, 1, 30});
  Vertex& scan = AddVertex("Map 1");
  scan.started_at = At(32);
  scan.init_ms = 32'000;
  scan.pruning.push_back({.kind = Pruning::kDynamic, .waited_for = {"Map 2"}});
  Add(0, "a", {32, 32, 32, 40});
  EXPECT_EQ(Path(40), "splits Map 2 1, run Map 2/0 29, splits Map 1 2, run Map 1/0 8");
}

TEST_F(PathTest, AHistoryNamesTheProducerOfPruningValuesInTheSplits) {
  AddVertex("Map 2");
  Add(0, "a", {1, 1, 1, 30});
  Vertex& scan = AddVertex("Map 1");
  scan.started_at = At(32);
  scan.init_ms = 32'000;
  Add(0, "a", {32, 32, 32, 40}).data_events = {{{0, 0, 0}, At(30)}};
  EXPECT_EQ(Path(40), "splits Map 2 1, run Map 2/0 29, splits Map 1 2, run Map 1/0 8");
}

TEST_F(PathTest, AnAttemptThatAnAmRecoveredWasScheduledBeforeItStarted) {
  dag_.attempt = 2;
  AddVertex("Map 1");
  Add(0, "a", {30, 2, 12, 30}, "KILLED");
  Add(0, "b", {30, 30, 30, 40});
  EXPECT_EQ(Path(40),
            "splits Map 1 1, container_wait Map 1/0 1, launch Map 1/0 10, retry Map 1/0 18, "
            "run Map 1/0 10");
}

TEST_F(PathTest, VertexTimesAloneGiveACoarserPath) {
  AddVertex("Map 1").duration_ms = 20'000;
  AddVertex("Reducer 2", {"Map 1"}).duration_ms = 25'000;
  EXPECT_EQ(Path(27), "splits Map 1 1, run Map 1 20, run Reducer 2 5, commit  1");
  EXPECT_EQ(dag_.memory_mb_seconds, std::nullopt);
}

TEST_F(PathTest, AConsoleGivesDurationsWithoutStarts) {
  dag_.started_at.reset();
  AddVertex("Map 1").summary_ms = 20'000;
  AddVertex("Map 3").summary_ms = 2'000;
  AddVertex("Reducer 2").summary_ms = 5'000;
  EXPECT_EQ(Path(28), "unknown  3, run Map 1 20, run Reducer 2 5");
  EXPECT_EQ(dag_.critical_path.back().started_at, std::nullopt);
}

TEST_F(PathTest, TimeThatNoLineExplainsIsUnknown) {
  AddVertex("Map 1");
  Add(0, "a", {1, 1, 1, 10});
  AddVertex("Reducer 2", {"Map 1"});
  EXPECT_EQ(Path(100), "splits Map 1 1, run Map 1/0 9, unknown  90");
}

/// Even where times contradict each other, attempts name one another in circles, and lines are
/// missing.
TEST_F(PathTest, SegmentsAlwaysAddUpWithoutGapOrOverlap) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto below = [&](int32_t n) { return static_cast<int32_t>(random() % n); };
  const std::string states[] = {"SUCCEEDED", "SUCCEEDED", "FAILED", "KILLED", ""};
  for (int round = 0; round < 2000; ++round) {
    dag_ = {.id = "dag_1_0001_1", .attempt = 1 + below(2), .started_at = kEpoch};
    for (int v = 0, vertices = below(5); v < vertices; ++v) {
      Vertex& vertex =
          AddVertex(fmt::format("{} {}", below(2) == 0 ? "Map" : "Reducer", v),
                    {fmt::format("Map {}", below(5)), fmt::format("Reducer {}", below(5))});
      vertex.state = {states[below(5)]};
      vertex.duration_ms = 1000 * below(60);
      vertex.init_failed = below(20) == 0;
      for (int task = 0, tasks = below(5); task < tasks; ++task) {
        for (int left = 1 + below(3); left > 0; --left) {
          std::array<int64_t, 4> times = {below(70) - 5, below(70), below(70), below(70)};
          if (below(8) > 0) std::ranges::sort(times);
          Attempt& a = Add(task, std::to_string(below(6)), times, states[below(5)]);
          for (auto* time : {&a.scheduled_at, &a.allocated_at, &a.started_at, &a.finished_at}) {
            if (below(8) == 0) time->reset();
          }
          if (below(3) == 0) a.caused_by = {below(5), below(5), below(2)};
          if (below(2) == 0) a.data_events = {{{below(6) - 1, below(5), below(2)}, At(below(70))}};
        }
      }
    }
    SCOPED_TRACE(Path(60, states[below(4)]));
    int64_t now = kEpoch;
    for (const PathSegment& segment : dag_.critical_path) {
      ASSERT_EQ(segment.started_at, now);
      ASSERT_GT(segment.duration_ms, 0);
      now += segment.duration_ms;
    }
    ASSERT_EQ(now, At(60));
    for (const Vertex& vertex : dag_.vertices) {
      if (dag_.bottleneck.empty()) continue;
      ASSERT_LE(PathMsOf(dag_, vertex.name), PathMsOf(dag_, dag_.bottleneck));
    }
  }
}

/// In a schedule that could have happened, all time has a reason, and work lies within its attempt.
TEST_F(PathTest, APossibleScheduleLeavesNothingUnknown) {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto below = [&](int32_t n) { return static_cast<int32_t>(random() % n); };
  for (int round = 0; round < 500; ++round) {
    dag_ = {.id = "dag_1_0001_1", .started_at = kEpoch};
    std::vector<int64_t> free_at(1 + below(4), 1);
    int64_t input_at = 1;
    for (int v = 1, vertices = 1 + below(4); v <= vertices; ++v) {
      const std::string before = v == 1 ? "" : dag_.vertices.back().name;
      AddVertex(v == 1 ? "Map 1" : fmt::format("Reducer {}", v), {before});
      for (int task = 0, tasks = 1 + below(9); task < tasks; ++task) {
        const auto slot = std::ranges::min_element(free_at);
        const int64_t start = std::max(*slot, input_at);
        *slot = start + 2 + below(30);
        Add(task, std::to_string(slot - free_at.begin()), {input_at, start, start, *slot});
      }
      input_at = std::ranges::max(free_at);
    }
    SCOPED_TRACE(Path(input_at));
    ASSERT_EQ(PathMsOf(dag_, PathSegment::kRun), 1000 * (input_at - 1));
    for (const PathSegment& segment : dag_.critical_path) {
      if (segment.phase != PathSegment::kRun) continue;
      const Attempt& attempt = dag_.vertices.at(segment.attempt.vertex)
                                   .task_list.at(segment.attempt.task)
                                   .attempts.at(0);
      ASSERT_EQ(segment.started_at, attempt.started_at);
      ASSERT_EQ(segment.duration_ms, attempt.duration_ms());
    }
  }
}

}  // namespace
}  // namespace tezlens::test::critical_path_test

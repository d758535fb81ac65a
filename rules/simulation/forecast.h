#pragma once

// A DAG's time and memory under other settings, by simulating it with what one run measured.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rules/advice/predict.h"
#include "rules/query_traits.h"
#include "rules/simulation/map_join.h"
#include "rules/simulation/measured_run.h"
#include "rules/simulation/task_costs.h"

namespace tezlens::simulation {

/// What differs from the logged run.
struct Scenario {
  Change change;
  std::optional<int64_t> containers;  ///< In place of those that YARN would give.
  /// Counts that are known better than from the log alone, as from a listing.
  std::map<const Vertex*, Prediction> counts;
};

struct VertexForecast {
  const Vertex* vertex = nullptr;
  int64_t tasks = 0;
  /// From when it has a running task and all its input, to its end.
  int64_t span_ms_now = 0;
  Estimate span_ms;
};

struct Forecast {
  std::optional<Estimate> duration_ms;  ///< Unset if `missing` says why.
  std::string missing;
  std::optional<int64_t> memory_mb_seconds;
  std::optional<int64_t> replayed_ms;  ///< What the simulation gives with nothing changed.
  std::optional<int64_t> containers_now;
  std::optional<int64_t> containers;
  std::vector<VertexForecast> vertices;  ///< In the order of the DAG's.
  const Vertex* replaced = nullptr;      ///< A reducer whose join would be a map join.
  std::vector<std::string> notes;

  bool Replaces(std::string_view vertex) const {
    return replaced != nullptr && replaced->name == vertex;
  }
};

/// True if the vertex's time changes by enough to tell a user of it.
bool IsNotable(const VertexForecast& vertex, const Dag& dag);

class Forecaster {
 public:
  /// `given` holds settings that the logs leave out. `dag` is checked, has its tasks, and outlives
  /// this.
  Forecaster(const Dag& dag, const SettingValues& given, TaskSamples earlier = {});

  Forecast Predict(const Scenario& scenario);
  /// The same without ranges and notes, in a tenth of the time.
  Forecast PredictLikeliest(const Scenario& scenario);

  const Dag& dag() const { return dag_; }
  const RunSettings& settings() const { return settings_; }
  const QueryTraits& query() const { return query_; }
  /// Its `missing` is also set if the simulation does not reproduce the run.
  const MeasuredRun& run() const { return run_; }
  const std::optional<ShuffleJoin>& convertible_join() const { return join_; }

 private:
  /// Each is -1, 0 or 1: an end of what the logs leave open, or the likeliest.
  struct Leans {
    int overhead = 0;
    int counts = 0;
    int containers = 0;
    int contention = 0;
    int pace = 0;
    int luck = 0;
  };

  /// A scenario in the simulation's terms.
  struct Setup {
    std::string missing;
    std::vector<Prediction> counts;
    Estimate containers;
    double crowding = 1;  ///< Containers on the same nodes, over those of the run.
    double memory_factor = 1;
    bool new_jvms = false;
    bool map_join = false;
    std::optional<int64_t> sort_mb;  ///< If it changes.
    std::vector<std::string> notes;
  };

  struct Outcome {
    double ms = 0;
    double memory_factor = 1;
    std::vector<double> spans_ms;
  };

  bool MayChangePlan(const SettingValues& set) const;
  Setup SetUp(const Scenario& scenario);
  Prediction CountOf(size_t v, const Scenario& scenario);
  void DoubtSingleReducer(size_t v, Prediction& count) const;
  VertexPlan PlanOf(size_t v, const Setup& setup, const SettingValues& set, Leans leans,
                    int64_t containers);
  Schedule Run(const Setup& setup, const SettingValues& set, Leans leans);
  Outcome Compare(const Setup& setup, const SettingValues& set, Leans leans);
  Forecast Begin(const Scenario& scenario, const Setup& setup);
  const Costs& CostsAt(int lean);

  const Dag& dag_;
  RunSettings settings_;
  QueryTraits query_;
  MeasuredRun run_;
  std::optional<ShuffleJoin> join_;
  TaskSamples earlier_;
  Setup unchanged_;
  std::optional<int64_t> replayed_ms_;

  // Kept from one scenario to the next.
  std::array<std::optional<Costs>, 3> costs_;
  std::map<std::pair<int, int>, Schedule> replays_;
  std::vector<Predictor> predictors_;
  std::map<std::pair<size_t, std::string>, Prediction> counts_;
};

}  // namespace tezlens::simulation

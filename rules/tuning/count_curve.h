#pragma once

// A DAG's predicted time against the task count of one of its vertices.

#include <vector>

#include "rules/simulation/forecast.h"

namespace tezlens::tuning {

struct CountCurve {
  struct Point {
    int64_t tasks = 0;
    SettingValues set;  ///< Empty for the count that it ran with.
    simulation::Forecast forecast;
  };

  const Vertex* vertex = nullptr;
  std::vector<Point> points;  ///< By count. There are at least two.
};

/// For the one or two vertices that held the DAG up most, with the settings that tune would try.
/// None if another count could change the query's result.
std::vector<CountCurve> CountCurves(simulation::Forecaster& forecaster);

}  // namespace tezlens::tuning

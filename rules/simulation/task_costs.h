#pragma once

// Splits the logged time of each task into what more tasks would share, and what each would pay.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rules/simulation/fixed_cost.h"
#include "rules/simulation/measured_run.h"

namespace tezlens::simulation {

/// By vertex name, its usual task in each of several runs.
using TaskSamples = std::map<std::string, std::vector<TaskSample>, std::less<>>;

struct VertexCosts {
  double load_ms = 0;   ///< Once in each container.
  double fixed_ms = 0;  ///< In each task.
  std::vector<double>
      variable_ms;  ///< The rest of each task. It may be negative in a very short one.
};

struct Costs {
  Cluster cluster;  ///< With warm-up.
  std::vector<VertexCosts> vertices;
};

/// `lean` is -1 for the least overhead that the run allows, 1 for the most, and 0 for the
/// likeliest.
Costs FitCosts(const MeasuredRun& run, const TaskSamples& earlier, int lean);

/// Adds what a run shows to `samples`.
void AddSamples(const Dag& dag, TaskSamples& samples);

}  // namespace tezlens::simulation

#pragma once

// How much of a task's time it would take with no data at all.

#include <optional>
#include <vector>

namespace tezlens::simulation {

/// A task's size, and its time without waiting, warm-up and broadcasts.
struct TaskSample {
  double size = 0;
  double ms = 0;
};

/// What is usual in Hive. It decides where the tasks are too alike to show their own costs.
struct UsualCosts {
  double fixed_ms = 0;
  std::optional<double> ms_for_size;  ///< Unset if the sizes are unknown.
};

/// Weighs each way to split the tasks' times into a fixed cost and a cost for their size, by how
/// well it fits them and by how usual the two costs are. The result is the fixed cost's share of a
/// task of `size`: the likeliest, or for a `lean` of -1 or 1 an end of its range. `tasks` is not
/// empty.
double FixedShare(const std::vector<TaskSample>& tasks, double size, const UsualCosts& usual,
                  int lean);

}  // namespace tezlens::simulation

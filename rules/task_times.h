#pragma once

#include <cstdint>
#include <optional>

#include "rules/facts.h"

namespace tezlens {

/// How long a vertex's tasks ran.
struct TaskTimes {
  /// A task that starts before `inputs_ready_at` is timed from then: until then it may only wait.
  explicit TaskTimes(const Vertex& vertex, std::optional<int64_t> inputs_ready_at = std::nullopt);

  /// Tasks that ran to their end. One that failed or was killed says nothing of the work's size.
  int64_t timed = 0;
  /// True if more than half of the vertex's tasks are timed, so that the next two stand for it.
  bool known = false;
  /// Of an even number of tasks, the longer of the middle two.
  const Task* median = nullptr;
  const Task* slowest = nullptr;
  int64_t median_ms = 0;
  int64_t slowest_ms = 0;
  /// True if waiting was left out of some task's time.
  bool net_of_waiting = false;
  /// The sum of all tasks' times. Where tasks are not logged, the vertex's time for each task that
  /// could run at once.
  std::optional<int64_t> container_ms;
};

/// When the last vertex that feeds `vertex` ended. Empty if none does, or the log has no times.
std::optional<int64_t> InputsReadyAt(const Dag& dag, const Vertex& vertex);

/// A sum in which unknown parts count for nothing, and which stops at the largest number.
std::optional<int64_t> AddKnown(std::optional<int64_t> a, std::optional<int64_t> b);

}  // namespace tezlens

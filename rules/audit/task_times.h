#pragma once

#include <cstdint>
#include <optional>

#include "rules/facts.h"

namespace tezlens {

/// How long a vertex's tasks ran.
struct TaskTimes {
  explicit TaskTimes(const Vertex& vertex);

  /// Tasks that ran to their end. One that failed or was killed says nothing of the work's size.
  int64_t timed = 0;
  /// True if more than half of the vertex's tasks are timed, so that the next two stand for it.
  bool known = false;
  /// Of an even number of tasks, the longer of the middle two.
  const Task* median = nullptr;
  const Task* slowest = nullptr;
  int64_t median_ms = 0;
  int64_t slowest_ms = 0;
  /// The sum of all tasks' times. Where tasks are not logged, the vertex's time for each task that
  /// could run at once.
  std::optional<int64_t> container_ms;
};

/// A sum in which unknown parts count for nothing, and which stops at the largest number.
std::optional<int64_t> AddKnown(std::optional<int64_t> a, std::optional<int64_t> b);

}  // namespace tezlens

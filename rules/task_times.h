#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// A task is slow if it takes this many times as long as the usual task of its vertex.
constexpr double kSlowRatio = 3;

/// A task that ran to its end, from when it could work.
struct TimedTask {
  const Task* task = nullptr;
  int64_t from = 0;
  int64_t ms = 0;

  int64_t end() const { return from + ms; }
  /// Of its final attempt.
  std::string_view host() const;
  /// Empty if the attempt has no counters. One that it lacks is 0, since a history leaves those
  /// out.
  std::optional<int64_t> Counter(std::string_view name) const;
};

/// How long a vertex's tasks ran.
struct TaskTimes {
  /// A task that starts before `inputs_ready_at` is timed from then: until then it may only wait.
  explicit TaskTimes(const Vertex& vertex, std::optional<int64_t> inputs_ready_at = std::nullopt);

  /// The tasks that take `ratio` times as long as the usual one, and a second more. Slowest first.
  std::vector<const TimedTask*> SlowTasks(double ratio = kSlowRatio) const;

  /// Shortest first. One that failed or was killed says nothing of the work's size, and is left
  /// out.
  std::vector<TimedTask> tasks;
  int64_t timed = 0;  ///< Their number.
  /// True if more than half of the vertex's tasks are timed, so that the rest stands for it.
  bool known = false;
  /// Of an even number of tasks, the longer of the middle two.
  const Task* median = nullptr;
  int64_t median_ms = 0;
  /// The shorter of the middle two, so that one of two tasks can be slow.
  int64_t usual_ms = 0;
  int64_t slowest_ms = 0;
  double work_ms = 0;  ///< The sum of `tasks`.
  /// True if waiting was left out of some task's time.
  bool net_of_waiting = false;
  /// The sum of all tasks' times. Where tasks are not logged, the vertex's time for each task that
  /// could run at once.
  std::optional<int64_t> container_ms;
};

/// When the last vertex that feeds `vertex` ended. Empty if none does, or the log has no times.
/// Where the log does not name a reducer's sources, any vertex may be one that ended before the
/// reducer's first task did.
std::optional<int64_t> InputsReadyAt(const Dag& dag, const Vertex& vertex);

/// The most of these spans, each a start and an end, that overlap.
int64_t PeakOverlap(const std::vector<std::pair<int64_t, int64_t>>& spans);

/// A sum in which unknown parts count for nothing, and which stops at the largest number.
std::optional<int64_t> AddKnown(std::optional<int64_t> a, std::optional<int64_t> b);

}  // namespace tezlens

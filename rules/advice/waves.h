#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

struct Straggler {
  int64_t index = 0;
  int64_t duration_ms = 0;
};

/// How a vertex's tasks really ran.
struct Waves {
  int64_t tasks = 0;  ///< Those with a start and an end.
  std::optional<int64_t> slots;
  /// LLAP calls a task started once a daemon accepts it, though it may then wait there for an
  /// executor. All figures below then count such tasks as running.
  bool includes_queued = false;
  int64_t peak = 1;  ///< The most tasks that ran at once.
  double mean_running = 0;
  int64_t span_ms = 0;  ///< From the first start to the last end.
  int64_t tail_ms = 0;  ///< The end of the span, in which at most half the peak ran.
  int64_t shortest_ms = 0;
  int64_t median_ms = 0;
  int64_t longest_ms = 0;
  std::vector<Straggler> stragglers;  ///< The slow tasks, timed without waiting. Slowest first.

  /// A wave is `peak` tasks, in order of start. The last may have fewer.
  int64_t count() const;
  int64_t tasks_in_last() const { return tasks - (count() - 1) * peak; }
};

/// Nothing if the log has no task times. A task is no straggler for waiting until
/// `inputs_ready_at`.
std::optional<Waves> WavesAsRun(const Vertex& vertex,
                                std::optional<int64_t> inputs_ready_at = std::nullopt);

}  // namespace tezlens

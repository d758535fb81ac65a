#pragma once

// A task beside the other tasks of its vertex: is it slower than its work explains?

#include <functional>
#include <vector>

#include "rules/task_times.h"

namespace tezlens {

/// What loading classes and compiling them may add to the first task of a JVM.
constexpr int64_t kWarmUpAtMostMs = 5000;

struct PeerComparison {
  const TimedTask* timed = nullptr;
  /// The usual task among those that started as this one did: in a new JVM or a used one, and with
  /// or without a broadcast to load. It ran on another host, if any such task did.
  const TimedTask* peer = nullptr;
  bool first_in_jvm = false;
  int64_t peer_ms = 0;  ///< With an allowance, if the peer had an easier start.
  /// The largest ratio to the peer's of its bytes, its rows in and its rows out. Empty without
  /// counters.
  std::optional<double> work;

  /// How long the peer would have taken for that work.
  double expected_ms() const;
  /// True if it took twice as long as expected, and a second more.
  bool lags() const;
  /// True if its time says something of its host: the work is known, and not too short to time.
  bool tests_host() const;
};

/// In the order of `times.tasks`.
std::vector<PeerComparison> CompareWithPeers(const Vertex& vertex, const TaskTimes& times,
                                             const std::function<bool(const Task&)>& first_in_jvm);

/// The bytes that a scan's task read from files, or that a reducer's fetched.
std::optional<int64_t> InputBytes(const Vertex& vertex, const Task& task);

}  // namespace tezlens

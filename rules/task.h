#pragma once

// What the logs say about a vertex's tasks, their attempts and the containers that ran them. Times
// are epoch milliseconds by the AM's clock.

#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "rules/counters.h"
#include "rules/shared_text.h"

namespace tezlens {

/// An attempt within its DAG.
struct AttemptId {
  int32_t vertex = -1;
  int32_t task = -1;
  int32_t number = -1;

  explicit operator bool() const { return vertex >= 0; }
  auto operator<=>(const AttemptId&) const = default;
};

/// The last input that the AM passed on to an attempt.
struct DataEvent {
  AttemptId producer;  ///< None for a split.
  int64_t at = 0;
};

struct Attempt {
  AttemptId id;
  SharedText state;  ///< Empty if its end is not logged.
  SharedText host;
  SharedText container_id;
  std::optional<int64_t> scheduled_at;  ///< When it began to wait for a container.
  std::optional<int64_t> allocated_at;  ///< When it got one, launched or not. From Tez 0.7.1.
  std::optional<int64_t> started_at;    ///< When the container's JVM fetched it.
  std::optional<int64_t> finished_at;
  SharedText termination_cause;  ///< Tez's TaskAttemptTerminationCause.
  SharedText diagnostics;
  /// These two are only in a history, from Tez 0.7.1. The first is the attempt that this one
  /// retries or races, or the one that found its output lost.
  AttemptId caused_by;
  std::vector<DataEvent> data_events;
  CounterList counters;
  Position at;  ///< Its end, or else its start.

  std::optional<int64_t> duration_ms() const;
  /// "DATA_LOCAL", "RACK_LOCAL" or "OTHER_LOCAL". Empty if it asked for no place.
  std::string_view locality() const;
};

/// Its times are those of the attempt that succeeded, or else of the last.
struct Task {
  int64_t index = 0;
  SharedText state;
  bool retried = false;                 ///< That attempt was not its first.
  std::optional<int64_t> scheduled_at;  ///< When it began to wait for a container.
  std::optional<int64_t> started_at;    ///< When it began to run.
  std::optional<int64_t> finished_at;
  std::optional<int64_t> bytes_read;
  std::optional<int64_t> split_bytes;
  std::optional<int64_t> shuffle_bytes;
  Position at;
  std::vector<Attempt> attempts;  ///< Those that are logged, in order.
  int32_t vertex = -1;            ///< Its vertex's index.
  /// Tez times a task from its first attempt on.
  std::optional<int64_t> first_scheduled_at;
  std::optional<int64_t> first_started_at;

  std::optional<int64_t> duration_ms() const;
  /// The attempt that succeeded, or else the last. Null if none is logged.
  const Attempt* FinalAttempt() const;
};

/// Orders containers' ids by their ends. That is where they differ, so it takes one comparison.
struct ByContainerId {
  static uint64_t EndOf(std::string_view id) {
    uint64_t end = 0;
    if (id.size() >= sizeof end) std::memcpy(&end, &id[id.size() - sizeof end], sizeof end);
    return __builtin_bswap64(end);
  }
  bool operator()(std::string_view a, std::string_view b) const {
    return EndOf(a) != EndOf(b) ? EndOf(a) < EndOf(b) : a < b;
  }
};

struct YarnContainer {
  std::string id;
  std::string host;
  std::optional<int64_t> memory_mb;    ///< As YARN granted it. Only the AM's log has it.
  std::optional<int64_t> launched_at;  ///< When its NodeManager accepted it.
  std::optional<int64_t> stopped_at;
  std::optional<int64_t> exit_status;
  int64_t attempts = 0;  ///< Those that are logged, of any DAG.
  Position at;

  std::optional<int64_t> duration_ms() const;
};

}  // namespace tezlens

#pragma once

#include <string>
#include <unordered_map>
#include <utility>

#include "parsers/event/event.h"
#include "src/observation/batch.h"
#include "src/observation/observation.h"
#include "src/observation/scope_key.h"

namespace tezlens {

/// Where the events of one file go once their scope is known.
class ObservationSink {
 public:
  ObservationSink(std::string_view source, Batch& batch);

  /// Empties `events`.
  void Send(const std::string& scope, std::string& events, int32_t attempt = -1) const {
    batch_.Add(scope, source_, attempt, events);
    events.clear();
  }
  void Send(const std::string& scope, const Event& event) const;
  /// Tells a query that it ran a DAG. `at` is the event that shows it.
  void LinkQuery(std::string_view query_id, const TezId& dag, const Event& at) const;
  Batch& batch() const { return batch_; }

 private:
  std::string source_;
  Batch& batch_;
};

/// Numbers the identical events of one thread. They share their time, so the count starts again
/// when the time changes: a passage that was pasted twice then counts once.
class Ordinals {
 public:
  int64_t Next(const Event& event);

 private:
  int64_t time_ = kNoTime;
  std::unordered_map<uint64_t, int64_t> seen_;
};

}  // namespace tezlens

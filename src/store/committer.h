#pragma once

#include <chrono>

#include "src/observation/batch.h"
#include "src/store/checkpointer.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Commits a batch whenever it has filled, and at least once a second.
class Committer {
 public:
  /// A batch of this size fits SQLite's cache, and reaches the disk while the workers scan on.
  static constexpr size_t kBatchBytes = 2 << 20;

  explicit Committer(Database& database) : database_(database), checkpointer_(database) {}

  Batch& batch() { return batch_; }
  /// Call it between blocks, and now and then while waiting for input.
  void Tick();
  void Commit();
  /// Commits, and completes what waits for the end of an ingest.
  void Finish();

 private:
  using Clock = std::chrono::steady_clock;

  Database& database_;
  Checkpointer checkpointer_;
  Batch batch_;
  Clock::time_point committed_at_ = Clock::now();
  Clock::time_point yielded_at_ = committed_at_;  ///< When other writers last had a turn.
  size_t threshold_ = kBatchBytes;
};

}  // namespace tezlens

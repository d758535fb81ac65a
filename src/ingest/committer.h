#pragma once

#include <chrono>
#include <optional>

#include "src/store/batch.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Writes a batch to the database as it fills, and commits at least once a second.
class Committer {
 public:
  /// Small commits fit SQLite's cache, and reach the disk while the workers scan on.
  static constexpr size_t kLargestCommit = 2 << 20;

  explicit Committer(Database& database) : database_(database) {}

  Batch& batch() { return batch_; }
  /// Call it between blocks, and now and then while waiting for input.
  void Tick();
  /// Tick without its commit, which waits for the disk. True if one is due, as it is once
  /// `commit_bytes` are written.
  bool Advance(size_t commit_bytes);
  void Commit();

 private:
  using Clock = std::chrono::steady_clock;

  void Write();

  Database& database_;
  Batch batch_;
  std::optional<Transaction> transaction_;
  Clock::time_point committed_at_ = Clock::now();
  Clock::time_point resume_at_ = committed_at_;
  size_t threshold_ = 0;
  size_t uncommitted_ = 0;
};

}  // namespace tezlens

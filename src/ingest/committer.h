#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <utility>

#include "src/store/batch.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Writes a batch to the database as it fills, and commits at least once a second.
class Committer {
 public:
  /// Small commits fit SQLite's cache, and reach the disk while the workers scan on.
  static constexpr size_t kLargestCommit = 2 << 20;

  /// `on_commit` is called before each commit, which mostly waits for the disk.
  explicit Committer(Database& database, std::function<void()> on_commit = nullptr)
      : database_(database), on_commit_(std::move(on_commit)) {}

  Batch& batch() { return batch_; }
  /// Call it between blocks, and now and then while waiting for input. It commits once
  /// `commit_bytes` are written.
  void Tick(size_t commit_bytes = kLargestCommit);
  void Commit();

 private:
  using Clock = std::chrono::steady_clock;

  void Write();

  Database& database_;
  std::function<void()> on_commit_;
  Batch batch_;
  std::optional<Transaction> transaction_;
  Clock::time_point committed_at_ = Clock::now();
  Clock::time_point resume_at_ = committed_at_;
  size_t threshold_ = 0;
  size_t uncommitted_ = 0;
};

}  // namespace tezlens

#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "src/store/sqlite.h"

namespace tezlens {

/// While it lives, a thread of its own copies the write-ahead log of `writer` into the database.
/// SQLite would do that at the end of a commit, and leave the writer waiting for the disk.
class Checkpointer {
 public:
  explicit Checkpointer(Database& writer);
  Checkpointer(const Checkpointer&) = delete;
  Checkpointer& operator=(const Checkpointer&) = delete;
  ~Checkpointer();

 private:
  /// `pages` is the length of the log.
  void Committed(int pages);
  /// True when a copy is asked for, false at the end.
  bool Wait(const std::stop_token& stop);
  void Work(const std::stop_token& stop);

  Database& writer_;
  const std::string path_;
  const int64_t page_bytes_;
  const int64_t own_interval_;  ///< SQLite's, to be restored.
  int asked_at_ = 0;            ///< The length of the log when a copy was last asked for.

  std::mutex copying_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool wanted_ = false;
  std::jthread thread_;
};

}  // namespace tezlens

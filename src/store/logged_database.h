#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "src/store/sqlite.h"

namespace tezlens {

/// A connection whose write-ahead log is copied into the database by a thread of its own. SQLite
/// would do that at the end of a commit, and leave the writer waiting for the disk.
class LoggedDatabase : public Database {
 public:
  LoggedDatabase(const std::string& uri, const std::string& name);

  /// Call it once, before the first write.
  void EnterWalMode();

 private:
  /// `pages` is the length of the log.
  void Committed(int pages);
  void SetCopying(bool copying);
  /// False if `stop` came first.
  bool WaitUntil(bool copying, const std::stop_token& stop = {});
  void Work(const std::stop_token& stop);

  std::string uri_;
  int64_t page_bytes_ = 0;
  int asked_at_ = 0;          ///< The length of the log when a copy was last asked for.
  bool was_copying_ = false;  ///< When the last commit began.

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::atomic<bool> copying_ = false;  ///< From when a copy is asked for until it has ended.
  std::jthread thread_;
};

}  // namespace tezlens

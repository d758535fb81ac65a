#pragma once

#include <future>
#include <memory>

#include "src/store/sqlite.h"

namespace tezlens {

/// While it lives, another thread copies the write-ahead log into the database, so that the writer
/// does not wait for the disk after each commit.
class Checkpointer {
 public:
  explicit Checkpointer(Database& database);
  Checkpointer(const Checkpointer&) = delete;
  Checkpointer& operator=(const Checkpointer&) = delete;
  ~Checkpointer();

 private:
  void AfterCommit(int pages_in_log);

  Database& database_;
  std::unique_ptr<Database> own_;
  std::future<int> pages_copied_;
  int pages_at_start_ = 0;  ///< In the log, when the last checkpoint began.
};

}  // namespace tezlens

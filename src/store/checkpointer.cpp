#include "src/store/checkpointer.h"

#include <sqlite3.h>

#include <chrono>
#include <exception>

namespace tezlens {
namespace {

/// So many new pages are worth a checkpoint.
constexpr int kPagesAtOnce = 64;
/// The log starts over only if all of it is copied between two commits. At this size the writer
/// waits for that.
constexpr int kLongestLog = 2048;

/// Returns how many pages of the log are in the database. A failure only leaves more for the next.
int Checkpoint(Database& database) {
  int copied = 0;
  sqlite3_wal_checkpoint_v2(database.handle(), "main", SQLITE_CHECKPOINT_PASSIVE, nullptr, &copied);
  // SQLite syncs only once it has copied all, and whoever does that would wait for all of it.
  sqlite3_file* file = nullptr;
  sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  if (file != nullptr && file->pMethods != nullptr) file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
  return copied;
}

}  // namespace

Checkpointer::Checkpointer(Database& database) : database_(database) {
  sqlite3_wal_hook(
      database.handle(),
      [](void* self, sqlite3*, const char*, int pages) {
        try {
          static_cast<Checkpointer*>(self)->AfterCommit(pages);
        } catch (const std::exception&) {
          return SQLITE_IOERR;
        }
        return SQLITE_OK;
      },
      this);
}

Checkpointer::~Checkpointer() { sqlite3_wal_autocheckpoint(database_.handle(), kPagesAtOnce); }

void Checkpointer::AfterCommit(int pages_in_log) {
  if (pages_in_log < pages_at_start_) pages_at_start_ = 0;
  const bool full = pages_in_log >= kLongestLog;
  if (!full && pages_in_log < pages_at_start_ + kPagesAtOnce) return;
  if (pages_copied_.valid()) {
    if (!full && pages_copied_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return;
    // The next commit then starts the log over. Some releases of SQLite lose pages if a checkpoint
    // begins at that moment.
    if (pages_copied_.get() == pages_in_log) return;
  }
  pages_at_start_ = pages_in_log;
  if (full) return void(Checkpoint(database_));
  if (!own_) own_ = database_.OpenAgain();
  pages_copied_ = std::async(std::launch::async, [this] { return Checkpoint(*own_); });
}

}  // namespace tezlens

#include "src/store/logged_database.h"

#include <sqlite3.h>

#include <functional>
#include <utility>

#include "parsers/error.h"

namespace tezlens {
namespace {

/// Small copies reach the disk while the ingest goes on. One large one would all come at its end.
constexpr int64_t kCopyBytes = 1 << 20;
/// The log starts over only if it is all copied between two transactions, which a busy writer never
/// leaves time for. So at this length the writer copies the rest itself.
constexpr int64_t kLongestLog = 8 << 20;

/// A failure loses nothing, as the pages stay in the log, and the next commit meets its cause.
void Copy(Database& database) {
  sqlite3_wal_checkpoint_v2(database.handle(), "main", SQLITE_CHECKPOINT_PASSIVE, nullptr, nullptr);
}

}  // namespace

LoggedDatabase::LoggedDatabase(const std::string& uri, const std::string& name)
    : Database(uri, SQLITE_OPEN_READWRITE, name), uri_(uri) {}

void LoggedDatabase::EnterWalMode() {
  // SQLite does not wait for the lock that this needs, so two new ingests may have to take turns.
  for (int tries = 0;; ++tries) {
    const int code = sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (code == SQLITE_OK) break;
    if (code != SQLITE_BUSY || tries == 500) Fail();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  page_bytes_ = Scalar("PRAGMA page_size").value_or(0);
  const auto hook = [](void* self, sqlite3* /*handle*/, const char* /*name*/, int pages) {
    static_cast<LoggedDatabase*>(self)->Committed(pages);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(handle(), hook, this);
}

void LoggedDatabase::Committed(int pages) {
  if (pages < asked_at_) asked_at_ = 0;
  if (pages * page_bytes_ >= kLongestLog) {
    const std::lock_guard lock(copying_);
    Copy(*this);
  } else if ((pages - asked_at_) * page_bytes_ >= kCopyBytes) {
    asked_at_ = pages;
    if (!thread_.joinable()) thread_ = std::jthread(std::bind_front(&LoggedDatabase::Work, this));
    const std::lock_guard lock(mutex_);
    wanted_ = true;
    wake_.notify_one();
  }
}

bool LoggedDatabase::Wait(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return wake_.wait(lock, stop, [&] { return std::exchange(wanted_, false); }) &&
         !stop.stop_requested();
}

void LoggedDatabase::Work(const std::stop_token& stop) {
  try {
    Database database(uri_, SQLITE_OPEN_READWRITE, name());
    // A connection learns of the log when it first reads.
    database.Scalar("PRAGMA user_version");
    while (Wait(stop)) {
      const std::lock_guard lock(copying_);
      Copy(database);
    }
  } catch (const Error&) {
    // The writer still copies the log at its limit, and when it closes.
  }
}

}  // namespace tezlens

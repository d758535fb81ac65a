#include "src/store/logged_database.h"

#include <sqlite3.h>

#include <functional>
#include <optional>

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
  const auto before_commit = [](void* self) {
    auto& database = *static_cast<LoggedDatabase*>(self);
    database.was_copying_ = database.copying_;
    return SQLITE_OK;
  };
  sqlite3_commit_hook(handle(), before_commit, this);
}

void LoggedDatabase::Committed(int pages) {
  if (pages < asked_at_) asked_at_ = 0;
  if (pages * page_bytes_ >= kLongestLog) {
    WaitUntil(false);
    Copy(*this);
    asked_at_ = 0;
    return;
  }
  // A copy is asked for only with a commit that no earlier one can have taken. One that starts on a
  // log that is all copied can miss the writer starting the log over, and SQLite then loses pages.
  if (was_copying_ || (pages - asked_at_) * page_bytes_ < kCopyBytes) return;
  asked_at_ = pages;
  if (!thread_.joinable()) thread_ = std::jthread(std::bind_front(&LoggedDatabase::Work, this));
  SetCopying(true);
}

void LoggedDatabase::SetCopying(bool copying) {
  const std::lock_guard lock(mutex_);
  copying_ = copying;
  changed_.notify_all();
}

bool LoggedDatabase::WaitUntil(bool copying, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return changed_.wait(lock, stop, [&] { return copying_ == copying; }) && !stop.stop_requested();
}

void LoggedDatabase::Work(const std::stop_token& stop) {
  for (std::optional<Database> database; WaitUntil(true, stop); SetCopying(false)) {
    try {
      // A connection learns of the log when it first reads.
      if (!database)
        database.emplace(uri_, SQLITE_OPEN_READWRITE, name()).Scalar("PRAGMA user_version");
      Copy(*database);
    } catch (const Error&) {
      // The writer still copies the log at its limit, and when it closes.
      database.reset();
    }
  }
}

}  // namespace tezlens

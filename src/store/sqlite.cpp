#include "src/store/sqlite.h"

#include <sqlite3.h>

#include <cstring>

#include "parsers/error.h"

namespace tezlens {
namespace {

/// A writer holds the lock for a second at a time, so only a stuck one is waited for this long.
constexpr int kBusyTimeoutMs = 120'000;

/// SQLite's own handler backs off to 100 ms, and would miss the gaps between a busy writer's
/// commits.
int WaitForLock(void* /*unused*/, int tries) {
  constexpr int kSleepMs = 2;
  sqlite3_sleep(kSleepMs);
  return tries < kBusyTimeoutMs / kSleepMs ? 1 : 0;
}

std::string RemedyFor(int code) {
  switch (code) {
    case SQLITE_NOTADB:
      return "give --db a database that `tezlens ingest` made, or the name of a new file";
    case SQLITE_CORRUPT:
      return "restore it from a copy, or ingest the logs into a new database";
    case SQLITE_FULL:
    case SQLITE_IOERR:
      return "free some disk space and run the command again; what was committed is safe";
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return "wait for the program that is writing to it, and run the command again";
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
      return "check that the file and its folder exist and may be written to";
    default:
      return "";
  }
}

}  // namespace

Statement::Statement(Database& database, std::string_view sql) : database_(database) {
  if (sqlite3_prepare_v2(database.handle(), sql.data(), static_cast<int>(sql.size()), &handle_,
                         nullptr) != SQLITE_OK)
    database.Fail();
}

Statement::~Statement() { sqlite3_finalize(handle_); }

bool Statement::Step() {
  const int code = sqlite3_step(handle_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.Fail();
  return code == SQLITE_ROW;
}

void Statement::Reset() {
  sqlite3_reset(handle_);
  bound_ = 0;
}

void Statement::Bind(int64_t number) { sqlite3_bind_int64(handle_, ++bound_, number); }

void Statement::Bind(double number) { sqlite3_bind_double(handle_, ++bound_, number); }

void Statement::Bind(std::string_view text) {
  text.empty() ? sqlite3_bind_null(handle_, ++bound_)
               : sqlite3_bind_text(handle_, ++bound_, text.data(), static_cast<int>(text.size()),
                                   SQLITE_STATIC);
}

void Statement::Bind(Blob blob) {
  sqlite3_bind_blob64(handle_, ++bound_, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC);
}

std::optional<int64_t> Statement::Integer(int column) const {
  if (sqlite3_column_type(handle_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(handle_, column);
}

std::string_view Statement::Text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(handle_, column))};
}

Database::Database(const std::string& uri, int flags, std::string name)
    : name_(std::move(name)), handle_(nullptr, sqlite3_close_v2) {
  // Counting allocations takes a lock on each.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(uri.c_str(), &handle, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (code != SQLITE_OK) Fail();
  sqlite3_busy_handler(handle, WaitForLock, nullptr);
}

Database::~Database() = default;

void Database::Execute(const std::string& sql) {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) Fail();
}

Statement& Database::Cached(const char* sql) {
  return statements_.try_emplace(sql, *this, sql).first->second;
}

std::optional<int64_t> Database::Scalar(std::string_view sql) {
  Statement statement(*this, sql);
  return statement.Step() ? statement.Integer(0) : std::nullopt;
}

std::unique_ptr<Database> Database::OpenAgain() const {
  // The name is absolute, so it cannot be taken for a URI.
  auto other = std::make_unique<Database>(sqlite3_db_filename(handle(), "main"),
                                          SQLITE_OPEN_READWRITE, name_);
  // A connection learns of the write-ahead log when it first reads.
  other->Scalar("PRAGMA user_version");
  return other;
}

void Database::EnterWalMode() {
  // SQLite does not wait for the lock that this needs, so two new ingests may have to take turns.
  for (int tries = 0;; ++tries) {
    const int code = sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (code == SQLITE_OK) return;
    if (code != SQLITE_BUSY || tries == 500) Fail();
    sqlite3_sleep(20);
  }
}

bool Database::EmptyLog() {
  constexpr int kPatienceMs = 3000;
  sqlite3_busy_timeout(handle(), kPatienceMs);
  const int code =
      sqlite3_wal_checkpoint_v2(handle(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_handler(handle(), WaitForLock, nullptr);
  return code == SQLITE_OK;
}

void Database::Fail() const {
  const int code = sqlite3_errcode(handle()) & 0xFF;
  std::string cause = sqlite3_errmsg(handle());
  const int system = sqlite3_system_errno(handle());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system != 0)
    cause += std::string(": ") + std::strerror(system);
  throw Error("cannot use the database " + name_, cause, RemedyFor(code));
}

Transaction::Transaction(Database& database) : database_(database) {
  database.Execute("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(database_.handle()) == 0)
    sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::Commit() { database_.Execute("COMMIT"); }

}  // namespace tezlens

#include "src/store/open.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "parsers/error.h"
#include "src/output/guard.h"
#include "src/store/migration.h"
#include "src/store/schema.h"
#include "src/store/writer.h"

namespace tezlens {
namespace {

std::string UriOf(const std::string& path, std::string_view options = "") {
  std::string uri = "file:";
  for (const char c : std::filesystem::absolute(path).lexically_normal().string()) {
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return uri.append(options);
}

/// False for a file with nothing in it yet. Throws if it is not ours to use.
bool IsOurs(Database& database) {
  // One statement, since another ingest may be creating the tables right now.
  Statement header(database,
                   "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM "
                   "pragma_application_id, pragma_user_version");
  header.Step();
  if (header.Integer(0) == 0 && header.Integer(2) == 0) return false;
  if (header.Integer(0) != kApplicationId) {
    throw Error("cannot use the database " + database.name(), "it is another program's SQLite file",
                kDatabaseOutput.remedy);
  }
  if (header.Integer(1) > kFormatVersion) {
    throw Error("cannot use the database " + database.name(),
                fmt::format("it has format {}; this build reads up to {}", *header.Integer(1),
                            kFormatVersion),
                "upgrade tezlens, or ingest the logs into a new database");
  }
  return true;
}

bool IsCurrent(Database& database) {
  return IsOurs(database) && database.Scalar("PRAGMA user_version") == kFormatVersion &&
         HasCurrentCache(database);
}

void Upgrade(Database& database) {
  BringUpToDate(database);
  EraseReplacedPages(database);
}

std::unique_ptr<Database> TemporaryCopy(Database& database) {
  auto copy = std::make_unique<Database>("", SQLITE_OPEN_READWRITE, database.name());
  sqlite3_backup* backup = sqlite3_backup_init(copy->handle(), "main", database.handle(), "main");
  sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK) copy->Fail();
  return copy;
}

/// With a new database, SQLite deletes whatever has the name of one of its side files.
void RequireNoStrangerBeside(const std::string& path) {
  constexpr std::pair<const char*, std::string_view> kSideFiles[] = {{"-wal", "\x37\x7f\x06"},
                                                                     {"-journal", "\xd9\xd5\x05"}};
  for (const auto& [suffix, magic] : kSideFiles) {
    const std::string head = HeadOf(path + suffix, magic.size());
    if (!head.empty() && head != magic && head.front() != '\0')
      RefuseOutput(path + suffix, kDatabaseOutput,
                   "SQLite would use that name, and it is not SQLite's file");
  }
}

}  // namespace

void BringUpToDate(Database& database) {
  if (IsCurrent(database)) return;
  Transaction transaction(database);
  if (!IsOurs(database)) CreateStoredTables(database);
  if (database.Scalar("PRAGMA user_version") < kFormatVersion) MigrateFromFormat1(database);
  if (!IsCurrent(database)) {
    ResetCache(database);
    DeriveEverything(database);
  }
  transaction.Commit();
}

std::unique_ptr<Database> OpenForWriting(const std::string& path) {
  std::error_code missing;
  if (std::filesystem::is_other(path, missing))
    RefuseOutput(path, kDatabaseOutput, "it is a device or a pipe");
  RequireOwnIfEmpty(path, kDatabaseOutput);
  if (!std::filesystem::exists(path, missing) || std::filesystem::is_empty(path, missing))
    RequireNoStrangerBeside(path);
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) close(file);
  if ((file < 0 && errno != EEXIST) || access(path.c_str(), R_OK | W_OK) != 0) {
    throw Error("cannot write to the database " + path, std::strerror(errno),
                "give --db a file in a folder that you may write to");
  }
  // SQLite takes a file of one byte for an empty database, and would overwrite it.
  if (std::filesystem::file_size(path, missing) == 1) {
    throw Error("cannot use the database " + path, "file is not a database",
                kDatabaseOutput.remedy);
  }
  auto database = std::make_unique<Database>(UriOf(path), SQLITE_OPEN_READWRITE, path);
  // A scope takes some kilobytes, and smaller pages would be left a third empty. Empty tables are
  // not worth waiting for the disk.
  if (!IsOurs(*database)) database->Execute("PRAGMA page_size = 32768; PRAGMA synchronous = OFF");
  database->EnterWalMode();
  database->Execute("PRAGMA cache_size = -8000");
  Upgrade(*database);
  database->Execute("PRAGMA synchronous = NORMAL");
  return database;
}

std::unique_ptr<Database> OpenForReading(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    throw Error("cannot read the database " + path, std::strerror(errno),
                "make one with: tezlens ingest --db " + path + " LOGS");
  }
  // Reading a WAL database needs files beside it. Where none can be made, none can be writing.
  const std::filesystem::path folder = std::filesystem::canonical(path).parent_path();
  const bool writable = access(folder.c_str(), W_OK) == 0 && access(path.c_str(), W_OK) == 0;
  const bool frozen =
      access(folder.c_str(), W_OK) != 0 && access((path + "-wal").c_str(), F_OK) != 0;
  // Only a connection that may write removes those files when it closes.
  auto database =
      std::make_unique<Database>(UriOf(path, frozen ? "?immutable=1" : ""),
                                 writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, path);
  if (!IsOurs(*database)) {
    // An ingest that was killed before its first commit leaves an empty file.
    database = OpenTemporary();
  } else if (writable) {
    Upgrade(*database);
  } else if (!IsCurrent(*database)) {
    database = TemporaryCopy(*database);
    BringUpToDate(*database);
  }
  database->Execute("PRAGMA query_only = ON");
  return database;
}

std::unique_ptr<Database> OpenTemporaryWithoutTables() {
  auto database = std::make_unique<Database>("", SQLITE_OPEN_READWRITE, "in the temporary folder");
  database->Execute(
      "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA "
      "cache_size = -16000");
  return database;
}

std::unique_ptr<Database> OpenTemporary() {
  std::unique_ptr<Database> database = OpenTemporaryWithoutTables();
  BringUpToDate(*database);
  return database;
}

}  // namespace tezlens

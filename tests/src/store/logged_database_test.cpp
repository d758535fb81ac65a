#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "src/store/open.h"
#include "tests/support/files.h"

namespace tezlens::test {
namespace {

constexpr size_t kMiB = 1 << 20;

void AddMebibytes(Database& database, int count) {
  for (int i = 0; i < count; ++i)
    database.Execute("INSERT INTO scopes VALUES (hex(randomblob(8)), zeroblob(1 << 20))");
}

TEST(LoggedDatabase, CopiesTheLogWhileTheWriterIsAway) {
  const TempDir dir;
  const std::string path = dir.path("runs.db");
  const std::unique_ptr<Database> database = OpenForWriting(path);
  AddMebibytes(*database, 2);
  for (int tries = 0; tries < 6000 && std::filesystem::file_size(path) < kMiB; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_GE(std::filesystem::file_size(path), kMiB);
}

TEST(LoggedDatabase, ABusyWritersLogStaysShortAndNothingIsLost) {
  const TempDir dir;
  const std::string path = dir.path("runs.db");
  {
    const std::unique_ptr<Database> database = OpenForWriting(path);
    AddMebibytes(*database, 60);
    EXPECT_LT(std::filesystem::file_size(path + "-wal"), 30 * kMiB);
  }
  EXPECT_FALSE(std::filesystem::exists(path + "-wal"));
  const std::unique_ptr<Database> database = OpenForReading(path);
  EXPECT_EQ(database->Scalar("SELECT sum(length(observations)) FROM scopes"), 60 * kMiB);
  EXPECT_EQ(database->Scalar("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}

}  // namespace
}  // namespace tezlens::test

#include "src/store/checkpointer.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "src/store/open.h"
#include "tests/support/files.h"

namespace tezlens::test::checkpointer_test {
namespace {

TEST(Checkpointer, KeepsEveryCommitAndBoundsTheLog) {
  const TempDir dir;
  const std::string path = dir.path("runs.db");
  constexpr int kMib = 120;
  {
    const auto database = OpenForWriting(path);
    database->Execute("CREATE TABLE filler (bytes)");
    const Checkpointer checkpointer(*database);
    for (int i = 0; i < kMib; ++i) database->Execute("INSERT INTO filler SELECT zeroblob(1 << 20)");
    EXPECT_LT(std::filesystem::file_size(path + "-wal"), 70U << 20);
  }
  EXPECT_FALSE(std::filesystem::exists(path + "-wal"));
  const auto database = OpenForReading(path);
  EXPECT_EQ(database->Scalar("SELECT sum(length(bytes)) >> 20 FROM filler"), kMib);
  EXPECT_EQ(database->Scalar("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}

}  // namespace
}  // namespace tezlens::test::checkpointer_test

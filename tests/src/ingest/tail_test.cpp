#include "src/ingest/tail.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/files.h"

namespace tezlens::tail_test {
namespace {

TEST(Tail, DropsTheLineThatATruncationCutsWhileItCatchesUp) {
  const std::string line =
      "2024-01-01 00:00:00,000 INFO [main] Number of split groups: 123456789\n";
  // The first block ends within a count.
  const size_t blank = (kBlockBytes + 4) % line.size();
  std::string text(blank, '\n');
  while (text.size() < 3 * kBlockBytes) text += line;
  const test::TempDir dir;
  const std::string path = dir.Write("am.log", text);
  Batch batch;
  Scanner scanner;
  BlockBuffer buffer;
  const std::unique_ptr<Tail> tail = Tail::Open({.path = path}, "am.log", batch);
  ASSERT_TRUE(tail->Read(scanner, buffer));
  std::filesystem::resize_file(path, 0);
  EXPECT_FALSE(tail->Read(scanner, buffer));
  EXPECT_TRUE(tail->ended());
  EXPECT_EQ(tail->report().records, (kBlockBytes - blank) / line.size());
  EXPECT_EQ(tail->report().rejected, 0);
}

}  // namespace
}  // namespace tezlens::tail_test

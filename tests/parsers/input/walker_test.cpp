#include "parsers/input/walker.h"

#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "parsers/error.h"
#include "parsers/input/input.h"
#include "tests/support/files.h"

namespace tezlens::test::walker_test {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

Lines Walk(const TempDir& dir, const std::string& folder, size_t batch = 100) {
  InputWalker walker({dir.path(folder)}, batch);
  Lines lines;
  while (const auto file = walker.Next()) {
    EXPECT_FALSE(file->named);
    const std::string path = fs::path(file->path).lexically_relative(dir.path(folder));
    lines.push_back(file->skipped.empty() ? path : path + ": " + file->skipped);
  }
  return lines;
}

InputFile Named(const std::string& path) { return InputWalker({path}).Next().value(); }

TEST(InputWalker, GoesDepthFirstInOrderWhateverTheBatch) {
  const TempDir dir;
  for (const char* name : {"d", "b/2", "e", "a", "b/1/x", "b/3", ".c"}) dir.Write(name, "");
  fs::create_directory(dir.path("c"));
  for (const size_t batch : {1, 2, 3, 100}) {
    EXPECT_EQ(Walk(dir, "", batch), (Lines{".c", "a", "b/1/x", "b/2", "b/3", "d", "e"}));
  }
}

TEST(InputWalker, FollowsLinksAndSkipsWhatWouldLoopOrHang) {
  const TempDir dir;
  dir.Write("other/log", "");
  fs::create_directory(dir.path("logs"));
  fs::create_symlink("nowhere", dir.path("logs/broken"));
  fs::create_symlink("/dev/null", dir.path("logs/device"));
  ASSERT_EQ(mkfifo(dir.path("logs/fifo").c_str(), 0600), 0);
  fs::create_symlink("../other", dir.path("logs/linked"));
  fs::create_symlink("../logs", dir.path("other/back"));
  fs::create_symlink("self", dir.path("logs/self"));
  fs::create_symlink("..", dir.path("logs/up"));
  EXPECT_EQ(Walk(dir, "logs"),
            (Lines{"broken: a broken link, or removed meanwhile", "device: a device",
                   "fifo: a FIFO", "linked/back: a loop of symbolic links", "linked/log",
                   "self: a loop of symbolic links", "up: a loop of symbolic links"}));
}

TEST(InputWalker, SkipsWhatIsUnreadable) {
  const TempDir dir;
  fs::permissions(dir.path(), fs::perms::all);
  fs::permissions(dir.Write("file", ""), fs::perms::none);
  fs::create_directory(dir.path("folder"));
  fs::permissions(dir.path("folder"), fs::perms::none);
  const bool root = geteuid() == 0;
  if (root && seteuid(65534) != 0) GTEST_SKIP() << "root can read everything";
  const Lines lines = Walk(dir, "");
  EXPECT_THROW(OpenFile(Named(dir.path("folder")).path), Error);
  ASSERT_TRUE(!root || seteuid(0) == 0);
  fs::permissions(dir.path("folder"), fs::perms::owner_all);
  EXPECT_EQ(lines, (Lines{"file: unreadable: Permission denied",
                          "folder: unreadable: Permission denied"}));
}

TEST(InputWalker, TheStampChangesWithTheFile) {
  const TempDir dir;
  const InputFile before = Named(dir.Write("log", "one\n"));
  EXPECT_TRUE(before.named);
  EXPECT_EQ(before.size, 4);
  EXPECT_EQ(Named(before.path).stamp, before.stamp);
  fs::rename(dir.Write("new", "two\n"), before.path);
  EXPECT_NE(Named(before.path).stamp, before.stamp);
}

TEST(InputWalker, ANamedFifoIsRead) {
  const TempDir dir;
  ASSERT_EQ(mkfifo(dir.path("fifo").c_str(), 0600), 0);
  const InputFile fifo = Named(dir.path("fifo"));
  EXPECT_EQ(fifo.skipped + fifo.stamp, "");
  const std::jthread writer([&dir] { dir.Write("fifo", "line\n"); });
  char buffer[16];
  EXPECT_EQ(OpenFile(fifo.path)->Read(buffer, sizeof buffer), 5);
}

TEST(InputWalker, ANamedInputThatIsMissingIsAnError) {
  const TempDir dir;
  const InputFile missing = Named(dir.path("missing"));
  EXPECT_EQ(missing.skipped, "");
  try {
    OpenFile(missing.path);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.what(), "cannot read " + missing.path);
    EXPECT_EQ(error.cause(), "No such file or directory");
    EXPECT_EQ(error.code(), kExitIo);
  }
}

}  // namespace
}  // namespace tezlens::test::walker_test

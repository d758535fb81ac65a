#include <gmock/gmock.h>

#include <filesystem>

#include "parsers/error.h"
#include "src/share/vocabulary.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::share_key_test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string Unshared(const TempDir& dir, const std::string& key, const std::string& text) {
  return RunCli({"unshare", "--share-key", key, dir.Write("reply.txt", text)}).out;
}

TEST(ShareKey, TurnsPseudonymsBackIntoNamesAndLeavesOtherText) {
  const TempDir dir;
  const std::string key = dir.path("names.key");
  const std::string shared =
      RunCli({"explain", "samples/join", "--counts", "--share-key", key}).out;
  EXPECT_EQ(shared, RunCli({"explain", "samples/join", "--counts", "--share"}).out);
  EXPECT_EQ(Unshared(dir, key, "Compact table_1, not table_99 or my_table_1.\n"),
            "Compact events, not table_99 or my_table_1.\n");
  EXPECT_EQ(Unshared(dir, key, "Table_1 is table\\_1.\n"), "events is events.\n");
  EXPECT_THAT(Unshared(dir, key, "query_2"), HasSubstr("where e.event_dt = '2018-10-19'"));
  EXPECT_THAT(Unshared(dir, key, "hdfs://host_1/path_1"),
              testing::MatchesRegex("hdfs://[^/]+/[a-z/.]+/events/event_dt=2018-10-19[^:]*"));
  EXPECT_EQ(std::filesystem::status(key).permissions(),
            std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

TEST(ShareKey, KeepsANamesPseudonymFromOneOutputToTheNext) {
  const TempDir dir;
  const std::string key = dir.path("names.key");
  const std::vector<std::string> explain = {"explain", "samples/join", "--share-key", key};
  const std::string first = RunCli(explain).out;
  ASSERT_EQ(RunCli({"audit", "samples", "--share-key", key}).status, 0);
  EXPECT_EQ(RunCli(explain).out, first);
  EXPECT_THAT(RunCli({"explain", "samples/session", "--share-key", key}).out,
              Not(HasSubstr("query_1\n")));
}

TEST(ShareKey, WillNotWriteOverAnotherFile) {
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, "samples/join"}).status, 0);
  for (const std::string& path : {dir.Write("notes.key", "precious"), db}) {
    const std::string before = ReadFile(path);
    EXPECT_EQ(RunCli({"explain", "samples/join", "--share-key", path}).status, kExitUsage);
    EXPECT_EQ(RunCli({"unshare", "--share-key", path, "README.md"}).status, kExitUsage);
    EXPECT_TRUE(ReadFile(path) == before);
  }
}

TEST(SharedAudit, LeavesTheDatabasesFindingsAlone) {
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, "samples"}).status, 0);
  ASSERT_EQ(RunCli({"audit", "--db", db, "--share"}).status, 0);
  EXPECT_EQ(RunCli({"sql", "--db", db, "--format", "csv", "SELECT count(*) n FROM findings"}).out,
            "n\n0\n");
}

TEST(SharedSettings, OfJavasOptionsOnlyThoseOnMemoryStay) {
  EXPECT_EQ(MemoryFlagsOf("hive.tez.java.opts", "-Xmx4600m -Dteam=zq -XX:+UseG1GC -Xss1mzq"),
            "-Xmx4600m -XX:+UseG1GC (other options withheld)");
  EXPECT_EQ(MemoryFlagsOf("hive.tez.java.opts", "-Xmx4g -Xms1g"), "-Xmx4g -Xms1g");
  EXPECT_EQ(MemoryFlagsOf("my.own.opts", "-Xmx4g"), "");
  EXPECT_TRUE(IsPlainSetting("tez.am.resource.memory.mb", "2048"));
  EXPECT_FALSE(IsPlainSetting("tez.am.resource.memory.mb", "${zq}"));
}

}  // namespace
}  // namespace tezlens::test::share_key_test

#include <gtest/gtest.h>

#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::ingest_test {
namespace {

constexpr const char* kCutGzip = "\x1F\x8B\x08";

TEST(IngestJson, GivesTheTotals) {
  const TempDir dir;
  const std::string log = ReadFile(Sample("join/syslog_dag_1798195067847_0003_1"));
  dir.Write("logs/whole", log);
  dir.Write("logs/cut", kCutGzip);
  const auto ingest = [&] {
    const CliResult result =
        RunCli({"ingest", "--db", dir.path("db"), "--format", "json", dir.path("logs")});
    EXPECT_EQ(result.status, 3);
    return Json::Parse(result.out);
  };

  const Json first = ingest();

  EXPECT_EQ(first["inputs"].integer(), 1);  // The cut one gave no byte.
  EXPECT_EQ(first["bytes"].integer(), std::ssize(log));
  EXPECT_EQ(first["damaged"].integer(), 1);
  EXPECT_EQ(first["interrupted"].dump(), "false");
  EXPECT_EQ(first["dags"].integer(), 1);
  EXPECT_EQ(ingest()["unchanged"].integer(), 1);
}

TEST(IngestJson, TellsAnUnreadableInputFromAFailedDatabase) {
  const TempDir dir;
  const CliResult damaged =
      RunCli({"ingest", "--db", dir.path("db"), "--format", "json"}, kCutGzip);
  const CliResult failed = RunCli({"ingest", "--db", dir.path("no/db"), "--format", "json"}, "a\n");

  EXPECT_EQ(damaged.status, 3);
  EXPECT_EQ(Json::Parse(damaged.out)["damaged"].integer(), 1);
  EXPECT_EQ(failed.status, 3);
  EXPECT_EQ(failed.out, "");
}

}  // namespace
}  // namespace tezlens::test::ingest_test

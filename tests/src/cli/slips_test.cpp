// What the program says to a mistyped command line.
#include <gmock/gmock.h>

#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::slips_test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Slips, ACommandOrOptionGetsTheNearest) {
  EXPECT_EQ(RunCli({"explian"}).status, 2);
  EXPECT_THAT(RunCli({"explian", "--vertex", "x"}).err, HasSubstr("did you mean explain?"));
  EXPECT_THAT(RunCli({"partitions", "recovr"}).err, HasSubstr("did you mean recover?"));
  EXPECT_THAT(RunCli({"explain", "--vertx", "Map 1"}).err, HasSubstr("did you mean --vertex?"));
  EXPECT_THAT(RunCli({"partitions", "recover", "--tabel=t"}).err,
              HasSubstr("did you mean --table?"));
  EXPECT_THAT(RunCli({"frobnicate"}).err, Not(HasSubstr("did you mean")));
  EXPECT_THAT(RunCli({"sql", "--id", "x"}).err, Not(HasSubstr("did you mean")));
}

TEST(Slips, AnIdInPlaceOfAPathGetsBothWaysToItsLogs) {
  const TempDir dir;
  const std::string id = "application_1700000000000_0042";
  const std::string remedy = "`yarn logs -applicationId " + id +
                             " | tezlens explain`, or `tezlens explain --db FILE --id " + id + "`";
  const std::vector<std::vector<std::string>> commands = {
      {"explain", id},
      {"list", id},
      {"doctor", id},
      {"audit", id},
      {"diff", id, id},
      {"whatif", id, "--target-tasks", "5"},
      {"report", id, "-o", dir.path("r.html")},
      {"ingest", id, "--db", dir.path("runs.db")}};
  for (const auto& command : commands) {
    const CliResult result = RunCli(command);
    EXPECT_EQ(result.status, 3) << command[0];
    EXPECT_THAT(result.err, HasSubstr(remedy)) << command[0];
  }
  EXPECT_THAT(RunCli({"explain", "--db", "runs.db", id}).err, HasSubstr(remedy));
  EXPECT_THAT(RunCli({"explain", "dag_1700000000000_0042_3"}).err,
              HasSubstr("--id dag_1700000000000_0042_3`"));
  EXPECT_THAT(RunCli({"explain", "hive_20161001062303_2a4fb8f5-05db-4930-b47d-de8f91987230"}).err,
              HasSubstr("that is a query id"));
  EXPECT_THAT(RunCli({"explain", id + ".log"}).err, HasSubstr("check the path"));
}

TEST(Slips, AnUnknownColumnGetsTheColumnsOfTheViewsNamed) {
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, Sample("events.log")}).status, 0);
  const auto error = [&](const std::string& query) {
    return RunCli({"sql", "--db", db, query}).err;
  };

  EXPECT_THAT(error("select task from vertices"),
              HasSubstr("did you mean tasks? vertices has the columns "));
  EXPECT_THAT(error("select tasks, nope from vertices order by tasks"),
              Not(HasSubstr("tasks has")));
  EXPECT_THAT(
      error("SELECT nope FROM Dags d JOIN headroom h ON 1"),
      HasSubstr("; headroom has the columns application_id, attempt, read_at, headroom_mb"));
  EXPECT_THAT(error("select 1 from nope"),
              HasSubstr("SELECT from the views: queries, query_phases, dags"));
}

}  // namespace
}  // namespace tezlens::test::slips_test

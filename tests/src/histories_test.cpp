// One session, told by the AM's log, by history JSON and by protobuf.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::histories_test {
namespace {

using testing::HasSubstr;

const std::string kLog = "tests/histories/am.log.gz";
const std::string kJson = "tests/histories/history.txt.gz";
const std::string kProto = "tests/histories/tez-proto";
const std::string kHook = "tests/histories/hive-proto";
const std::string kServer = "tests/histories/hiveserver2.log.gz";
const std::string kDagFile = kProto + "/dag_data/date=2026-12-30/dag_1798603764509_0017_1_1";

class Histories : public testing::Test {
 protected:
  /// Each input is ingested by a command of its own.
  std::string Database(const std::vector<std::string>& inputs) {
    std::string db = dir_.path(fmt::format("{}.db", ++databases_));
    for (const std::string& input : inputs) {
      const CliResult result = RunCli({"ingest", "--db", db, input});
      EXPECT_EQ(result.status, 0) << result.err;
      EXPECT_THAT(result.err, HasSubstr(" 0 rejected"));
    }
    return db;
  }

  /// A history leaves out the counters that are 0, and has no container's size.
  static std::string SharedFacts(const std::string& db) {
    return Rows(db, "SELECT * FROM attempts") + Rows(db, "SELECT * FROM tasks") +
           Rows(db, "SELECT * FROM counters WHERE value <> 0 ORDER BY 1, 2, 3, 4, 5") +
           Rows(db, "SELECT container_id, host, launched_at, attempts FROM containers");
  }

  TempDir dir_;
  int databases_ = 0;
};

TEST_F(Histories, AloneOrTogetherInAnyOrderTheyGiveTheSameAttemptsAndCounters) {
  const std::string of_log = Database({kLog});
  EXPECT_EQ(Rows(of_log, "SELECT state, count(*) FROM attempts GROUP BY 1"),
            "FAILED,3\nKILLED,1\n");
  const std::string facts = SharedFacts(of_log);
  EXPECT_EQ(SharedFacts(Database({kJson})), facts);
  EXPECT_EQ(SharedFacts(Database({kProto})), facts);
  std::vector<std::string> inputs = {kLog, kJson, kProto};
  std::ranges::sort(inputs);
  const std::string first = DumpViews(Database(inputs));
  do {
    const std::string db = Database(inputs);
    EXPECT_EQ(SharedFacts(db), facts);
    EXPECT_EQ(DumpViews(db), first);
  } while (std::ranges::next_permutation(inputs).found);
}

TEST_F(Histories, JsonAndProtobufGiveTheSameVerticesEdgesAndSettings) {
  const std::string json = Database({kJson});
  const std::string proto = Database({kProto});
  // The JSON file lacks the application's own event, with Tez's version and the session's settings.
  for (const std::string query :
       {"SELECT dag_id, query_id, state, duration_ms FROM dags", "SELECT * FROM vertices",
        "SELECT * FROM edges", "SELECT * FROM settings WHERE scope != 'session'"}) {
    EXPECT_EQ(Rows(json, query), Rows(proto, query)) << query;
  }
  EXPECT_NE(Rows(json, "SELECT * FROM edges"), "");
}

TEST_F(Histories, HivesHookGivesTheQuerysOwnSettingsApartFromTheSessions) {
  const std::string db = Database({kLog, kProto, kHook});
  EXPECT_EQ(Rows(db,
                 "SELECT scope, count(*) > 1000, count(*) = count(DISTINCT key) FROM settings "
                 "WHERE dag_id LIKE '%\\_1' ESCAPE '\\' GROUP BY 1"),
            "query,1,1\nsession,1,1\n");
  EXPECT_EQ(Rows(db, "SELECT DISTINCT value FROM settings WHERE key LIKE '%client.password'"),
            "***\n");
  EXPECT_EQ(Rows(db, "SELECT count(*) FROM settings WHERE value LIKE '%select%count%'"), "0\n");
}

TEST_F(Histories, HivesHookTellsOfEachQueryAsItsLogDoes) {
  const std::string hook = Database({kHook});
  const std::string query = "SELECT query_id, user, state FROM queries";
  EXPECT_NE(Rows(hook, query), "");
  EXPECT_THAT(Rows(Database({kServer}), query), HasSubstr(Rows(hook, query + " LIMIT 1")));
  EXPECT_EQ(Rows(hook, "SELECT DISTINCT started_at LIKE '%Z', duration_ms > 0 FROM queries"),
            "1,1\n");
}

TEST_F(Histories, AFileThatIsStillBeingWrittenGivesItsWholeEvents) {
  const std::string whole = ReadFile(ProjectPath(kDagFile));
  int64_t events = 0;
  for (size_t size = 300; size < whole.size(); size += 997) {
    const CliResult result = RunCli({"doctor", "--format", "json"}, whole.substr(0, size));
    const Json input = Json::Parse(result.out)["inputs"].at(0);
    EXPECT_EQ(input["status"].text(), "read") << size;
    EXPECT_EQ(input["rejected"].integer(), 0);
    EXPECT_GE(input["records"].integer(), events);
    events = input["records"].integer();
  }
  EXPECT_GT(events, 20);
}

TEST_F(Histories, DamageIsNamedAndKeepsWhatCameBefore) {
  std::string bytes = ReadFile(ProjectPath(kDagFile));
  bytes.replace(bytes.size() / 2, 8, "damaged!");
  const CliResult result = RunCli({"list"}, bytes);
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("damaged"));
  EXPECT_THAT(result.out, HasSubstr("dag_1798603764509_0017_1"));
}

TEST_F(Histories, FilesThatAreJoinedInAPipeAreReadAsTheFilesAre) {
  const std::string db = dir_.path("piped.db");
  ASSERT_EQ(
      RunShell(fmt::format("cat {}/*/*/* {} | gzip | tezlens ingest --db {}", kProto, kHook, db))
          .status,
      0);
  EXPECT_EQ(DumpViews(db, false), DumpViews(Database({kProto, kHook}), false));
}

TEST_F(Histories, MergeCarriesCountersAndSettings) {
  const std::string db = dir_.path("merged.db");
  ASSERT_EQ(
      RunCli({"merge", "--db", db, Database({kHook}), Database({kLog}), Database({kProto})}).status,
      0);
  EXPECT_EQ(DumpViews(db), DumpViews(Database({kLog, kProto, kHook})));
}

TEST_F(Histories, RealRunsGiveTheSameFromTheLogAndFromTheHistory) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [run, counts] :
       {std::pair("tez07-q50", "97,97,97\n"), {"tez07-q50-container-reuse", "97,28,28\n"}}) {
    const std::string folder = Shared("real-logs/whole/") + run;
    std::vector<std::string> facts;
    for (const std::string files : {"syslog*", "history*"}) {
      const std::string db = dir_.path(fmt::format("{}.db", ++databases_));
      ASSERT_EQ(RunShell(fmt::format("tezlens ingest --db {} {}/{}", db, folder, files)).status, 0);
      EXPECT_EQ(
          Rows(db,
               "SELECT count(*), count(DISTINCT container_id), (SELECT count(*) FROM containers "
               "WHERE attempts > 0) FROM attempts"),
          counts);
      facts.push_back(Rows(db, "SELECT * FROM attempts") +
                      Rows(db, "SELECT * FROM counters WHERE value <> 0 ORDER BY 1, 2, 3, 4, 5"));
    }
    EXPECT_EQ(facts.front(), facts.back());
  }
}

}  // namespace
}  // namespace tezlens::test::histories_test

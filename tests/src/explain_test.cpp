#include "tests/support/explain.h"

#include <gtest/gtest.h>

#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::explain_test {
namespace {

std::string Events() { return ReadFile(Sample("events.log")); }

Json SettingOf(const Json& vertex, std::string_view name) {
  for (const Json& setting : vertex["settings"].items()) {
    if (setting["name"].text() == name) return setting;
  }
  throw std::runtime_error("no such setting");
}

TEST(Explain, ReadsAsItsSnapshots) {
  for (const std::string name : {"join", "auto-reduce", "dynamic-pruning", "failures"}) {
    const CliResult result = RunCli({"explain", "--counts", "samples/" + name});
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(MatchesSnapshot(result.out, "explain/" + name + ".txt"));
  }
}

TEST(Explain, JoinsFiltersThroughTheAlias) {
  const Json explained = Explain({Sample("join")});
  const auto pruning = [&](const char* name) {
    return VertexNamed(explained, name)["pruning"].at(0);
  };
  EXPECT_EQ(pruning("Map 1")["directories_kept"].integer(), 3);
  EXPECT_EQ(pruning("Map 1")["filter"].text(), "(event_dt = '2018-10-19')");
  EXPECT_EQ(pruning("Map 5")["directories_kept"].integer(), 1);
  EXPECT_EQ(pruning("Map 5")["filter"].text(), "(dt = '2018-10-20')");
  EXPECT_TRUE(pruning("Map 4")["filter"].is_null());
  EXPECT_EQ(VertexNamed(explained, "Map 4")["inputs"].at(0)["table"].text(), "users");
}

TEST(Explain, AScanNeverTakesAnotherScansFilter) {
  // Now the unfiltered scan reads the same table, right after a filter that keeps nothing.
  const TempDir dir;
  dir.Write("hive.log", Rewritten(ReadFile(Sample("join/hive.log")),
                                  R"((?m)^(.*)Adding (\S+)/users of tableu$)",
                                  "\\1Filter w/ compacting: (dt = '1999-01-01')\n\\1Adding "
                                  "\\2/clicks/dt=2018-10-20 of tableu"));
  const Json explained = Explain({dir.path(), Sample("join/syslog_dag_1798195067847_0003_1")});
  EXPECT_TRUE(VertexNamed(explained, "Map 4")["pruning"].at(0)["filter"].is_null());
  EXPECT_EQ(VertexNamed(explained, "Map 5")["pruning"].at(0)["filter"].text(),
            "(dt = '2018-10-20')");
}

TEST(Explain, ShowsDynamicPruning) {
  const Json pruning = VertexNamed(Explain({Sample("dynamic-pruning")}), "Map 1")["pruning"];
  EXPECT_EQ(pruning.at(0)["directories_kept"].integer(), 4);
  EXPECT_EQ(pruning.at(1)["directories_kept"].integer(), 1);
  EXPECT_EQ(pruning.at(1)["directories_pruned"].integer(), 3);
  EXPECT_EQ(pruning.at(1)["waited_for"].dump(), R"(["Map 3"])");
}

TEST(Explain, SaysHowManyOfTheKnownPartitionsWereRead) {
  const TempDir dir;
  const std::string known = dir.Write("known.txt", "dt=2024-02-28\ndt=2024-02-29\ndt=2024-03-01\n");
  for (const char* flag : {"--format=text", "--share"}) {
    EXPECT_NE(RunCli({"explain", Sample("events.log"), "--known", known, flag})
                  .out.find("1 of 3 partitions read"),
              std::string::npos);
  }
  // The clicks table has the same column.
  const CliResult both =
      RunCli({"explain", Sample("events.log"), Sample("join"), "--known", known});
  EXPECT_EQ(both.out.find("partitions read"), std::string::npos);
  EXPECT_NE(both.err.find("--table"), std::string::npos);
  const Json named = Explain({Sample("join"), "--known", known, "--table", "analytics.clicks"});
  EXPECT_EQ(VertexNamed(named, "Map 5")["inputs"].at(0)["known_partitions"].integer(), 3);
  EXPECT_TRUE(VertexNamed(named, "Map 1")["inputs"].at(0)["known_partitions"].is_null());
}

TEST(Explain, ShowsEachFailureWithItsCause) {
  const std::string text = RunCli({"explain", Sample("failures")}).out;
  for (const char* cause :
       {"Table not found 'no_such_table'", "EOFException: Unexpected end of input stream",
        "Invalid max/min group lengths"}) {
    EXPECT_NE(text.find(cause), std::string::npos) << cause;
  }
}

TEST(Explain, InfersTheSettingsInForce) {
  const Json vertex = VertexNamed(ExplainText(Events()), "Map 1");
  EXPECT_EQ(SettingOf(vertex, "tez.grouping.min-size")["value"].text(), "52428800");
  EXPECT_EQ(SettingOf(vertex, "tez.grouping.max-size")["low"].integer(), 221177357);
  EXPECT_EQ(vertex["headroom_age_ms"].integer(), 3'209'110);
  // A power of two may be half of an unusually small block.
  const Json small = VertexNamed(ExplainText(Rewritten(Events(), "52428800", "16777216")), "Map 1");
  EXPECT_EQ(SettingOf(small, "tez.grouping.min-size")["basis"].text(), "assumed");
  // Half of a default block says only that min-size is at least that.
  const Json capped =
      SettingOf(VertexNamed(ExplainText(Rewritten(Events(), "52428800", "67108864")), "Map 1"),
                "tez.grouping.min-size");
  EXPECT_EQ(capped["basis"].text(), "bounded");
  EXPECT_EQ(capped["low"].integer(), 67108864);
  EXPECT_EQ(capped["high"].integer(), 221177357);
}

TEST(Explain, NamesWhatLimitedEachDagOfASession) {
  std::string limits;
  for (const Json& vertex : Explain({Sample("session"), "--vertex", "Map 1"})["vertices"].items())
    limits += vertex["limited_by"].text() + " ";
  EXPECT_EQ(limits, "min_size max_size split_count slots slots ");
}

struct Edit {
  std::string pattern;
  std::string rewrite;
  std::string verdict;
};

TEST(Explain, OnlyAContradictionIsAMismatch) {
  for (const Edit& edit :
       std::vector<Edit>{{"479 available", "958 available", "mismatch"},
                         {"tasks: 814", "tasks: 1628", "mismatch"},
                         {"Group: 221177357", "Group: 442354714", "mismatch"},
                         {"created: 890", "created: 1780", "mismatch"},
                         {"set to 890", "set to 891", "mismatch"},
                         {"690176", "100000", "mismatch"},
                         {".*App total.*\n", "", "incomplete"},
                         {".*Estimated.*\n", "", "incomplete"},
                         {".*Desired numSplits.*\n", "", "incomplete"},
                         {"(.*)App total.*",
                          "\\1App total resource memory: 4096 cpu: 1\n\\1Creating custom "
                          "TaskScheduler LLAP:a.Llap with clusterIdentifier=2",
                          "consistent"}}) {
    SCOPED_TRACE(edit.pattern);
    const CliResult result =
        RunCli({"explain", "--format", "json"}, Rewritten(Events(), edit.pattern, edit.rewrite));
    const Json vertex = VertexNamed(Json::Parse(result.out), "Map 1");
    EXPECT_EQ(vertex["verdict"].text(), edit.verdict);
    EXPECT_EQ(result.status, edit.verdict == "mismatch" ? 1 : 0);
    if (edit.verdict != "mismatch") {
      EXPECT_EQ(vertex["missing"].items().empty(), edit.verdict == "consistent");
    }
  }
}

TEST(Explain, ChecksAutoReduce) {
  const std::string log = ReadFile(Sample("auto-reduce/syslog_dag_1798195067847_0008_1"));
  const Json reducer = VertexNamed(ExplainText(log), "Reducer 2");
  EXPECT_EQ(reducer["limited_by"].text(), "auto_reduce");
  EXPECT_EQ(reducer["planned_tasks"].integer(), 20);
  EXPECT_EQ(reducer["verdict"].text(), "consistent");
  EXPECT_EQ(VertexNamed(ExplainText(Rewritten(log, "output: 1001 ", "output: 9000000 ")),
                        "Reducer 2")["verdict"]
                .text(),
            "mismatch");
}

TEST(Explain, Float32RoundingIsNoMismatch) {
  const Json vertex =
      VertexNamed(ExplainText("Number of input splits: 100. 10 available slots, 1.7 waves\n"
                              "Estimated number of tasks: 16 for bucket 1\n"
                              "Desired numSplits: 16 lengthPerGroup: 65000000 totalLength: "
                              "1040000000 numOriginalSplits: 100\n"),
                  "");
  EXPECT_EQ(vertex["steps"].at(1)["recomputed"].integer(), 16);
  EXPECT_EQ(vertex["steps"].at(1)["result"].text(), "ok");
}

TEST(Explain, NamesRoutesWithNoGrouper) {
  const std::string id = "vertex_1700000000000_0001_1_00 [Map 1]";
  const std::string pool = "2024-01-02 03:04:05,678 [INFO] [App Shared Pool - #0] |a.B|: ";
  std::string bucket_join = pool + "On root vertex initialized t\n" + pool +
                            "Configure task for input name: t num tasks: 2\n";
  for (int bucket = 0; bucket < 2; ++bucket) {
    for (const char* line : {"Estimated number of tasks: 6 for bucket 1", "Grouping splits in Tez",
                             "Using original number of splits: 1 desired splits: 6",
                             "Original split count is 1 grouped split count is 1, for bucket: 1"}) {
      bucket_join.append(pool).append(line) += '\n';
    }
  }
  bucket_join += pool + "Task count is 2 for input name: t\n" + pool + "Vertex " + id +
                 " parallelism set to 2\n";
  const Json joined = VertexNamed(ExplainText(bucket_join), "Map 1");
  EXPECT_EQ(joined["limited_by"].text(), "bucket_join");
  EXPECT_EQ(joined["groupings"].items().size(), 2U);
  EXPECT_EQ(joined["verdict"].text(), "consistent");

  const std::string combined =
      "[INFO] [InputInitializer {Map 1} #0] |a.B|: Number of all splits 3\n[INFO] |a.B|: Vertex " +
      id + " parallelism set to 3\n";
  EXPECT_EQ(VertexNamed(ExplainText(combined), "Map 1")["limited_by"].text(), "input_format");
  EXPECT_EQ(
      VertexNamed(ExplainText("Creating 4 tasks for vertex: " + id), "Map 1")["limited_by"].text(),
      "client_splits");
}

TEST(Explain, SelectsByIdAndSaysWhenNothingMatches) {
  EXPECT_EQ(Explain({Sample("session"), "--id", "dag_1798195067847_0009_2"})["dags"].items().size(),
            1U);
  EXPECT_EQ(
      Explain({Sample("session"), Sample("join"), "--id", "application_1798195067847_0009"})["dags"]
          .items()
          .size(),
      5U);
  EXPECT_EQ(RunCli({"explain", Sample("join"), "--id", "dag_1_0001_1"}).status, 2);
  const CliResult result = RunCli({"explain", Sample("join"), "--vertex", "Map1"});
  EXPECT_EQ(result.status, 2);
  EXPECT_NE(result.err.find("Map 1, Map 4"), std::string::npos);
}

TEST(Explain, PrintsNoJsonWhenNothingMatches) {
  for (const char* option : {"--id", "--vertex"}) {
    const CliResult result = RunCli({"explain", Sample("join"), option, "x", "--format", "json"});
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
  }
}

TEST(Explain, BadInputGetsACauseARemedyAndItsCode) {
  const TempDir dir;
  for (const auto& [arguments, code] : std::vector<std::pair<std::vector<std::string>, int>>{
           {{"explain", dir.path("missing")}, 3},
           {{"explain", dir.Write("empty", "")}, 4},
           {{"explain", dir.Write("binary", std::string("\x7f"
                                                        "ELF\x02\x01\0\0\0\0\x03\0\x04\0\0\x05",
                                                        16))},
            4},
           {{"explain", dir.Write("prose", "nothing of Hive here\n")}, 4},
           {{"explain", "--db", dir.path("missing")}, 3},
           {{"explain", "--db", dir.Write("text.db", std::string(5000, 'x'))}, 3},
           {{"ingest", "--db", dir.path("text.db"), Sample("events.log")}, 3},
           {{"explain", "--db", dir.path("text.db"), Sample("events.log")}, 2},
           {{"explain", "--no-such-flag"}, 2}}) {
    const CliResult result = RunCli(arguments);
    EXPECT_EQ(result.status, code) << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_NE(result.err.find("  cause: "), std::string::npos) << result.err;
    EXPECT_NE(result.err.find("  try:   "), std::string::npos) << result.err;
  }
}

TEST(Explain, OneSourceGroupsSizeIsNotTheWholeVertexs) {
  const std::string log =
      Rewritten(Events(), "(.*\\|: )Number of split groups: 890\n",
                "\\1Estimated number of tasks: 5 for bucket 2\n"
                "\\1Grouping splits in Tez\n"
                "\\1Using original number of splits: 2 desired splits: 5\n"
                "\\1Original split count is 2 grouped split count is 2, for bucket: 2\n");
  const Json vertex = VertexNamed(ExplainText(log), "Map 1");
  EXPECT_EQ(vertex["groupings"].at(0)["total_length"].integer(), 180'038'369'205);
  EXPECT_EQ(vertex["estimated_tasks"].integer(), 819);
  EXPECT_TRUE(vertex["total_length"].is_null());
  const std::string cut = Rewritten(Events(), "split generation: 2", "split generation: 3");
  EXPECT_TRUE(VertexNamed(ExplainText(cut), "Map 1")["total_length"].is_null());
}

TEST(Explain, TextFromLogsStaysText) {
  const std::string log = Rewritten(Events(), "select count", "select \x07\x1b]0;x count");
  EXPECT_NE(RunCli({"explain"}, log).out.find("select \\x07\\x1b]0;x count"), std::string::npos);
}

TEST(Sql, ReadsAndNeverWrites) {
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, Sample("events.log")}).status, 0);
  EXPECT_EQ(std::filesystem::status(db).permissions(), std::filesystem::perms(0600));
  EXPECT_EQ(Json::Parse(RunCli({"sql", "--db", db, "--format", "json",
                                "SELECT vertex, tasks, waves, state FROM vertices"})
                            .out)
                .dump(),
            R"([{"vertex":"Map 1","tasks":890,"waves":1.7,"state":null}])");
  EXPECT_EQ(RunCli({"sql", "--db", db, "SELECT vertex, tasks FROM vertices;"}).out,
            "vertex  tasks\nMap 1     890\n");
  EXPECT_EQ(Rows(db, "SELECT '=1', -1, count(*) FROM pragma_table_info('groupings')"),
            "'=1,-1,9\n");
  const std::string before = ReadFile(db);
  for (const std::string& query :
       {std::string("DELETE FROM scopes"), std::string("SELECT 1; DROP VIEW tasks"),
        std::string("PRAGMA user_version = 9"), std::string("PRAGMA journal_mode = DELETE"),
        std::string("SELECT nothing"), "ATTACH '" + dir.path("other") + "' AS o",
        "VACUUM INTO '" + dir.path("other") + "'"}) {
    EXPECT_EQ(RunCli({"sql", "--db", db, query}).status, 2) << query;
  }
  EXPECT_TRUE(ReadFile(db) == before);
  EXPECT_FALSE(std::filesystem::exists(dir.path("other")));
}

TEST(List, ShowsTheNewestFirst) {
  const Json listed = Json::Parse(RunCli({"list", Sample("failures"), "--format", "json"}).out);
  EXPECT_EQ(listed["dags"].at(0)["dag_id"].text(), "dag_1798195067847_0010_3");
  std::string states;
  for (const Json& query : listed["queries"].items()) states += query["state"].text() + " ";
  EXPECT_EQ(states, "SUCCEEDED FAILED FAILED FAILED SUCCEEDED ");
  EXPECT_TRUE(MatchesSnapshot(RunCli({"list", "samples/failures"}).out, "explain/list.txt"));
}

}  // namespace
}  // namespace tezlens::test::explain_test

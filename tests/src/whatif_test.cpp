#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "rules/model/grouper.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::whatif_test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// An AM's lines for 8,646 gzip files on S3. By default, those of cloudsqale.com's 890 tasks.
std::string EventsLog(int64_t headroom_mb = 690'176, int64_t created = 890) {
  const int64_t slots = headroom_mb / 1440;
  const int64_t desired = slots * 17 / 10;
  const auto line = [](const char* logger, const std::string& message) {
    return fmt::format("2018-10-20 08:53:31,000 [INFO] [InputInitializer {{Map 1}} #0] |{}|: {}\n",
                       logger, message);
  };
  return fmt::format(
             "2018-10-20 08:53:20,000 [INFO] [AMRM Callback Handler Thread] "
             "|rm.YarnTaskSchedulerService|: App total resource memory: {} cpu: 1 "
             "taskAllocations: 0\n"
             "2018-10-20 08:53:30,000 [INFO] [IPC Server handler 0 on 1] |impl.VertexImpl|: "
             "Default container context for vertex_1540000000000_0001_1_00 [Map 1]=LocalResources: "
             "[], vertex: vertex_1540000000000_0001_1_00 [Map 1], Default Resources=<memory:1440, "
             "vCores:1>\n",
             headroom_mb) +
         line("io.HiveInputFormat", "Generating splits for dirs: s3://lake/db/events/day=20") +
         line("mapred.FileInputFormat", "Total input paths to process : 8646") +
         line("tez.HiveSplitGenerator",
              fmt::format("Number of input splits: 8646. {} available slots, 1.7 waves. Input "
                          "format is: org.apache.hadoop.hive.ql.io.HiveInputFormat",
                          slots)) +
         line("tez.SplitGrouper",
              fmt::format("Estimated number of tasks: {} for bucket 1", desired)) +
         line("grouper.TezSplitGrouper", "Grouping splits in Tez") +
         line("grouper.TezSplitGrouper",
              fmt::format("Desired numSplits: {} lengthPerGroup: {} numLocations: 1 "
                          "numSplitsPerLocation: 8646 numSplitsInGroup: {} totalLength: "
                          "180038369205 numOriginalSplits: 8646 . Grouping by length: true count: "
                          "false nodeLocalOnly: false",
                          desired, 180'038'369'205 / desired, 8646 / desired)) +
         line("grouper.TezSplitGrouper",
              fmt::format("Number of splits desired: {} created: {} splitsProcessed: 8646", desired,
                          created)) +
         line("tez.HiveSplitGenerator", fmt::format("Number of split groups: {}", created));
}

/// Files that total what EventsLog says, in descending order.
std::vector<int64_t> EventFiles() {
  std::vector<int64_t> sizes;
  int64_t left = 180'038'369'205;
  for (int64_t i = 8646; i > 0; --i) left -= sizes.emplace_back(i * 4816);
  sizes[0] += left;
  return sizes;
}

std::string S3Listing(const std::vector<int64_t>& sizes) {
  std::string text = "2018-10-20 08:00:00          0 db/events/day=20/_SUCCESS\n";
  for (size_t i = 0; i < sizes.size(); ++i) {
    text += fmt::format("2018-10-20 08:00:00 {:>10} db/events/day=20/{:05}.gz\n", sizes[i], i);
  }
  return text + "2018-10-20 08:00:00       1000 db/events/day=21/00000.gz\n";
}

int64_t Replayed(const std::vector<int64_t>& sizes, const GroupingConfig& config) {
  return ReplayHive({.lengths = sizes}, 479, config, {}).tasks();
}

std::vector<Json> JsonLines(const std::string& text) {
  std::vector<Json> values;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) values.push_back(Json::Parse(line));
  return values;
}

Json Vertices(std::vector<std::string> arguments, std::string_view input = "") {
  arguments.insert(arguments.end(), {"--format", "json"});
  const CliResult result = RunCli(arguments, input);
  EXPECT_EQ(result.status, 0) << result.err;
  return Json::Parse(result.out)["vertices"];
}

TEST(Scenario, MatchesTheRealGrouperInEveryCase) {
  SKIP_WITHOUT_SHARED();
  const std::string path = Shared("oracle/grouping.jsonl");

  const CliResult result = RunCli({"whatif", "--scenario", path});

  EXPECT_EQ(result.status, 0) << result.err;
  const std::vector<Json> cases = JsonLines(ReadFile(path));
  const std::vector<Json> answers = JsonLines(result.out);
  ASSERT_EQ(answers.size(), 230);
  for (size_t i = 0; i < cases.size(); ++i) {
    SCOPED_TRACE(cases[i]["id"].text());
    const Json expected = cases[i]["expected"];
    EXPECT_EQ(answers[i]["id"].text(), cases[i]["id"].text());
    if (expected.has("error")) {
      EXPECT_THAT(expected["error"].text(), testing::EndsWith(": " + answers[i]["error"].text()));
    } else {
      EXPECT_EQ(answers[i]["tasks"].integer(), expected["created"].integer());
      EXPECT_EQ(answers[i]["group_bytes"].dump(), expected["group_bytes"].dump());
    }
  }
}

TEST(Scenario, ABadLineIsNamedAndTheRestStillRun) {
  const std::string good =
      R"({"id":"ok","entry":"tez","desired":2,"config":{"min_size":1},"splits":{"lengths":[5,5,9)" +
      std::string(2 << 20, ' ') + "]}}\r\n";
  const std::string bad =
      R"({"entry":"tez","desired":2,"splits":{"lengths":[1],"hosts":["a"],"locations":[[1]]}})";

  const CliResult result = RunCli({"whatif", "--scenario", "-"}, "{\n\n" + bad + "\n" + good);

  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out, "{\"id\":\"ok\",\"tasks\":3,\"group_bytes\":[5,5,9]}\n");
  EXPECT_THAT(result.err, HasSubstr("stdin:1\n  cause: it is not JSON"));
  EXPECT_THAT(result.err, HasSubstr("stdin:3\n  cause: \"locations\" names host 1 of 1"));
}

TEST(Whatif, PrintsAnEstimateWithItsRange) {
  const CliResult result = RunCli(
      {"whatif", "--set", "tez.grouping.split-waves=1", "--headroom-mb", "400000"}, EventsLog());

  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(MatchesSnapshot(result.out, "whatif/estimate.txt"));
}

TEST(Whatif, UnchangedSettingsGiveTheLoggedCount) {
  const Json vertex = Vertices({"whatif", "--set", "tez.grouping.split-waves=1.7", "--set",
                                "tez.grouping.max-size=1g", "--headroom-mb", "690176"},
                               EventsLog())
                          .at(0);

  for (const char* key : {"tasks_now", "tasks", "tasks_low", "tasks_high"}) {
    EXPECT_EQ(vertex[key].integer(), 890) << key;
  }
  EXPECT_EQ(vertex["set"]["tez.grouping.max-size"].text(), "1073741824");
}

TEST(Whatif, TakesAVertexByItsIdAsExplainDoes) {
  const Json vertices =
      Vertices({"whatif", "--vertex", "vertex_1540000000000_0001_1_00"}, EventsLog());

  EXPECT_EQ(vertices.at(0)["vertex"].text(), "Map 1");
}

TEST(Whatif, WarnsOfLimitsThatMakeTezFail) {
  const CliResult result =
      RunCli({"whatif", "--set", "tez.grouping.max-size=16MB", "--format", "json"}, EventsLog());

  EXPECT_THAT(result.err, HasSubstr("Tez would fail"));
  EXPECT_TRUE(Json::Parse(result.out)["vertices"].at(0)["tasks"].is_null());
}

TEST(Whatif, RefusesWhatItCannotUse) {
  const std::map<std::vector<std::string>, std::string> refusals = {
      {{"--set", "tez.grouping.minsize=1g"}, "--set tez.grouping.min-size=1g"},
      {{"--set", "tez.grouping.min-size=big"}, "256MB"},
      {{"--set", "tez.grouping.min-size"}, "no value"},
      {{"--target-tasks", "0"}, "from 1"},
      {{"--vertex", "Map 9"}, "no vertex is named Map 9"},
      {{"--id", "dag_1_2_3"}, "dag_1_2_3"}};
  for (const auto& [arguments, message] : refusals) {
    const CliResult result = RunCli({"whatif", arguments[0], arguments[1]}, EventsLog());

    EXPECT_EQ(result.status, 2) << message;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(Whatif, ConfFillsInWhatTheLogLeavesOut) {
  const TempDir folder;
  for (const char* conf :
       {"\xEF\xBB\xBF<?xml version=\"1.0\"?>\r\n<configuration><!-- site -->\r\n<property>\r\n"
        "<name> tez.grouping.max-size </name><value>268435456</value></property></configuration>",
        "hive> SET -v;\nenv:A=b\ntez.grouping.max-size=268435456\r\n# tez.grouping.max-size=1\n",
        "+------+\n|  set  |\n| tez.grouping.max-size=268435456   |\n+------+\n",
        "conf.txt:12:set tez.grouping.max-size = 256m; -- for the big table\n"}) {
    const Json vertex = Vertices({"whatif", "--set", "tez.grouping.split-waves=0.5", "--conf",
                                  folder.Write("conf", conf)},
                                 EventsLog())
                            .at(0);

    EXPECT_EQ(vertex["limited_by"].text(), "max_size") << conf;
    EXPECT_EQ(vertex["desired_splits"].integer(), 671) << conf;
  }
  const CliResult cut = RunCli(
      {"whatif", "--conf", folder.Write("cut.xml", "<configuration>\n<property><na")}, EventsLog());
  EXPECT_EQ(cut.status, 3);
  EXPECT_THAT(cut.err, HasSubstr("XML breaks at line 2"));
}

TEST(Whatif, AListingThatReproducesTheLogIsExact) {
  const TempDir folder;
  const std::vector<int64_t> files = EventFiles();
  const std::vector<std::string> arguments = {"whatif", "--set", "tez.grouping.split-waves=1",
                                              "--listing", folder.Write("ls", S3Listing(files))};
  const int64_t logged = Replayed(files, {});

  const Json exact = Vertices(arguments, EventsLog(690'176, logged)).at(0);
  const Json off = Vertices(arguments, EventsLog(690'176, logged + 9)).at(0);

  EXPECT_EQ(exact["exact"].dump(), "true");
  EXPECT_EQ(exact["tasks"].integer(), Replayed(files, {.waves = 1}));
  EXPECT_EQ(off["exact"].dump(), "false");
  EXPECT_TRUE(
      MatchesSnapshot(RunCli(arguments, EventsLog(690'176, logged)).out, "whatif/exact.txt"));
}

TEST(Whatif, SaysWhenTheListingDisagrees) {
  const TempDir folder;
  std::vector<int64_t> files = EventFiles();
  files.resize(100);

  const CliResult result =
      RunCli({"whatif", "--listing", folder.Write("ls", S3Listing(files))}, EventsLog());

  EXPECT_THAT(result.err, HasSubstr("files, the log 8,646"));
  EXPECT_THAT(result.out, HasSubstr("from the log alone"));
}

TEST(Whatif, PlansFromAListingWithNoLog) {
  const TempDir folder;
  std::vector<int64_t> files = EventFiles();
  const std::vector<std::string> plan = {
      "whatif", "--listing", folder.Write("ls", S3Listing(files)), "--headroom-mb",
      "690176", "--set",     "hive.tez.container.size=1440"};
  std::vector<std::string> aimed = plan;
  aimed.insert(aimed.end(), {"--target-tasks", "300"});
  files.push_back(1000);

  const Json vertex = Vertices(plan).at(0);

  EXPECT_TRUE(vertex["tasks_now"].is_null());
  EXPECT_EQ(vertex["tasks"].integer(), Replayed(files, {}));
  EXPECT_NEAR(Vertices(aimed).at(0)["tasks"].integer(), 300, 3);
}

TEST(Whatif, PrintsStatementsForATarget) {
  EXPECT_TRUE(MatchesSnapshot(RunCli({"whatif", "--target-tasks", "400"}, EventsLog()).out,
                              "whatif/target.txt"));
}

TEST(Whatif, TheSettingsFor400TasksGiveAbout400OnRealSplits) {
  SKIP_WITHOUT_SHARED();
  const std::map<std::string, std::string> names = {{"tez.grouping.split-waves", "waves"},
                                                    {"tez.grouping.min-size", "min_size"},
                                                    {"tez.grouping.max-size", "max_size"},
                                                    {"tez.grouping.split-count", "split_count"}};
  const Json set =
      Vertices({"whatif", Shared("real-logs/seed-emr-gz-lines/input.log"), "--target-tasks", "400"})
          .at(0)["set"];
  std::string config;
  for (const std::string& key : set.keys()) {
    config += fmt::format("{}\"{}\":{}", config.empty() ? "" : ",", names.at(key), set[key].text());
  }

  const CliResult result = RunShell(
      fmt::format(R"(grep '"kind":"article"' {} | sed 's/"config":{{[^}}]*/"config":{{{}/' |)"
                  " tezlens whatif --scenario -",
                  ShellQuoted(Shared("oracle/grouping.jsonl")), config));

  const std::vector<Json> replays = JsonLines(result.out);
  ASSERT_EQ(replays.size(), 2) << result.err;
  for (const Json& replay : replays) EXPECT_NEAR(replay["tasks"].integer(), 400, 40);
}

TEST(Whatif, ExplainShowsRealWavesAndEndsWithACommandThatWorks) {
  const CliResult explained = RunCli({"explain", "--counts", Sample("join")});
  const size_t command = explained.out.rfind("tezlens whatif ");
  ASSERT_NE(command, std::string::npos);

  const CliResult result = RunShell(explained.out.substr(command));

  EXPECT_THAT(explained.out, HasSubstr("11 tasks took turns, at most 2 at a time"));
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("\nSET tez.grouping.max-size="));
  EXPECT_THAT(result.out, HasSubstr("The DAG's other vertices"));
}

TEST(Whatif, PredictsNoTimeWithoutAttempts) {
  const std::string command = "tezlens whatif " + Sample("join") + " --target-tasks 18";

  EXPECT_THAT(RunShell(command).out,
              testing::AllOf(HasSubstr("\n  Waves "),
                             HasSubstr("time is unknown: the logs lack the attempts")));
  const Json vertex = Json::Parse(RunShell(command + " --format json").out)["vertices"].at(0);
  for (const char* key : {"estimated_span_ms", "estimated_span_ms_low", "estimated_span_ms_high"}) {
    EXPECT_TRUE(vertex[key].is_null()) << key;
  }
}

TEST(Whatif, GivesOnlyARangeWhereTheSizeIsNotLogged) {
  const std::vector<std::string> arguments = {
      "whatif", Sample("failures"),        "--id", "dag_1798195067847_0010_2", "--vertex", "Map 1",
      "--set",  "tez.grouping.min-size=1m"};

  const Json vertex = Vertices(arguments).at(0);

  EXPECT_TRUE(vertex["tasks"].is_null());
  EXPECT_TRUE(vertex["desired_splits"].is_null());
  EXPECT_EQ(vertex["tasks_low"].integer(), 1);
  EXPECT_EQ(vertex["tasks_high"].integer(), 5);
  for (const CliResult& result : {RunCli(arguments), RunCli({"audit", Sample("failures")})}) {
    EXPECT_THAT(result.out, testing::ContainsRegex("1\\s+to\\s+5\\s+tasks"));
    EXPECT_THAT(result.out, testing::ContainsRegex("size\\s+is\\s+not\\s+logged"));
  }
}

TEST(Whatif, ARangeWithoutASizeAllowsForFinerSplits) {
  // The same files, slots and limits make 7 tasks in auto-reduce's second DAG.
  const CliResult result = RunCli({"whatif", Sample("failures"), "--id", "dag_1798195067847_0010_2",
                                   "--set", "tez.grouping.min-size=51200"});
  EXPECT_THAT(result.out, HasSubstr("1 to 11 tasks"));
}

TEST(Whatif, MoreTasksThanFilesAreNeitherPromisedNorRuledOut) {
  const std::string out = RunCli({"whatif", "--target-tasks", "20000"}, EventsLog()).out;
  EXPECT_THAT(out, HasSubstr("For 20,000 tasks in Map 1, only if its files can be split"));
  EXPECT_THAT(out, HasSubstr("SET tez.grouping.split-waves=84;"));

  const TempDir dir;
  const std::string listing = dir.Write("files.txt", S3Listing(EventFiles()));
  const std::string gzipped = RunCli({"whatif", "--target-tasks", "20000", "--listing", listing},
                                     EventsLog(690'176, Replayed(EventFiles(), {})))
                                  .out;
  EXPECT_THAT(gzipped, HasSubstr("Cannot reach 20,000 tasks"));
  EXPECT_THAT(gzipped, HasSubstr("These settings come closest:\nSET "));
}

TEST(Whatif, DoesNotTakeAMaximumForAMisspeltMinimum) {
  const CliResult result =
      RunCli({"whatif", "--set", "mapreduce.input.fileinputformat.split.maxsize=9"}, EventsLog());
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("--set tez.grouping.max-size=9"));
}

TEST(Whatif, TheCommandThatExplainSuggestsIsAboutTheVertexShown) {
  EXPECT_THAT(RunCli({"explain", Sample("join"), "--vertex", "Map 4"}).out,
              HasSubstr(" --vertex 'Map 4' --target-tasks"));
}

TEST(Whatif, SaysWhyTheRawSplitsMove) {
  EXPECT_THAT(RunCli({"whatif", "--target-tasks", "20000"}, EventsLog()).out,
              HasSubstr("goes past 8,646 splits because these settings would cut the files finer"));
  EXPECT_THAT(RunCli({"whatif", Sample("session"), "--id", "dag_1798195067847_0009_5", "--set",
                      "tez.grouping.split-waves=3.6"})
                  .out,
              HasSubstr("where Hive cuts files: the log's 25 splits would be about 24"));
}

/// Compares two DAGs of the sample session.
std::vector<std::string> SessionDiff(int before, int after) {
  return {"diff",
          Sample("session"),
          Sample("session"),
          "--before-id",
          fmt::format("dag_1798195067847_0009_{}", before),
          "--after-id",
          fmt::format("dag_1798195067847_0009_{}", after)};
}

TEST(Diff, CreditsTheLimitThatHeldTheEarlierRun) {
  const Json causes = Vertices(SessionDiff(2, 1)).at(0)["causes"];

  EXPECT_EQ(causes.at(0)["input"].text(), "tez.grouping.min-size");
  EXPECT_EQ(causes.at(1)["input"].text(), "tez.grouping.max-size");
  EXPECT_EQ(causes.at(1)["tasks_from"].integer(), 25);
  EXPECT_THAT(RunCli(SessionDiff(2, 1)).err, Not(HasSubstr("different tables")));
}

TEST(Diff, WarnsOfAnotherTableAndCreditsHowItsFilesSplit) {
  const CliResult result = RunCli(SessionDiff(1, 5));
  const Json vertex = Vertices(SessionDiff(1, 5)).at(0);

  EXPECT_THAT(result.err, HasSubstr("different queries"));
  EXPECT_THAT(result.err, HasSubstr("different tables, events and then users"));
  EXPECT_EQ(vertex["causes"].at(0)["input"].text(), "splits_per_file");
  EXPECT_EQ(vertex["causes"].at(0)["after"].integer(), 5);
  EXPECT_NEAR(vertex["unaccounted_tasks"].integer(), 0, 3);
}

TEST(Diff, DoesNotBlamePackingForALargeRemainder) {
  const TempDir folder;

  const CliResult result = RunCli({"diff", folder.Write("monday", EventsLog()),
                                   folder.Write("tuesday", EventsLog(345'088, 475))});

  EXPECT_THAT(result.out, HasSubstr("(404 to 478); something unlogged differs"));
}

TEST(Diff, AsksForTheAmsLogWhereItHasOnlyCounts) {
  SKIP_WITHOUT_SHARED();

  const CliResult result = RunCli({"diff", Shared("oracle/runs/join-three-maps/hive.log"),
                                   Shared("oracle/runs/session-reopened/hive.log")});

  EXPECT_THAT(result.out, HasSubstr("11 → 14 tasks\n  Cannot tell why without the AM's log."));
  EXPECT_THAT(result.out, HasSubstr("yarn logs -applicationId application_1798195067847_0003"));
  EXPECT_THAT(result.out, HasSubstr("yarn logs -applicationId application_1798195067847_0002"));
  EXPECT_THAT(result.out, Not(HasSubstr("model")));
  EXPECT_THAT(result.out, Not(HasSubstr("Unnamed")));
}

TEST(Diff, NamesTheHeadroom) {
  const TempDir folder;
  const std::vector<std::string> arguments = {"diff", folder.Write("monday", EventsLog()),
                                              folder.Write("tuesday", EventsLog(345'088, 424))};

  const Json cause = Vertices(arguments).at(0)["causes"].at(0);

  EXPECT_EQ(cause["input"].text(), "headroom_mb");
  EXPECT_EQ(cause["before"].integer(), 690'176);
  EXPECT_EQ(cause["after"].integer(), 345'088);
  EXPECT_TRUE(MatchesSnapshot(RunCli(arguments).out, "whatif/diff.txt"));
}

TEST(WhatifAndDiff, FourRealRunsOfOneTablePredictEachOther) {
  SKIP_WITHOUT_SHARED();
  struct Run {
    std::string min_size, max_size, split_count, waves;
    int64_t tasks;
    std::string decided_by;
  };
  const std::vector<Run> runs = {{"409600", "1048576", "0", "1.7", 5, "tez.grouping.min-size"},
                                 {"10240", "102400", "0", "1.7", 25, "tez.grouping.max-size"},
                                 {"10240", "102400", "5", "1.7", 6, "tez.grouping.split-count"},
                                 {"10240", "1048576", "0", "0.5", 4, "waves"}};
  const TempDir folder;
  const std::string db = folder.path("runs.db");
  ASSERT_EQ(
      RunCli({"ingest", "--db", db, Shared("oracle/runs/clamps-one-session/containers")}).status,
      0);
  const auto id = [](size_t run) { return fmt::format("dag_1798195067847_0009_{}", run + 1); };

  for (size_t from = 0; from < runs.size(); ++from) {
    for (size_t to = 0; to < runs.size(); ++to) {
      SCOPED_TRACE(id(from) + " to " + id(to));
      const Run& run = runs[to];
      const Json predicted = Vertices({"whatif", "--db", db, "--id", id(from), "--vertex", "Map 1",
                                       "--set", "tez.grouping.min-size=" + run.min_size, "--set",
                                       "tez.grouping.max-size=" + run.max_size, "--set",
                                       "tez.grouping.split-count=" + run.split_count, "--set",
                                       "tez.grouping.split-waves=" + run.waves})
                                 .at(0);
      const Json causes = Vertices({"diff", "--db", db, id(from), id(to)}).at(0)["causes"];

      EXPECT_LE(predicted["tasks_low"].integer(), run.tasks);
      EXPECT_GE(predicted["tasks_high"].integer(), run.tasks);
      if (from == to) {
        EXPECT_EQ(predicted["tasks_low"].integer(), predicted["tasks_high"].integer());
        EXPECT_EQ(causes.dump(), "[]");
      } else {
        // Runs 2 and 3 differ only in the split count.
        EXPECT_EQ(causes.at(0)["input"].text(), runs[from == 2 && to == 1 ? 2 : to].decided_by);
      }
    }
  }
}

}  // namespace
}  // namespace tezlens::test::whatif_test

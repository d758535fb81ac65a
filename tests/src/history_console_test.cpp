// History JSON, shippers' lines and console output, alone and beside the AM's log.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "parsers/scan/blocks.h"
#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::history_console_test {
namespace {

using Paths = std::vector<std::string>;
using Table = std::multimap<std::string, std::string>;
using testing::HasSubstr;

CliResult Explained(std::string_view text) {
  return RunCli({"explain", "--format", "json", "-"}, text);
}

std::string Values(const Json& vertex, const std::vector<std::string>& keys) {
  std::string values;
  for (const std::string& key : keys) values += (values.empty() ? "" : " ") + vertex[key].dump();
  return values;
}

/// Each named vertex's values of `keys`, under its `owner` and name.
Table TableOf(const Json& explained, const std::string& owner,
              const std::vector<std::string>& keys) {
  Table table;
  for (const Json& vertex : explained["vertices"].items()) {
    if (!vertex["vertex"].is_null())
      table.emplace(Values(vertex, {owner, "vertex"}), Values(vertex, keys));
  }
  return table;
}

/// A line for each vertex that `text` tells of.
std::string Shown(std::string_view text, const std::vector<std::string>& keys) {
  const CliResult result = Explained(text);
  EXPECT_EQ(result.status, 0) << result.err;
  std::string lines;
  for (const Json& vertex : Json::Parse(result.out)["vertices"].items())
    lines += vertex["vertex"].text() + ": " + Values(vertex, keys) + "\n";
  return lines;
}

TEST(Console, TheLastTotalCountsAndAnOpenOneIsUnknown) {
  EXPECT_EQ(Shown("Map 10: -/-\tMap 3: -/-\tReducer 4: 0/90\t\n"
                  "Map 10: -/-\tMap 3: 2(+1,-1)/7\tReducer 4: 0/90\t\n"
                  "Map 10: -/-\tMap 3: 7(-1)/7\tReducer 4: 0(+2)/3\t\n",
                  {"tasks", "planned_tasks", "state"}),
            "Map 3: 7 null \"SUCCEEDED\"\nMap 10: null null null\nReducer 4: 3 90 null\n");
}

TEST(Console, ATerminalsLastFrameCounts) {
  const auto frame = [](std::string_view map, std::string_view reducer) {
    return fmt::format(
        "\x1b[6A\x1b[2K\x1b[36;1m  VERTICES  MODE  STATUS  TOTAL  COMPLETED  RUNNING  PENDING  "
        "FAILED  KILLED  \r\n\x1b[22;0m\x1b[2K--------\r\n\x1b[2KMap 1 {}\r\n\x1b[2KReducer 2 "
        "{}\r\n"
        "--------\r\n\x1b[31;1mVERTICES: 00/02  [>>--] 0%  ELAPSED TIME: 0.50 s\r\n",
        map, reducer);
  };
  const std::string first =
      frame("container INITIALIZING -1 0 0 -1 0 0", "container INITED 9 0 0 9 0 0");
  EXPECT_EQ(Shown(first, {"tasks"}), "Map 1: null\nReducer 2: 9\n");
  EXPECT_EQ(Shown(first + frame(".......... container SUCCEEDED 0 0 0 0 0 0",
                                "... container RUNNING 2 1 1 0 0 0"),
                  {"tasks", "state"}),
            "Map 1: 0 \"SUCCEEDED\"\nReducer 2: 2 \"RUNNING\"\n");
}

TEST(Console, ASummaryIsReadUnderAnyPrefixAndACutRowIsNot) {
  for (const std::string prefix :
       {"", "INFO  : ", "2024-01-02T03:04:05,006  INFO [main] SessionState: "}) {
    std::string text = "Query ID = hive_20240102030405_713d9fad-ff80-40fc-ac4e-2931be7c30f0\n";
    text.insert(0, prefix);
    for (const char* row :
         {"  VERTICES TOTAL_TASKS FAILED_ATTEMPTS CPU_TIME(ms)", "-----",
          "     Map 1  167  0  2,109,200", "Reducer 10  2  0  900", " Reducer 2  41  0"}) {
      text += prefix + row + "\n";
    }
    EXPECT_EQ(Shown(text, {"tasks"}), "Map 1: 167\nReducer 10: 2\n") << prefix;
  }
}

TEST(Console, TheGroupedSplitsCounterYieldsToATotal) {
  const std::string counters =
      "INFO  :    GROUPED_INPUT_SPLITS_Map_1: 7\nINFO  :    INPUT_FILES_Map_1: 30\n"
      "INFO  :    RAW_INPUT_SPLITS_Map_1: 90\n";
  const std::vector<std::string> keys = {"tasks", "input_files", "input_splits"};
  EXPECT_EQ(Shown(counters, keys), "Map 1: 7 30 90\n");
  EXPECT_EQ(Shown("INFO  : Map 1: 4/4\t\n" + counters, keys), "Map 1: 4 30 90\n");
}

TEST(Console, AFailureNamesTheDagOfTheProgressBeforeIt) {
  EXPECT_EQ(Shown("Map 1: 0(+0,-4)/8\tReducer 2: 0/1\t\nStatus: Failed\nVertex failed, "
                  "vertexName=Map 1, vertexId=vertex_1700000000000_0007_3_00, diagnostics=[x]\n",
                  {"dag_id", "tasks"}),
            "Map 1: \"dag_1700000000000_0007_3\" 8\nReducer 2: \"dag_1700000000000_0007_3\" 1\n");
}

TEST(Console, TextThatOnlyMentionsAVertexIsNoProgress) {
  EXPECT_EQ(Explained("see Map 1: 3/4 of it\nMap 1: slow\nVERTICES are many\n").status, 4);
}

constexpr std::string_view kApplication = R"({
  "entitytype": "TEZ_APPLICATION", "entity": "tez_application_1700000000000_0007",
  "otherinfo": {"user": "ann", "tezVersion": {"version": "0.9.2"}, "config": {
    "tez.grouping.min-size": "4096", "tez.grouping.secret": "hunter2", "fs.password": "hunter2"}}})";
constexpr std::string_view kDag = R"({
  "events": [{"timestamp": 1700000001000, "eventtype": "DAG_STARTED", "eventinfo": {}}],
  "entitytype": "TEZ_DAG_ID", "entity": "dag_1700000000000_0007_1",
  "primaryfilters": {"dagName": ["a } \" ] name"], "user": ["bob"]},
  "otherinfo": {"callerId": "q1", "callerType": "HIVE_QUERY_ID", "status": "SUCCEEDED",
    "startTime": 1700000001000, "endTime": 1700000009000}})";
constexpr std::string_view kExtra = R"({
  "entitytype": "TEZ_DAG_EXTRA_INFO", "entity": "dag_1700000000000_0007_1",
  "otherinfo": {"dagPlan": {"dagInfo": "{\"description\":\"select 1\"}",
    "vertices": [{"vertexName": "Map 1", "additionalInputs": [{"name": "t",
      "initializer": "a.HiveSplitGenerator"}]}, {"vertexName": "Reducer 2"}],
    "edges": [{"inputVertexName": "Map 1", "outputVertexName": "Reducer 2"}]}}})";
constexpr std::string_view kMap = R"({
  "entitytype": "TEZ_VERTEX_ID", "entity": "vertex_1700000000000_0007_1_00",
  "events": [{"timestamp": 2, "eventtype": "VERTEX_INITIALIZED"}],
  "otherinfo": {"vertexName": "Map 1", "numTasks": 12, "status": "SUCCEEDED",
    "startTime": 1700000002000, "endTime": 1700000005000, "counters": {"counterGroups": [
      {"counterGroupName": "a.FileSystemCounter", "counters": [
        {"counterName": "S3A_BYTES_READ", "counterValue": 640}]}]}}})";
constexpr std::string_view kReducer = R"({
  "entitytype": "TEZ_VERTEX_ID", "entity": "vertex_1700000000000_0007_1_01",
  "events": [{"timestamp": 4, "eventtype": "VERTEX_CONFIGURE_DONE", "eventinfo": {"numTasks": 3}},
    {"timestamp": 2, "eventtype": "VERTEX_INITIALIZED"}],
  "otherinfo": {"vertexName": "Reducer 2", "numTasks": 3, "status": "RUNNING"}})";

TEST(History, TheTezUiZipAndAServerReplyGiveTheSame) {
  const TempDir dir;
  dir.Write("ui/application.json", fmt::format(R"({{"application":{}}})", kApplication));
  dir.Write("ui/dag.json", fmt::format(R"({{"dag":{}}})", kDag));
  dir.Write("ui/dag-extra-info.json", fmt::format(R"({{"dag-extra-info":{}}})", kExtra));
  dir.Write("ui/vertices_part_0.json", fmt::format(R"({{"vertices":[{},{}]}})", kMap, kReducer));
  ASSERT_EQ(RunShell("cd " + ShellQuoted(dir.path()) + " && zip -qrj ui.zip ui").status, 0);
  const Json zipped = Explain({dir.path("ui.zip")});

  std::string reply =
      fmt::format(R"({{"entities":[{},{},{},{},{}]}})", kApplication, kDag, kExtra, kMap, kReducer);
  EXPECT_EQ(Shown("$ curl rm:8188\r\n\r\n" + reply,
                  {"query_id", "tasks", "planned_tasks", "duration_ms", "bytes_read", "upstream"}),
            "Map 1: \"q1\" 12 null 3000 640 []\nReducer 2: \"q1\" 3 null null null [\"Map 1\"]\n");
  std::erase(reply, '\n');
  EXPECT_EQ(WithoutPositions(Json::Parse(Explained(reply).out)), WithoutPositions(zipped));
  EXPECT_THAT(zipped.dump(), testing::AllOf(HasSubstr("select 1"), HasSubstr("4096"),
                                            HasSubstr("0.9.2"), HasSubstr("bob")));

  ASSERT_EQ(RunCli({"ingest", "--db", dir.path("db"), dir.path("ui.zip")}).status, 0);
  EXPECT_THAT(ReadFile(dir.path("db")), testing::AllOf(HasSubstr("tez.grouping.min-size"),
                                                       testing::Not(HasSubstr("hunter2"))));
}

TEST(History, ATruncatedDocumentGivesItsWholeEntities) {
  const CliResult result =
      Explained(fmt::format(R"({{"entities":[{},{})", kMap, kReducer.substr(0, 200)));
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("truncated"));
  EXPECT_EQ(TableOf(Json::Parse(result.out), "vertex", {"tasks"}),
            (Table{{R"("Map 1" "Map 1")", "12"}}));
}

TEST(History, ALogBelowJsonIsReadToo) {
  const TempDir dir;
  const std::string log = ReadFile(test::Sample("events.log"));
  std::string entity(kReducer);
  std::erase(entity, '\n');
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{\"ticket\":12}\n", R"({"entity":"x","entitytype":"TEZ_OTHER"})"},
      {entity + "\n", ""},
      {std::string(kReducer) + std::string(kBlockBytes - kReducer.size() - 9, ' ') + "\n", ""},
      {std::string(kReducer) + std::string(3 * kBlockBytes, ' ') + "\r\n", ""}};
  for (const auto& [above, below] : cases) {
    const Json explained =
        Explain({dir.Write("both.log", fmt::format("{}{}{}", above, log, below))});
    EXPECT_EQ(VertexNamed(explained, "Map 1")["tasks"].integer(), 890) << above.size();
    if (below.empty()) {
      EXPECT_EQ(VertexNamed(explained, "Reducer 2")["tasks"].integer(), 3) << above.size();
    }
    EXPECT_THAT(RunCli({"explain", dir.path("both.log")}).out,
                HasSubstr(fmt::format("both.log:{}  ok", 18 + std::ranges::count(above, '\n'))));
  }
}

TEST(History, ADocumentMayArriveInParts) {
  const CliResult result = RunShell(
      "{ dd bs=1 count=200 status=none; sleep 1; cat; sleep 1; } | tezlens explain --format json",
      kMap);
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(VertexNamed(Json::Parse(result.out), "Map 1")["tasks"].integer(), 12);
}

TEST(History, ADocumentOverTheLimitIsRefused) {
  const CliResult result =
      RunShell("{ cat; yes '                '; } | tezlens explain", std::string(kMap));
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("over 64 MiB"));
}

TEST(History, AFileKeepsBothCountsDespiteBadBytesAndReportsABrokenLine) {
  const TempDir dir;
  const std::string text =
      R"({"entityId":"vertex_1700000000000_0007_1_01","events":[{"ts":2,"eventType":)"
      R"("VERTEX_INITIALIZED"}],"otherInfo":{"vertexName":"Reducer 2","numTasks":20,"x":")"
      "\xe9\x03\"}}\x01\n"
      R"({"entityId":"vertex_1700000000000_0007_1_01","events":[{"ts":4,"eventType":)"
      R"("VERTEX_CONFIGURE_DONE","eventInfo":{"numTasks":2}}],"otherInfo":{}})"
      "\x01\r\n"
      R"({"entityId":"task_1700000000000_0007_1_01_000000","relatedEntities":[{"entityId":"v"})"
      "\n";
  EXPECT_EQ(Shown(text, {"planned_tasks", "tasks"}), "Reducer 2: 20 2\n");
  RunCli({"ingest", "--db", dir.path("db"), "-"}, text);
  EXPECT_EQ(Rows(dir.path("db"), "SELECT rejected FROM sources"), "1\n");
}

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool plain = c != '"' && c != '\\' && static_cast<uint8_t>(c) >= 0x20;
    escaped += plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
  }
  return escaped;
}

/// `log` as a shipper writes it: an event for each line, or for each record.
std::string Shipped(const std::string& log, bool by_record) {
  std::vector<std::string> messages;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (by_record && !messages.empty() && !line.starts_with("20")) {
      messages.back() += "\n" + line;
    } else {
      messages.push_back(line);
    }
  }
  std::string shipped;
  for (const std::string& message : messages) {
    shipped += fmt::format(R"({{"host":{{"name":"n1"}},"message":"{}","pad":"{:900}"}})"
                           "\n",
                           Escaped(message), "");
  }
  return shipped;
}

TEST(Shipper, AWrappedLogGivesTheSameAsThePlainOne) {
  for (const char* run : {"session", "failures", "join"}) {
    for (const bool by_record : {false, true}) {
      const TempDir dir;
      for (const auto& file : std::filesystem::directory_iterator(Sample(run)))
        dir.Write(file.path().filename().string(), Shipped(ReadFile(file.path()), by_record));
      EXPECT_EQ(WithoutPositions(Explain({dir.path()})), WithoutPositions(Explain({Sample(run)})))
          << run;
    }
  }
}

TEST(Shipper, AThreadFieldNamesTheVertexAndACutLineGivesNothing) {
  const auto event = [](std::string_view vertex, std::string_view rest) {
    return fmt::format(R"({{"@timestamp":"2024-01-02T03:04:05.006Z","thread":"InputInitializer )"
                       R"({{{}}} #0","message":"Number of split groups: {})",
                       vertex, rest);
  };
  EXPECT_EQ(
      Shown(event("Map 1", "41\"}\n") + event("Map 3", "7\"}\n") + event("Map 4", "12"), {"tasks"}),
      "Map 1: 41\nMap 3: 7\n");
}

Paths FilesOf(const std::string& run, std::initializer_list<std::string_view> parts) {
  Paths paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(run)) {
    for (const std::string_view part : parts) {
      if (entry.path().filename().string().find(part) != std::string::npos)
        paths.push_back(entry.path());
    }
  }
  return paths;
}

/// Returns how many of the client's counts it compared.
int ExpectClientAgrees(const Paths& client, const Json& am) {
  const Table truth = TableOf(am, "query_id", {"tasks"});
  int compared = 0;
  for (const std::string& path : client) {
    const CliResult result = RunCli({"explain", "--format", "json", path});
    if (result.status == 4) continue;
    const Table shown = TableOf(Json::Parse(result.out), "query_id", {"tasks"});
    for (const auto& [vertex, tasks] : shown) {
      EXPECT_EQ(shown.count(vertex), truth.count(vertex)) << path << vertex;
      if (tasks == "null") continue;
      EXPECT_THAT(truth, testing::Contains(testing::Pair(vertex, tasks))) << path;
      ++compared;
    }
  }
  return compared;
}

TEST(WholeRuns, AmLogHistoryAndConsoleAgreeAloneAndTogether) {
  SKIP_WITHOUT_SHARED();
  int runs = 0;
  for (const char* parent : {"oracle/runs", "real-logs/whole"}) {
    for (const auto& entry : std::filesystem::directory_iterator(Shared(parent))) {
      const std::string run = entry.path();
      if (!entry.is_directory() || FilesOf(run, {"history.txt"}).empty() ||
          FilesOf(run, {"syslog"}).empty()) {
        continue;
      }
      SCOPED_TRACE(run);
      ++runs;
      std::vector<std::string> keys = {"vertex_id", "query_id",   "tasks",       "planned_tasks",
                                       "state",     "started_at", "duration_ms", "init_ms"};
      const Json am = Explain(FilesOf(run, {"syslog"}));
      EXPECT_EQ(TableOf(Explain(FilesOf(run, {"history.txt"})), "dag_id", keys),
                TableOf(am, "dag_id", keys));
      EXPECT_GT(ExpectClientAgrees(FilesOf(run, {"hive.log", "console.err", ".out.gz"}), am), 0);

      keys.insert(keys.end(), {"verdict", "limited_by", "bytes_read", "split_bytes"});
      const Json all =
          Explain(FilesOf(run, {"syslog", "history.txt", "hive.log", "console.err", ".out.gz"}));
      EXPECT_EQ(TableOf(all, "dag_id", keys), TableOf(am, "dag_id", keys));
      EXPECT_EQ(all["vertices"].items().size(), am["vertices"].items().size());
    }
  }
  EXPECT_EQ(runs, 16);
}

TEST(WholeRuns, HistoryGivesTheAmLogsTasksAndDoublesNone) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"oracle/runs/auto-reduce", "real-logs/whole/tez07-q12"}) {
    const auto tasks = [&](std::initializer_list<std::string_view> parts) {
      const TempDir dir;
      Paths arguments = FilesOf(Shared(name), parts);
      arguments.insert(arguments.begin(), {"ingest", "--db", dir.path("db")});
      EXPECT_EQ(RunCli(arguments).status, 0);
      return Rows(dir.path("db"), "SELECT count(*), sum(duration_ms), sum(bytes_read) FROM tasks");
    };
    const std::string of_am = tasks({"syslog"});
    EXPECT_THAT(of_am, testing::Not(testing::StartsWith("0,")));
    EXPECT_EQ(tasks({"history.txt"}), of_am);
    EXPECT_EQ(tasks({"syslog", "history.txt"}), of_am);
  }
}

}  // namespace
}  // namespace tezlens::test::history_console_test

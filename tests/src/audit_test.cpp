#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::audit_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAreArray;

/// One AM that ran one query, on the day of January 2026 that is its number.
struct Session {
  int number = 1;
  std::string sql = "select count(*) from events where day = 1";
  std::string queue = "etl";
  std::string vertex = "Map 1";
  int64_t slots = 100;
  int64_t files = 5000;  ///< Of 2 MB each, so that small-files fires.
  int64_t seconds = 60;

  std::string Log() const {
    const std::string id = fmt::format("1700000000000_{:04}", number);
    const std::string query = fmt::format("hive_202601{:02}120000_0f{:04}", number, number);
    const int64_t start = 1'767'182'400'000 + number * 86'400'000LL;
    const int64_t end = start + seconds * 1000;
    const int64_t bytes = files * 2'000'000;
    const int64_t wanted = slots * 2;
    std::string log = fmt::format(
        "2026-01-{:02}T12:00:00,000  INFO [main] ql.Driver: Compiling "
        "command(queryId={}): {}\n",
        number, query, sql);
    const auto line = [&](const std::string& thread, const std::string& text) {
      log +=
          fmt::format("2026-01-{:02} 12:00:01,000 [INFO] [{}] |a.B|: {}\n", number, thread, text);
    };
    const auto event = [&](const std::string& name, const std::string& text) {
      line("main", fmt::format("[HISTORY][DAG:dag_{}_1][Event:{}]: {}", id, name, text));
    };
    line("main", "Created DAGAppMaster for application appattempt_" + id + "_000001");
    line("main",
         fmt::format("App total resource memory: {} cpu: 1 taskAllocations: 0", slots * 1024));
    line("main",
         "Running DAG: q, callerContext={ context=HIVE, callerType=HIVE_QUERY_ID, callerId=" +
             query + " }");
    event("DAG_SUBMITTED",
          fmt::format("dagID=dag_{}_1, submitTime={}, queueName={}", id, start, queue));
    const std::string initializer = "InputInitializer {" + vertex + "} #0";
    line(initializer, fmt::format("Number of input splits: {}. {} available slots, 2.0 waves. "
                                  "Input format is: HiveInputFormat",
                                  files, slots));
    line(initializer, fmt::format("Estimated number of tasks: {} for bucket 1", wanted));
    line(initializer, "Grouping splits in Tez");
    line(initializer, fmt::format("Desired numSplits: {} lengthPerGroup: {} numLocations: 1 "
                                  "numSplitsPerLocation: {} numSplitsInGroup: {} totalLength: {} "
                                  "numOriginalSplits: {} . Grouping by length: true count: false",
                                  wanted, bytes / wanted, files, files / wanted, bytes, files));
    line(initializer, fmt::format("Number of splits desired: {0} created: {0} splitsProcessed: {1}",
                                  wanted, files));
    line(initializer, fmt::format("Number of split groups: {}", wanted));
    event("VERTEX_FINISHED",
          fmt::format("vertexName={0}, vertexId=vertex_{1}_1_00, initRequestedTime={2}, "
                      "initedTime={2}, startRequestedTime={2}, startedTime={2}, finishTime={3}, "
                      "timeTaken={4}, status=SUCCEEDED, diagnostics=, counters=Counters: 0",
                      vertex, id, start, end, end - start));
    event("DAG_FINISHED", fmt::format("dagId=dag_{}_1, startTime={}, finishTime={}, timeTaken={}, "
                                      "status=SUCCEEDED, diagnostics=, counters=Counters: 0",
                                      id, start, end, end - start));
    return log;
  }
};

class AuditCommand : public testing::Test {
 protected:
  void Ingest(const std::vector<Session>& sessions) {
    std::string log;
    for (const Session& session : sessions) log += session.Log();
    ASSERT_EQ(RunCli({"ingest", "--db", db_}, log).status, 0);
  }

  /// Three short runs of one query, and a long one of another in another queue.
  void IngestFleet() {
    Ingest({{.number = 1},
            {.number = 2, .sql = "SELECT count(*) FROM events WHERE day=2", .seconds = 90},
            {.number = 3, .sql = "select count(*) from events where day = 3"},
            {.number = 4, .sql = "select * from clicks", .queue = "adhoc", .seconds = 200}});
  }

  CliResult Audit(std::vector<std::string> options) {
    options.insert(options.begin(), {"audit", "--db", db_});
    return RunCli(options);
  }

  /// The sessions that have a finding, in order of rank.
  std::vector<int> Found(std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--format", "json"});
    std::vector<int> numbers;
    for (const Json& finding : Json::Parse(Audit(options).out)["findings"].items()) {
      const std::string id = finding["application_id"].text();
      numbers.push_back(std::stoi(id.substr(id.rfind('_') + 1)));
    }
    return numbers;
  }

  std::string Sql(const std::string& query) {
    return RunShell("sqlite3 " + ShellQuoted(db_), query).out;
  }

  TempDir dir_;
  std::string db_ = dir_.path("runs.db");
};

TEST_F(AuditCommand, GroupsRepeatsAndRanksThemByTheirSum) {
  IngestFleet();
  EXPECT_THAT(Found(), ElementsAre(2, 3, 1, 4));
  EXPECT_THAT(Found({"--top", "1"}), ElementsAre(2, 3, 1));

  const Json first = Json::Parse(Audit({"--format", "json"}).out)["findings"].at(0);
  EXPECT_EQ(first["repeats"].integer(), 3);
  EXPECT_EQ(first["container_ms"].integer(), 100 * 90'000);
  EXPECT_EQ(first["group_container_ms"].integer(), 100 * 210'000);
  EXPECT_TRUE(MatchesSnapshot(Audit({"--top", "1"}).out, "audit/fleet.txt"));
  EXPECT_TRUE(MatchesSnapshot(Audit({"--format", "csv"}).out, "audit/fleet.csv"));
  EXPECT_TRUE(
      MatchesSnapshot(Audit({"--format", "prometheus", "--rule", "small-files,wide-scan"}).out,
                      "audit/fleet.prom"));
}

TEST_F(AuditCommand, Filters) {
  IngestFleet();
  EXPECT_THAT(Found({"--since", "2026-01-02", "--until", "2026-01-04"}), ElementsAre(2, 3));
  EXPECT_THAT(Found({"--since", "2026-01-04T12:00"}), ElementsAre(4));
  EXPECT_THAT(Found({"--until", "2026-01-02T14:00:00+02:00"}), ElementsAre(1));
  EXPECT_THAT(Found({"--since", "9999w"}), testing::SizeIs(4));
  EXPECT_THAT(Found({"--since", "0m"}), IsEmpty());
  EXPECT_THAT(Found({"--queue", "adhoc"}), ElementsAre(4));
  EXPECT_THAT(Found({"--user", "nobody"}), IsEmpty());
  EXPECT_THAT(Found({"--rule", "skew"}), IsEmpty());
  EXPECT_THAT(Found({"--id", "dag_1700000000000_0003_1"}), ElementsAre(3));
}

TEST_F(AuditCommand, RefusesOptionsThatItCannotUse) {
  IngestFleet();
  for (const std::vector<std::string>& options :
       std::vector<std::vector<std::string>>{{"--since", "yesterday"},
                                             {"--since", "2026-02-30"},
                                             {"--until", "2026-01-02x"},
                                             {"--since", "2026-01-02", "--until", "2026-01-02"},
                                             {"--rule", "smol-files"},
                                             {"--fail-on", "fatal"},
                                             {"--top", "-1"}}) {
    const CliResult result = Audit(options);
    EXPECT_EQ(result.status, 2) << options.at(1);
    EXPECT_EQ(result.out, "");
  }
}

TEST_F(AuditCommand, FailsOnASeverityOrWorse) {
  IngestFleet();
  EXPECT_EQ(Audit({}).status, 0);
  EXPECT_EQ(Audit({"--fail-on", "info"}).status, 1);
  EXPECT_EQ(Audit({"--fail-on", "warning"}).status, 1);
  EXPECT_EQ(Audit({"--fail-on", "error"}).status, 0);
  EXPECT_EQ(Audit({"--fail-on", "info", "--rule", "skew"}).status, 0);
}

TEST_F(AuditCommand, TakesThresholdsFromAFile) {
  IngestFleet();
  const auto config = [&](const std::string& text) { return dir_.Write("audit.toml", text); };
  EXPECT_THAT(Found({"--config", config(RunCli({"rules", "--format", "toml"}).out)}),
              testing::SizeIs(4));
  EXPECT_THAT(Found({"--config",
                     config("\xEF\xBB\xBF[small-files] # ours\r\n\r\nmin_files = 5_001 # x\r\n")}),
              IsEmpty());
  EXPECT_THAT(Found({"--config", config("small-files.enabled = false")}), IsEmpty());
  EXPECT_THAT(Found({"--config", config("small-files.enabled = false"), "--rule", "small-files"}),
              testing::SizeIs(4));
  EXPECT_EQ(
      Audit({"--config", config("[small-files]\nseverity = 'error'"), "--fail-on", "error"}).status,
      1);

  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[small-file]\nmin_files = 1", "no rule 'small-file'; did you mean 'small-files'?"},
           {"[skew]\nration = 1", "skew.ration is unknown; the rule has enabled, severity, ratio"},
           {"[skew]\nseconds = 60s", "line 2 is not TOML"},
           {"[skew]\nseconds = '60'", "skew.seconds must be a plain number"},
           {"[skew]\nseconds = nan", "skew.seconds must be a plain number"},
           {"[skew]\nenabled = 'no'", "true or false"},
           {R"({"skew": {"ratio": 3}})", "TOML"}}) {
    const CliResult result = Audit({"--config", config(text)});
    EXPECT_EQ(result.status, 2) << text;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_EQ(Audit({"--config", dir_.path("absent")}).status, 3);
}

TEST_F(AuditCommand, ABaselineHidesLaterRunsOfKnownQueriesAndPassesThemOn) {
  Ingest({{.number = 1}});
  const std::string first = dir_.Write("1.json", "\xEF\xBB\xBF" + Audit({"--format", "json"}).out);
  EXPECT_EQ(Audit({"--baseline", first, "--fail-on", "info"}).status, 0);

  IngestFleet();
  EXPECT_THAT(Found({"--baseline", first}), ElementsAre(4));
  const CliResult second = Audit({"--baseline", first, "--format", "json"});
  EXPECT_THAT(second.err, HasSubstr("the baseline hid 3"));
  EXPECT_THAT(Found({"--baseline", dir_.Write("2.json", second.out)}), IsEmpty());

  const std::string by_hand = R"({"findings": [{"rule": "small-files", "vertex": "Map 1",
                                                "dag_id": "dag_1700000000000_0002_1"}]})";
  EXPECT_THAT(Found({"--baseline", dir_.Write("3.json", by_hand)}), ElementsAre(4, 3, 1));
  for (const std::string& bad : {std::string(), second.out.substr(0, 500),
                                 std::string("{\"vertices\": []}"), std::string(100'000, '[')}) {
    EXPECT_EQ(Audit({"--baseline", dir_.Write("bad.json", bad)}).status, 2);
  }
}

TEST_F(AuditCommand, TheViewHoldsTheLastAudit) {
  IngestFleet();
  Audit({"--top", "1"});
  EXPECT_EQ(Sql("SELECT rule, severity, count(*), count(audited_at) FROM findings"),
            "small-files|warning|4|4\n");
  Audit({"--queue", "adhoc"});
  EXPECT_EQ(Sql("SELECT dag_id, vertex, json_extract(evidence, '$[0].value') FROM findings"),
            "dag_1700000000000_0004_1|Map 1|5000\n");
}

TEST_F(AuditCommand, ADatabaseThatMayOnlyBeReadIsAuditedAllTheSame) {
  IngestFleet();
  // Root may write to any file, so it gives up that right first.
  const CliResult result = RunShell("cd " + ShellQuoted(dir_.path()) +
                                    R"sh( && chmod a-w runs.db . && trap 'chmod u+w .' EXIT
      ((EUID)) || limited='setpriv --bounding-set -dac_override'
      ${limited:-} tezlens audit --db runs.db --fail-on warning)sh");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("small-files"));
  EXPECT_THAT(result.err, HasSubstr("the findings view was not updated"));
  EXPECT_EQ(Sql("SELECT count(*) FROM findings"), "0\n");
}

TEST_F(AuditCommand, ComparesSessionsAndRuns) {
  Ingest({{.number = 1}, {.number = 2}, {.number = 3, .slots = 10}, {.number = 4}, {.number = 5}});
  const Json findings =
      Json::Parse(Audit({"--rule", "count-drift", "--format", "json"}).out)["findings"];
  EXPECT_THAT(findings.at(0)["message"].text(), HasSubstr("from 20 here to 200"));
  EXPECT_THAT(findings.at(0)["message"].text(), HasSubstr("Cause: "));
  EXPECT_THAT(Found({"--rule", "starved-session"}), ElementsAre(3));
}

TEST_F(AuditCommand, ALargeAuditPredictsForTheCostliestRunOfAGroup) {
  std::string log;
  for (int serial = 100; serial < 305; ++serial) {
    std::string one = Session{.slots = 500, .seconds = serial}.Log();
    for (size_t at = 0; (at = one.find("0_0001", at)) != std::string::npos;) {
      one.replace(at, 6, fmt::format("0_0{}", serial));
    }
    one.replace(one.find("created: 1000"), 13, "created: 1667");
    one.replace(one.find("groups: 1000"), 12, "groups: 1667");
    log += one;
  }
  const CliResult result =
      RunCli({"audit", "--rule", "packing-overshoot", "--format", "json"}, log);
  const std::vector<Json> findings = Json::Parse(result.out)["findings"].items();
  ASSERT_EQ(findings.size(), 205);
  EXPECT_THAT(findings.front()["advice"].text(),
              testing::AllOf(HasSubstr("\nSET "), Not(HasSubstr("whatif"))));
  EXPECT_FALSE(findings.front()["predicted_tasks"].is_null());
  EXPECT_THAT(findings.back()["advice"].text(), HasSubstr("whatif --target-tasks 1000"));
}

TEST_F(AuditCommand, TextFromLogsStaysText) {
  const std::string sql = "=cmd|x </script> `a\"b\\` \x1b]0;red\a";
  Ingest({{.sql = sql,
           .queue = "@q\x1b"
                    "c",
           .vertex = "=Map \"1\""}});
  for (const char* format : {"text", "json", "csv", "prometheus"}) {
    EXPECT_THAT(Audit({"--format", format}).out,
                testing::AllOf(HasSubstr("script"), Not(HasSubstr("\x1b"))));
  }
  const std::string csv = Audit({"--format", "csv"}).out;
  EXPECT_THAT(csv, HasSubstr(R"(,"'=Map ""1""",)"));
  EXPECT_THAT(csv, HasSubstr(R"(,'@q\x1bc,"'= cmd)"));
  EXPECT_THAT(Audit({"--format", "prometheus"}).out,
              HasSubstr(R"(vertex="=Map \"1\"",shape="= cmd | x < / script > a\"b\\ ] ? red")"));
}

/// "rule dag-number vertex" of each finding on an oracle run.
std::vector<std::string> OracleFindings(const std::string& run) {
  const std::string folder = Shared("oracle/runs/" + run);
  const CliResult result =
      RunCli({"audit", folder + "/containers", folder + "/hive.log", "--format", "json"});
  EXPECT_EQ(result.status, 0);
  std::vector<std::string> found;
  for (const Json& finding : Json::Parse(result.out)["findings"].items()) {
    std::string& words = found.emplace_back(finding["rule"].text());
    if (!finding["dag_id"].is_null()) words += {' ', finding["dag_id"].text().back()};
    if (!finding["vertex"].is_null()) words += " " + finding["vertex"].text();
  }
  return found;
}

TEST(AuditOracle, FindsWhatEachRunWasBuiltToShowAndNoMore) {
  SKIP_WITHOUT_SHARED();
  const std::map<std::string, std::vector<std::string>> expected = {
      {"auto-reduce", {"reducer-misfit 1 Reducer 2"}},
      {"empty-inputs", {"empty-files 3 Map 1"}},
      {"failures", {"query-failed", "query-failed 1", "query-failed 2", "init-failed 2 Map 1"}},
      {"clamps-one-session", {"forced-count 3 Map 1"}},
      {"dynamic-pruning", {}},
      {"hive12-tez07-session", {}},
      {"join-three-maps", {}},
      {"orc-write-read", {}},
      // Its 14 tasks got only 2 of 7 containers.
      {"session-reopened", {"queue-wait 1 Map 1"}},
      {"tez010-session", {}},
  };
  for (const auto& [run, findings] : expected) {
    EXPECT_THAT(OracleFindings(run), UnorderedElementsAreArray(findings)) << run;
  }
}

TEST(AuditOracle, RaisesNoErrorOnPublishedLogsOfHealthyRuns) {
  SKIP_WITHOUT_SHARED();
  std::vector<std::string> arguments = {"audit", "--fail-on", "error"};
  for (const auto& entry : std::filesystem::directory_iterator(Shared("real-logs/whole"))) {
    // Two of that console's queries did fail.
    if (entry.path().filename() != "hive12-cli-console") arguments.push_back(entry.path());
  }
  const CliResult result = RunCli(arguments);
  EXPECT_EQ(result.status, 0) << result.out;
}

TEST(AuditOracle, NamesTheCauseOfEachPublishedRunFirst) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [run, rule] :
       std::map<std::string, std::string>{{"q21", "no-reuse"},
                                          {"q50", "under-parallel"},
                                          {"q50-container-reuse", "under-parallel"},
                                          {"q71", "wasteful-scan"},
                                          {"q85", "large-broadcast"}}) {
    const CliResult result =
        RunCli({"audit", Shared("real-logs/whole/tez07-" + run), "--format", "json"});
    const std::vector<Json> findings = Json::Parse(result.out)["findings"].items();
    ASSERT_FALSE(findings.empty()) << run;
    EXPECT_EQ(findings.front()["rule"].text(), rule) << run;
    EXPECT_GT(findings.front()["wasted_ms"].integer(), 0) << run;
    for (const Json& finding : findings)
      EXPECT_FALSE(run == "q71" && finding["rule"].text() == "under-parallel");
  }
}

TEST(RulesCommand, GeneratesTheReference) {
  EXPECT_EQ(RunCli({"rules", "--format", "markdown"}).out, ReadFile(ProjectPath("docs/rules.md")))
      << "run: tezlens rules --format markdown > docs/rules.md";
}

TEST(RulesCommand, DocumentsEveryRule) {
  const std::string list = RunCli({"rules"}).out;
  const std::vector<Json> rules =
      Json::Parse(RunCli({"rules", "--format", "json"}).out)["rules"].items();
  EXPECT_EQ(rules.size(), 37);
  for (const Json& rule : rules) {
    EXPECT_THAT(list, HasSubstr(rule["rule"].text()));
    EXPECT_THAT(RunCli({"rules", rule["rule"].text()}).out, HasSubstr("### What to change"));
  }
  EXPECT_EQ(RunCli({"rules", "smol-files"}).status, 2);
}

TEST(Cookbook, EachQueryGivesRowsWithTezlensAndWithPlainSqlite) {
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, Sample("")}).status, 0);
  ASSERT_EQ(RunCli({"audit", "--db", db}).status, 0);

  const std::string doc = ReadFile(ProjectPath("docs/cookbook.md"));
  const std::string fence = "```sql\n";
  int queries = 0;
  for (size_t at = 0; (at = doc.find(fence, at)) != std::string::npos; ++queries) {
    at += fence.size();
    const std::string query = doc.substr(at, doc.find("```", at) - at);
    SCOPED_TRACE(query);
    const CliResult ours = RunCli({"sql", "--db", db, "--format", "json", query});
    const CliResult plain = RunShell("sqlite3 -readonly -json " + ShellQuoted(db), query);
    ASSERT_EQ(ours.status, 0) << ours.err;
    ASSERT_EQ(plain.status, 0) << plain.err;
    const std::vector<Json> rows = Json::Parse(ours.out).items();
    ASSERT_FALSE(rows.empty());
    const std::vector<Json> plain_rows = Json::Parse(plain.out).items();
    ASSERT_EQ(rows.size(), plain_rows.size());
    const std::string column = rows.front().keys().front();
    for (size_t row = 0; row < rows.size(); ++row) {
      EXPECT_EQ(rows[row][column].dump(), plain_rows[row][column].dump());
    }
  }
  EXPECT_EQ(queries, 11);
}

}  // namespace
}  // namespace tezlens::test::audit_test

#include "src/report/report.h"

#include <gmock/gmock.h>

#include <set>

#include "src/cli/logs.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::report_test {
namespace {

using testing::HasSubstr;
using testing::Not;

Json Block(const std::string& html, const std::string& name) {
  const std::string opening = "id=\"" + name + "\">";
  const size_t start = html.find(opening) + opening.size();
  return Json::Parse(html.substr(start, html.find("</script>", start) - start));
}

Report ReportOfSamples(const ReportLimits& limits) {
  Logs logs;
  logs.inputs = {Sample("")};
  return MakeReport(logs.Open(), {.limits = limits});
}

TEST(Report, RanksFindingsAsAuditDoes) {
  const Json fleet = Block(RunCli({"report", "samples", "-o", "-"}).out, "fleet");
  const Json audit = Json::Parse(RunCli({"audit", "samples", "--format", "json"}).out);
  for (const char* key : {"rule", "vertex", "message", "advice"}) {
    EXPECT_EQ(fleet["findings"].at(0)[key].dump(), audit["findings"].at(0)[key].dump());
  }
}

TEST(Report, ListsTheNewestDagsAndCountsTheOthers) {
  const Json all = Block(ReportOfSamples({}).html, "fleet");
  const Json some = Block(ReportOfSamples({.dags = 2}).html, "fleet");

  ASSERT_EQ(some["dags"].items().size(), 2);
  EXPECT_EQ(some["dags_found"].integer(), all["dags"].items().size());
  EXPECT_EQ(some["dags"].at(0).dump(), all["dags"].at(0).dump());
  EXPECT_GE(some["dags"].at(0)["at"].integer(), all["dags"].at(2)["at"].integer());
}

TEST(Report, TheTopFindingGetsTheFirstDetail) {
  for (const ReportLimits& limits : {ReportLimits{.detailed_dags = 1}, {.detail_bytes = 1}}) {
    const std::string html = ReportOfSamples(limits).html;
    std::vector<Json> findings = Block(html, "fleet")["findings"].items();
    std::erase_if(findings, [](const Json& f) { return !f["dag"].text().starts_with("dag_"); });
    EXPECT_EQ(Block(html, "detailed")["ids"].dump(), "[" + findings.at(0)["dag"].dump() + "]");
  }
}

TEST(Report, DrawsNoMoreTasksThanItsLimit) {
  const auto most_tasks = [](const Report& report) {
    size_t most = 0;
    for (int64_t number = 0; number < report.dags_detailed; ++number) {
      size_t tasks = 0;
      const Json detail = Block(report.html, "detail-" + std::to_string(number));
      for (const Json& vertex : detail["vertices"].items()) {
        if (vertex.has("timeline")) tasks += vertex["timeline"].items().size();
      }
      most = std::max(most, tasks);
    }
    return most;
  };
  EXPECT_GT(most_tasks(ReportOfSamples({})), 5);
  EXPECT_LE(most_tasks(ReportOfSamples({.tasks_per_dag = 5})), 5);
}

TEST(Report, KeepsAnEarlierPageIfThereIsNothingToReport) {
  const TempDir folder;
  const std::string earlier = RunCli({"report", Sample("events.log"), "-o", "-"}).out;
  const std::string page = folder.Write("report.html", earlier);
  const CliResult result = RunCli({"report", "samples", "--user", "nobody", "-o", page});
  EXPECT_EQ(result.status, kExitNothingFound);
  EXPECT_TRUE(ReadFile(page) == earlier);
}

TEST(Report, WillNotWriteOverItsInput) {
  const TempDir folder;
  const std::string log = folder.Write("am.log", "precious");
  EXPECT_EQ(RunCli({"report", log, "-o", folder.path("./am.log")}).status, kExitUsage);
  EXPECT_EQ(ReadFile(log), "precious");
}

TEST(Report, SaysWhyItCannotWrite) {
  const TempDir folder;
  const CliResult result = RunCli({"report", "samples", "-o", folder.path("none/report.html")});
  EXPECT_EQ(result.status, kExitIo);
  EXPECT_THAT(result.err, HasSubstr("No such file or directory"));
}

/// What `explain` and the report's audit conclude, without the words.
std::multiset<std::string> Conclusions(std::vector<std::string> arguments) {
  std::multiset<std::string> conclusions;
  const auto run = [&](std::vector<std::string> command) {
    command.insert(command.end(), arguments.begin(), arguments.end());
    return RunCli(command).out;
  };
  for (const Json& vertex : Json::Parse(run({"explain", "--format", "json"}))["vertices"].items()) {
    std::string text;
    for (const char* key : {"state", "input_files", "input_splits", "headroom_mb", "waves",
                            "total_length", "planned_tasks", "tasks", "limited_by", "verdict"}) {
      text += vertex[key].dump() + " ";
    }
    for (const Json& step : vertex["steps"].items()) {
      text += step["logged"].dump() + "=" + step["recomputed"].dump() + " ";
    }
    conclusions.insert(text);
  }
  const Json fleet = Block(run({"report", "-o", "-"}), "fleet");
  for (const Json& finding : fleet["findings"].items()) {
    conclusions.insert(finding["rule"].text() + " " + finding["repeats"].dump() + " " +
                       finding["total_ms"].dump());
  }
  return conclusions;
}

TEST(SharedOutput, ConcludesTheSameOfTheSamples) {
  EXPECT_EQ(Conclusions({"samples", "--share"}), Conclusions({"samples"}));
}

TEST(SharedOutput, ConcludesTheSameOfRealLogs) {
  SKIP_WITHOUT_SHARED();
  for (const char* logs : {"oracle/runs", "real-logs"}) {
    const TempDir folder;
    const std::string db = folder.path("runs.db");
    RunCli({"ingest", Shared(logs), "--db", db});
    EXPECT_EQ(Conclusions({"--db", db, "--share"}), Conclusions({"--db", db})) << logs;
  }
}

/// If other names give the same bytes, then nothing of a name is in them, not even a hash.
TEST(SharedOutput, IsTheSameWhateverTheNames) {
  const auto outputs = [](const std::string& mark, const std::string& flag) {
    const TempDir folder;
    const std::string logs = ShellQuoted(folder.path(mark));
    return RunShell("mkdir " + logs + " && cp -r samples/*/ " + logs + " && cd " + logs + R"sh(
      find . -name '*.gz' -exec gunzip {} +
      find . -type f -exec sed -i -E \
        -e 's/events|users|clicks|analytics|warehouse|event_dt|tier|no_such|master|node[0-9]/&)sh" +
                    mark + R"sh(/g' \
        -e 's/(hive)(_[0-9]{14})/\1)sh" +
                    mark + R"sh(\2/g' \
        -e 's/(queueName=|"queueName":"|"user":")[a-z]+/&)sh" +
                    mark + R"sh(/g' {} +
      tezlens explain "$PWD" )sh" +
                    flag + R"sh(
      tezlens explain "$PWD" --format json )sh" +
                    flag + R"sh(
      for format in text json csv prometheus; do tezlens audit "$PWD" --format $format )sh" +
                    flag + R"sh(; done
      for format in text json; do for command in "tune ." "diff $PWD/hive3 $PWD/hive3" \
        "whatif . --set mapred.reduce.tasks=9" "whatif . --target-tasks 7"; do
        tezlens $command --format $format )sh" +
                    flag + R"sh(; done; done
      tezlens report "$PWD" -o - )sh" +
                    flag)
        .out;
  };
  const std::string shared = outputs("zq1", "--share");

  EXPECT_THAT(outputs("zq1", ""), HasSubstr("eventszq1"));
  EXPECT_THAT(shared, HasSubstr("table_1"));
  EXPECT_THAT(shared, Not(HasSubstr("zq1")));
  EXPECT_TRUE(shared == outputs("zq22", "--share"));
}

}  // namespace
}  // namespace tezlens::test::report_test

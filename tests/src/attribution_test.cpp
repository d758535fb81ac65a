// However logs are laid out, pasted, cut or ordered, each line ends up with its own vertex.

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
#include <random>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::attribution_test {
namespace {

const std::string kJoinDag = "join/syslog_dag_1798195067847_0003_1";

std::string Events() { return ReadFile(Sample("events.log")); }

std::vector<std::string> Records(const std::string& text) {
  std::vector<std::string> records;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = std::min(text.find("\n20", at), text.size() - 1) + 1;
    records.push_back(text.substr(at, end - at));
  }
  return records;
}

TEST(Pasting, NoFormChangesTheAnswer) {
  const TempDir dir;
  const std::string file = ShellQuoted(
      dir.Write("am.log", ReadFile(Sample("join/syslog")) + ReadFile(Sample(kJoinDag))));
  const std::string clean = WithoutPositions(Explain({dir.path("am.log")}));
  for (
      const std::string form :
      {R"(sed 's/$/\r/')",
       R"(sed '1i From the ticket:\n')",
       "sed G",
       "sed 's/$/  /'",
       R"(sed 's/ /\xc2\xa0/g')",
       R"(sed 's/^/\x1b[32m/; s/$/\x1b[0m/')",
       "sed 's/^/    /'",
       "sed 's/^/> /'",
       "grep -n ''",
       "grep -Hn ''",
       "grep -H ''",
       "sed 's|^|[pod/am-0/am] |'",
       "sed 's/^/2026-12-25T10:00:00.123456789Z /'",
       "fold -w 80",
       "fold -w 132",
       "fold -s -w 100",
       "fold -s -w 120 | sed 's/ $//'",
       R"(tr '\n' ' ')",
       R"(tr -d '\n')",
       "tr -s ' '",
       "iconv -t UTF-16",
       R"(sed '1s/^/\xef\xbb\xbf/')",
       "gzip",
       "bzip2",
       "xz",
       "zstd",
       R"(sed -E 's/^(\S+ \S+) \[(\w+)\] (\[.*\]) \|(\S+)\|:/\1 \2 \3 \4:/; s/\{(Map [0-9])\} #/[\1] #/')",
       R"(sed -E 's/^(\S+) (\S+),(\S+) \[\w+\] \[([^]]*)\] \|(\S+)\|:/<14>1 \1T\2.\3Z h am 1 m [mdc@18060 class="\5" thread="\4"]/')",
       R"(sed 's/InputInitializer {Map \([0-9]\)} #0/App Shared Pool - #1\1/')"}) {
    const CliResult result =
        RunShell(std::string("(").append(form).append(") < ").append(file).append(
            " | tezlens explain --format json"));
    EXPECT_EQ(result.err, "") << form;
    EXPECT_EQ(WithoutPositions(Json::Parse(result.out)), clean) << form;
  }
}

TEST(Pasting, ANumberCutAtAColumnIsNeverTakenAsFact) {
  const TempDir dir;
  for (size_t width = 100; width < 230; ++width) {
    std::string text;
    for (const std::string& record :
         Records(Rewritten(Events(), "1700000000000", std::to_string(1700000000000 + width)))) {
      text.append(record, 0, std::min(width, record.size() - 1)) += '\n';
    }
    dir.Write(std::to_string(width), text);
  }
  int counted = 0;
  for (const Json& vertex : Explain({dir.path()})["vertices"].items()) {
    EXPECT_NE(vertex["verdict"].text(), "mismatch") << vertex.dump();
    if (vertex["tasks"].is_null()) continue;
    EXPECT_EQ(vertex["tasks"].integer(), 890) << vertex["dag_id"].text();
    ++counted;
  }
  EXPECT_GT(counted, 50);
}

TEST(Queries, AConsolesCompileErrorIsNotTheNextQuerys) {
  const Json queries =
      ExplainText("FAILED: SemanticException no table\nQuery ID = q2\n")["queries_without_dag"];
  ASSERT_EQ(queries.items().size(), 2U);
  EXPECT_EQ(queries.at(0)["error"].text(), "SemanticException no table");
  EXPECT_TRUE(queries.at(1)["error"].is_null());
}

TEST(Pasting, LinesCountOnceWhenPastedTwice) {
  const Json vertex = VertexNamed(
      ExplainText(Events() + Rewritten(Events(), "(?s).*Running DAG[^\n]*\n", "")), "Map 1");
  EXPECT_EQ(vertex["input_files"].integer(), 8646);
  EXPECT_EQ(vertex["verdict"].text(), "consistent");
}

TEST(Pasting, NamelessLinesBelongToTheOnlyVertexInAnyOrder) {
  std::vector<std::string> lines = Records(Events());
  for (std::string& line : lines) {
    line = Rewritten(line, "^.*?\\|: ", "");
    RE2::GlobalReplace(&line, R"(vertex_[\d_]+ |^Created.*|^Running.*)", "");
  }
  std::mt19937 random(3);
  for (int round = 0; round < 10; ++round, std::ranges::shuffle(lines, random)) {
    std::string text;
    for (const std::string& line : lines) text += line;
    const Json vertex = VertexNamed(ExplainText(text), "Map 1");
    EXPECT_EQ(vertex["verdict"].text(), "consistent") << text;
    EXPECT_EQ(vertex["tasks"].integer(), 890);
    EXPECT_EQ(vertex["adopted_nameless_lines"].dump(), "true");
  }
}

TEST(Pasting, DroppedLinesOrThreadNamesNeverMakeAMismatch) {
  std::mt19937 random(11);
  const TempDir dir;
  for (int round = 0; round < 300; ++round) {
    const std::string sample =
        round % 3 == 0 ? "auto-reduce/syslog_dag_1798195067847_0008_1" : kJoinDag;
    std::string text;
    for (const std::string& record : Records(ReadFile(Sample(sample)))) {
      if (record.find("TASK_") == std::string::npos && random() % 10 >= 1U + round % 7)
        text += record;
    }
    RE2::GlobalReplace(&text, "1798195067847", std::to_string(round + 1));
    if (round % 2 == 0) RE2::GlobalReplace(&text, R"((?m)^.*?\|: )", "");
    dir.Write(std::to_string(round), text);
  }
  const Json explained = Explain({dir.path()});
  EXPECT_GT(explained["vertices"].items().size(), 600U);
  for (const Json& vertex : explained["vertices"].items())
    EXPECT_NE(vertex["verdict"].text(), "mismatch") << vertex.dump();
}

TEST(Pasting, AFragmentNeverBorrowsAnotherAmsHeadroom) {
  const TempDir dir;
  dir.Write("paste",
            "[INFO] [InputInitializer {Map 9} #0] |a.B|: Number of input splits: 5. 77 available "
            "slots, 1.7 waves\n");
  EXPECT_TRUE(VertexNamed(Explain({Sample("join"), dir.path()}), "Map 9")["headroom_mb"].is_null());
  EXPECT_TRUE(
      VertexNamed(ExplainText(ReadFile(Sample("session/syslog")) + ReadFile(Sample(kJoinDag))),
                  "Map 1")["headroom_mb"]
          .is_null());
}

TEST(Attempts, AVertexIsShownOnceWithItsOwnAttemptsHeadroom) {
  // The second attempt, a day later, has twice the headroom, and its initializer has got this far.
  std::string second =
      Rewritten(Rewritten(Events(), "2024-03-02", "2024-03-03"), "_000001", "_000002");
  second = Rewritten(Rewritten(second, "690176", "1380352"), "(?s)479 available slots, 1.7 waves.*",
                     "958 available slots, 1.7 waves\n");
  for (const std::string& log : {Events() + second, second + Events()}) {
    const Json vertex = VertexNamed(ExplainText(log), "Map 1");
    EXPECT_EQ(vertex["headroom_mb"].integer(), 1380352);
    EXPECT_EQ(vertex["steps"].at(0)["result"].text(), "ok");
    EXPECT_TRUE(vertex["tasks"].is_null());
  }
  const TempDir dir;
  dir.Write("container_1700000000000_0042_01_000001/syslog",
            Records(Events())[0] + Records(Events())[1]);
  dir.Write("container_1700000000000_0042_02_000001/syslog_dag_1700000000000_0042_1",
            second.substr(second.find("2024-03-03 08:53")));
  EXPECT_TRUE(VertexNamed(Explain({dir.path()}), "Map 1")["headroom_mb"].is_null());
}

TEST(Attempts, NoSlotsBeforeTheFirstReadingIsNoMismatch) {
  const std::string log =
      Rewritten(Rewritten(Events(), "08:00:02,310", "08:53:32,000"),
                "(?s)479 available slots, 1.7 waves.*", "0 available slots, 1.7 waves\n");
  EXPECT_EQ(VertexNamed(ExplainText(log), "Map 1")["steps"].at(0)["result"].text(), "assumed");
}

TEST(Queries, ThatShareALogKeepTheirOwnLines) {
  const std::vector<std::string> one = Records(ReadFile(Sample("join/hive.log")));
  const std::vector<std::string> other = Records(ReadFile(Sample("dynamic-pruning/hive.log")));
  std::string mixed;
  for (size_t i = 0; i < std::max(one.size(), other.size()); ++i)
    mixed += (i < one.size() ? one[i] : "") + (i < other.size() ? other[i] : "");
  const TempDir dir;
  const Json explained = Explain({dir.Write("hive.log", mixed), Sample("join/syslog"),
                                  Sample(kJoinDag), "--id", "dag_1798195067847_0003_1"});
  EXPECT_EQ(WithoutPositions(explained["vertices"]),
            WithoutPositions(Explain({Sample("join")})["vertices"]));
}

std::vector<std::string> SampleFiles() {
  std::vector<std::string> files;
  for (const char* folder : {"join", "failures", "dynamic-pruning", "auto-reduce"}) {
    for (const auto& entry : std::filesystem::directory_iterator(Sample(folder)))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void Ingest(const std::string& database, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"ingest", "--db", database});
  const CliResult result = RunCli(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST(Ingest, OrderRepeatsAndThreadsChangeNoView) {
  const TempDir dir;
  std::vector<std::string> files = SampleFiles();
  files.push_back(Sample("events.log"));
  Ingest(dir.path("whole"), files);
  const std::string expected = DumpViews(dir.path("whole"));
  std::mt19937 random(5);
  for (const std::string threads : {"1", "2"}) {
    std::ranges::shuffle(files, random);
    for (const std::string& file : files) Ingest(dir.path(threads), {file, "--threads", threads});
    EXPECT_EQ(DumpViews(dir.path(threads)), expected);
    Ingest(dir.path(threads), files);
    EXPECT_EQ(DumpViews(dir.path(threads)), expected);
  }
  // Through a pipe nothing is skipped as unchanged.
  for (const std::string& file : files)
    ASSERT_EQ(RunCli({"ingest", "--db", dir.path("1")}, ReadFile(file)).status, 0);
  EXPECT_EQ(DumpViews(dir.path("1")), expected);
}

TEST(Ingest, FilesCutAtAnyRecordChangeNoView) {
  const TempDir dir;
  Ingest(dir.path("whole"), SampleFiles());
  std::mt19937 random(9);
  for (int round = 0; round < 6; ++round) {
    const TempDir pieces;
    std::vector<std::string> paths;
    for (const std::string& file : SampleFiles()) {
      std::string piece;
      const std::vector<std::string> records = Records(ReadFile(file));
      for (const std::string& record : records) {
        piece += record;
        if (random() % 12 != 0 && &record != &records.back()) continue;
        const std::string name = std::filesystem::path(file).filename().string() + "." +
                                 std::to_string(1000 + paths.size());
        paths.push_back(pieces.Write(
            file.ends_with("syslog") ? "syslog-of-" + std::to_string(paths.size()) : name,
            file.ends_with("syslog") ? ReadFile(file) : piece));
        piece.clear();
      }
    }
    std::ranges::shuffle(paths, random);
    const auto half = paths.begin() + std::ssize(paths) / 2;
    Ingest(pieces.path("db"), {paths.begin(), half});
    Ingest(pieces.path("db"), {half, paths.end()});
    EXPECT_EQ(DumpViews(pieces.path("db"), false), DumpViews(dir.path("whole"), false)) << round;
  }
}

TEST(Ingest, ALargeFileGivesTheSameOnAnyThreads) {
  const TempDir dir;
  std::string log;
  for (int copy = 1; copy <= 40; ++copy)
    log += Rewritten(ReadFile(Sample("join/syslog")) + ReadFile(Sample(kJoinDag)), "1798195067847",
                     std::to_string(copy));
  dir.Write("am.log", log);
  for (const std::string threads : {"1", "4"})
    Ingest(dir.path(threads), {dir.path("am.log"), "--threads", threads});
  EXPECT_EQ(Rows(dir.path("4"), "SELECT verdict, count(*) FROM vertices GROUP BY 1"),
            "consistent,200\n");
  EXPECT_EQ(DumpViews(dir.path("1")), DumpViews(dir.path("4")));
  EXPECT_EQ(Rows(dir.path("4"), "SELECT max(line) FROM checks WHERE step = 'slots'"),
            RunShell("grep -n 'available slots' " + ShellQuoted(dir.path("am.log")) +
                     " | tail -1 | cut -d: -f1")
                .out);
}

TEST(Ingest, StoresNoSecret) {
  const TempDir dir;
  const std::string log =
      Rewritten(Rewritten(Events(), "LocalResources: \\[\\]", "environment: [TOKEN=hunter2]"),
                "select count", "set a.b.secret=hunter2; select count");
  ASSERT_EQ(RunCli({"ingest", "--db", dir.path("db")}, log).status, 0);
  EXPECT_EQ(ReadFile(dir.path("db")).find("hunter2"), std::string::npos);
}

TEST(Attribution, TheScansOfAHiveLogAloneAreNotShownAsAVertex) {
  const std::string text = RunCli({"explain", Sample("join/hive.log"), "--counts"}).out;
  EXPECT_NE(text.find("The query's scans   events, users, clicks"), std::string::npos) << text;
  EXPECT_EQ(text.find("Unnamed"), std::string::npos) << text;
}

}  // namespace
}  // namespace tezlens::test::attribution_test

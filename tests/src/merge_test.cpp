#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "src/store/open.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::merge_test {
namespace {

using testing::HasSubstr;
using Paths = std::vector<std::string>;

/// Every row of every view, in the view's own order, without the time of the ingest.
std::string Views(const std::string& path) {
  const std::unique_ptr<Database> database = OpenForReading(path);
  std::string text;
  Statement views(*database, R"(
      SELECT v.name, group_concat('quote(' || c.name || ')', ' || '','' || ')
      FROM sqlite_schema v, pragma_table_info(v.name) c
      WHERE v.type = 'view' AND c.name <> 'ingested_at' GROUP BY v.name)");
  while (views.Step()) {
    const std::string name(views.Text(0));
    Statement rows(*database, "SELECT " + std::string(views.Text(1)) + " FROM " + name);
    while (rows.Step()) text.append(name).append(": ").append(rows.Text(0)).append("\n");
  }
  return text;
}

CliResult Into(const std::string& command, const std::string& db, Paths inputs) {
  inputs.insert(inputs.begin(), {command, "--db", db});
  return RunCli(inputs);
}

TEST(Merge, AnySplitInAnyOrderEqualsOneIngest) {
  const TempDir dir;
  Paths files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(Sample(""))) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  ASSERT_EQ(Into("ingest", dir.path("whole.db"), files).status, 0);
  const std::string whole = Views(dir.path("whole.db"));
  ASSERT_THAT(whole, HasSubstr("\nvertices: "));

  for (unsigned seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    const TempDir work;
    std::mt19937 random(seed);
    std::vector<Paths> parts(seed + 1);
    for (const std::string& file : files) {
      parts[random() % parts.size()].push_back(file);
      if (random() % 5 == 0) parts[random() % parts.size()].push_back(file);
    }
    Paths shards;
    for (const Paths& part : parts) {
      if (part.empty()) continue;
      shards.push_back(work.path(std::to_string(shards.size()) + ".db"));
      ASSERT_THAT(Into("ingest", shards.back(), part).status, testing::AnyOf(0, 4));
    }
    // Shards are merged into each other first, so that merged databases are inputs too.
    std::shuffle(shards.begin(), shards.end(), random);
    for (; shards.size() > 2 && random() % 2 == 0; shards.pop_back()) {
      ASSERT_EQ(Into("merge", shards[random() % (shards.size() - 1)], {shards.back()}).status, 0);
    }
    ASSERT_EQ(Into("merge", work.path("merged.db"), shards).status, 0);
    EXPECT_EQ(Views(work.path("merged.db")), whole);
  }
}

TEST(Merge, AFolderGivesItsShardsAndARerunChangesNothing) {
  const TempDir dir;
  dir.Write("_SUCCESS", "");
  dir.Write(".a.db.crc", "crc");
  Into("ingest", dir.path("a.db"), {Sample("join")});
  Into("ingest", dir.path("b.db"), {Sample("session")});
  ASSERT_EQ(Into("merge", dir.path("all.db"), {dir.path()}).status, 0);
  const std::string once = Views(dir.path("all.db"));

  const CliResult again = Into("merge", dir.path("all.db"), {dir.path()});

  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.err, HasSubstr("holds 6 DAGs"));
  EXPECT_EQ(Views(dir.path("all.db")), once);
  EXPECT_THAT(Into("ingest", dir.path("all.db"), {Sample("join")}).err,
              HasSubstr("3 files unchanged"));
  dir.Write("_temporary/upload", "");
  EXPECT_THAT(Into("merge", dir.path("all.db"), {dir.path()}).err, HasSubstr("has not finished"));
}

TEST(Merge, AGrownFileKeepsItsLastReadingInEitherOrder) {
  const TempDir dir;
  const std::string text = ReadFile(Sample("join/syslog_dag_1798195067847_0003_1"));
  const std::string early = dir.path("early.db");
  const std::string late = dir.path("late.db");
  Into("ingest", early, {dir.Write("log", text.substr(0, text.find('\n', text.size() / 2) + 1))});
  Into("ingest", late, {dir.Write("log", text)});
  const auto time = [](const std::string& db) {
    return RunCli({"sql", "--db", db, "SELECT ingested_at FROM sources"}).out;
  };

  for (const Paths& order : {Paths{early, late}, Paths{late, early}}) {
    const TempDir out;
    ASSERT_EQ(Into("merge", out.path("all.db"), order).status, 0);
    EXPECT_EQ(Views(out.path("all.db")), Views(late));
    EXPECT_THAT(time(out.path("all.db")), testing::AllOf(time(late), HasSubstr("Z")));
  }
}

TEST(Merge, ABadInputIsNamedAndTheOthersAreMerged) {
  const TempDir dir;
  const std::string out = dir.path("all.db");
  Into("ingest", dir.path("a.db"), {Sample("join")});

  EXPECT_EQ(Into("merge", out, {Sample("join")}).status, 4);
  EXPECT_EQ(Into("merge", out, {dir.path("missing.db")}).status, 3);
  EXPECT_FALSE(std::filesystem::exists(out));

  const CliResult result = Into("merge", out, {Sample("join/hive.log"), dir.path("a.db")});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("hive.log"));
  EXPECT_EQ(Views(out), Views(dir.path("a.db")));
}

}  // namespace
}  // namespace tezlens::test::merge_test

// What a newer parser does with what an older one stored.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "src/store/open.h"
#include "src/store/writer.h"
#include "tests/support/cli.h"
#include "tests/support/derived.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::reread_test {
namespace {

std::string Line(int day, int dag, int tasks) {
  return fmt::format(
      "2024-01-{:02} 03:04:05,000 [INFO] [main] |a.B|: Creating {} tasks for vertex: "
      "vertex_1700000000000_0007_{}_00 [Reducer 2]\n",
      day, tasks, dag);
}

class Reread : public testing::Test {
 protected:
  /// As if the parser before this one had made `misread` of the file, which then holds `text`.
  void IngestByOlderParser(const std::string& text, const std::string& misread) {
    Ingest(text);
    Batch batch;
    Observe(misread, log_, batch);
    const std::unique_ptr<Database> database = OpenForWriting(db_);
    Transaction transaction(*database);
    for (Statement keys(*database, fmt::format("SELECT key FROM scopes WHERE oldest_parser = {}",
                                               kParserVersion));
         keys.Step();)
      batch.retracted.emplace(keys.Text(0));
    for (auto& [key, blob] : batch.scopes) {
      std::vector<Observation> observations = ReadObservations(blob);
      for (Observation& o : observations) --o.parser;
      blob = WriteObservations(observations);
    }
    batch.merged = true;
    WriteBatch(*database, batch);
    database->Execute("UPDATE source_rows SET parser_version = parser_version - 1");
    transaction.Commit();
  }

  /// Returns each DAG's number and task count.
  std::string Ingest(const std::string& text = "") {
    if (!text.empty()) dir_.Write("am.log", text);
    EXPECT_EQ(RunCli({"ingest", "--db", db_, log_}).status, 0);
    return Rows(db_, "SELECT substr(dag_id, -1) || ':' || planned_tasks FROM vertices");
  }

  TempDir dir_;
  std::string db_ = dir_.path("runs.db");
  std::string log_ = dir_.path("am.log");
};

TEST_F(Reread, ACorrectedValueReplacesTheOldOne) {
  IngestByOlderParser(Line(1, 1, 20), Line(1, 1, 2));
  EXPECT_EQ(Rows(db_, "SELECT planned_tasks FROM vertices"), "2\n");
  EXPECT_EQ(Ingest(), "1:20\n");
}

TEST_F(Reread, WhatTheOlderParserMadeUpGoes) {
  IngestByOlderParser(Line(1, 1, 20) + "no message\n", Line(1, 8, 20) + Line(2, 9, 5));
  EXPECT_EQ(Ingest(), "1:20\n");
  EXPECT_EQ(Rows(db_, "SELECT count(*) FROM dags"), "1\n");
}

TEST_F(Reread, InAFileThatHasGrownALineIsKnownByItsTime) {
  IngestByOlderParser(Line(1, 1, 20), Line(1, 8, 20));
  EXPECT_EQ(Ingest(Line(1, 1, 20) + Line(2, 2, 30)), "1:20\n2:30\n");
}

TEST_F(Reread, WhatARotatedFileOfTheSameNameHeldStays) {
  IngestByOlderParser(Line(1, 1, 10), Line(1, 1, 10));
  EXPECT_EQ(Ingest(Line(2, 2, 20)), "1:10\n2:20\n");
  // Also where the newer content was itself first read by the older parser.
  IngestByOlderParser(Line(3, 3, 30), Line(3, 8, 30));
  EXPECT_EQ(Ingest(), "1:10\n3:30\n");
}

}  // namespace
}  // namespace tezlens::test::reread_test

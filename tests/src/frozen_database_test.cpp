// tests/databases holds a database of each released format. They are never made again.

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::frozen_database_test {
namespace {

std::string Thaw(const TempDir& dir, const std::string& name) {
  const std::string path = dir.path(name);
  EXPECT_EQ(RunShell("xz -dc tests/databases/format-1.db.xz > " + ShellQuoted(path)).status, 0);
  return dir.path(name);
}

void ExpectWhole(const std::string& db) {
  EXPECT_EQ(Rows(db, R"(SELECT (SELECT count(*) FROM queries), (SELECT count(*) FROM dags),
      (SELECT count(*) || '/' || sum(tasks) FROM vertices), (SELECT count(*) FROM groupings),
      (SELECT count(*) FROM headroom), (SELECT count(*) FROM pruning),
      (SELECT count(*) || '/' || sum(duration_ms) FROM tasks), (SELECT count(*) FROM findings),
      (SELECT count(*) FROM sources))"),
            "12,8,19/961,11,5,12,70/144112,2,16\n");
  const Json vertex = VertexNamed(Explain({"--db", db}), "Map 1", "dag_1798195067847_0003_1");
  EXPECT_EQ(vertex["verdict"].text(), "consistent");
  EXPECT_EQ(vertex["pruning"].at(0)["filter"].text(), "(event_dt = '2018-10-19')");
  EXPECT_EQ(vertex["steps"].at(0)["source"].text(), "join/syslog_dag_1798195067847_0003_1");
}

TEST(FrozenDatabase, Format1OpensWholeAndTakesMore) {
  const TempDir dir;
  const std::string db = Thaw(dir, "runs.db");
  ExpectWhole(db);
  ASSERT_EQ(RunCli({"ingest", "--db", db, Sample("join"), Sample("session")}).status, 0);
  EXPECT_EQ(Rows(db, "SELECT count(*) FROM dags"), "13\n");
}

TEST(FrozenDatabase, TheRowsThatRelease0eab2f8WroteAreThereAfterTheMigration) {
  const TempDir dir;
  const std::string db = ShellQuoted(dir.path("runs.db"));
  ASSERT_EQ(RunShell("xz -dc tests/databases/format-1-0eab2f8.db.xz > " + db).status, 0);
  // The columns left out are those that the changelog says were corrected.
  const std::string dump = "sqlite3 " + db + R"( '
      SELECT query_id, sql, user, started_at, state, error FROM queries ORDER BY 1;
      SELECT dag_id, query_id, name, user, queue, state, started_at, duration_ms, diagnostics,
        attempt, tez_version, bytes_read, cpu_ms FROM dags ORDER BY 1;
      SELECT dag_id, vertex, state, tasks, planned_tasks, route, limited_by, verdict, input_splits,
        headroom_mb, available_slots, duration_ms, bytes_read, cpu_ms FROM vertices ORDER BY 1, 2;
      SELECT task_id, state, started_at, duration_ms, wait_ms, bytes_read FROM tasks ORDER BY 1;
      SELECT * FROM groupings ORDER BY 1, 2, 3, 4; SELECT * FROM headroom ORDER BY 1, 2, 3;
      SELECT * FROM pruning ORDER BY 1, 2, 3, 4, 5; SELECT * FROM sources ORDER BY 1;
      SELECT rule, dag_id, message, evidence, advice FROM findings ORDER BY 1, 2, 3')";
  const std::string before = RunShell(dump).out;
  ASSERT_GT(std::ranges::count(before, '\n'), 490);
  ASSERT_EQ(Rows(dir.path("runs.db"), "PRAGMA user_version"), "2\n");
  EXPECT_EQ(RunShell(dump).out, before);
}

TEST(FrozenDatabase, TheRowsThatRelease14eafe9WroteAreThereInLaterOnes) {
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunShell("xz -dc tests/databases/format-2.db.xz > " + ShellQuoted(db)).status, 0);
  const std::string dump = "sqlite3 " + ShellQuoted(db) + R"( '
      SELECT query_id, sql, user, started_at, state, error, duration_ms FROM queries ORDER BY 1;
      SELECT dag_id, query_id, state, duration_ms, memory_mb_seconds FROM dags ORDER BY 1;
      SELECT dag_id, vertex, state, tasks, verdict, bytes_read FROM vertices ORDER BY 1, 2;
      SELECT attempt_id, am_attempt, state, host, container_id, locality, scheduled_at, started_at,
        duration_ms, termination_cause, diagnostics FROM attempts ORDER BY 1, 2;
      SELECT container_id, host, memory_mb, launched_at, duration_ms, attempts, exit_status
        FROM containers ORDER BY 1;
      SELECT dag_id, level, count(*), total(value) FROM counters GROUP BY 1, 2;
      SELECT dag_id, scope, key, value FROM settings ORDER BY 1, 2, 3;
      SELECT dag_id, source, target, movement FROM edges ORDER BY 1, 2, 3;
      SELECT rule, dag_id, message FROM findings ORDER BY 1, 2, 3; SELECT source FROM sources')";
  const std::string before = RunShell(dump).out;
  ASSERT_GT(std::ranges::count(before, '\n'), 300);
  const auto doctor = RunCli({"doctor", "--db", db});
  EXPECT_EQ(doctor.out.find("earlier release"), std::string::npos) << doctor.out;
  EXPECT_EQ(RunShell(dump).out, before);
}

TEST(FrozenDatabase, WhatFormat1NeverStoredIsNullUntilTheLogsAreIngestedAgain) {
  const TempDir dir;
  const std::string db = Thaw(dir, "runs.db");
  const std::string stored =
      R"(SELECT count(host), count(attempts), (SELECT count(*) > 0 FROM counters
      WHERE dag_id = 'dag_1798195067847_0003_1') AS counted FROM tasks WHERE dag_id = 'dag_1798195067847_0003_1')";
  const std::vector<std::string> doctor = {"doctor", "--db", db, "--id",
                                           "dag_1798195067847_0003_1"};
  EXPECT_EQ(Rows(db, stored), "0,0,0\n");
  EXPECT_EQ(Rows(db, "PRAGMA user_version"), "2\n");
  EXPECT_NE(RunCli(doctor).out.find("ingesting the same logs again fills them in"),
            std::string::npos);

  ASSERT_EQ(RunCli({"ingest", "--db", db, Sample("join")}).status, 0);
  EXPECT_TRUE(Rows(db, stored).ends_with(",1\n"));
  EXPECT_EQ(RunCli(doctor).out.find("earlier release"), std::string::npos);
}

TEST(FrozenDatabase, AMigrationThatIsKilledLeavesOneFormatOrTheOther) {
  const TempDir dir;
  for (int ms = 2; ms < 200; ms += 1 + ms / 3) {
    const std::string db = Thaw(dir, std::to_string(ms) + ".db");
    RunShell("timeout -s KILL " + std::to_string(ms / 1000.0) + " tezlens list --db " +
             ShellQuoted(db));
    ExpectWhole(db);
    EXPECT_EQ(Rows(db, "PRAGMA integrity_check"), "ok\n");
  }
}

TEST(FrozenDatabase, ItsViewsAreRebuiltFromTheObservations) {
  const TempDir dir;
  const std::string db = Thaw(dir, "runs.db");
  ExpectWhole(db);
  ASSERT_EQ(RunShell("sqlite3 " + ShellQuoted(db) +
                     " 'UPDATE cache_state SET version = 0; DELETE FROM task_rows; DROP VIEW dags'")
                .status,
            0);
  ExpectWhole(db);
}

}  // namespace
}  // namespace tezlens::test::frozen_database_test

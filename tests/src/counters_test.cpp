// What the counter columns hold.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::counters_test {
namespace {

std::string SelectFrom(const std::string& input, const std::string& query) {
  const TempDir dir;
  EXPECT_EQ(RunCli({"ingest", "--db", dir.path("runs.db"), input}).status, 0);
  return Rows(dir.path("runs.db"), query);
}

std::string InputRecords(std::string_view vertex, std::string_view counters) {
  const TempDir dir;
  const std::string line = fmt::format(
      "2026-01-05 12:00:01,000 [INFO] [main] |a.B|: [HISTORY][DAG:dag_1700000000000_0007_1]"
      "[Event:VERTEX_FINISHED]: vertexName={}, vertexId=vertex_1700000000000_0007_1_00, "
      "status=SUCCEEDED, diagnostics=, counters=Counters: 3, "
      "org.apache.tez.common.counters.TaskCounter, {}\n",
      vertex, counters);
  return SelectFrom(dir.Write("syslog", line), "SELECT coalesce(input_records, '?') FROM vertices");
}

TEST(InputRecords, OfAScanAreItsTablesRows) {
  EXPECT_EQ(InputRecords("Map 1", "INPUT_RECORDS_PROCESSED=977, HIVE, RECORDS_IN_Map_1=1000000"),
            "1000000\n");
  // The rest were broadcast to it.
  EXPECT_EQ(InputRecords("Map 1",
                         "INPUT_RECORDS_PROCESSED=900, SHUFFLE_BYTES=4000, HIVE, "
                         "RECORDS_IN_Map_1=100"),
            "100\n");
}

TEST(InputRecords, OfAScanAreUnknownWithoutHivesCounters) {
  EXPECT_EQ(InputRecords("Map 1", "INPUT_RECORDS_PROCESSED=977"), "?\n");
}

TEST(InputRecords, OfAReducerAreThoseOfAllItsEdges) {
  EXPECT_EQ(InputRecords("Reducer 2", "REDUCE_INPUT_GROUPS=7, REDUCE_INPUT_RECORDS=5000"),
            "5000\n");
  EXPECT_EQ(InputRecords("Reducer 2",
                         "REDUCE_INPUT_RECORDS=5000, INPUT_RECORDS_PROCESSED=20, "
                         "TaskCounter_Reducer_2_INPUT_Map_1, REDUCE_INPUT_RECORDS=5000"),
            "5020\n");
}

TEST(InputRecords, OfARealReducerAreTheSameFromTheLogAndFromHistory) {
  SKIP_WITHOUT_SHARED();
  for (const std::string file : {"syslog_dag_1475271333482_0099_1.gz",
                                 "history.txt.appattempt_1475271333482_0099_000001.gz"}) {
    EXPECT_EQ(SelectFrom(Shared("real-logs/whole/tez07-q50/" + file),
                         "SELECT input_records FROM vertices WHERE vertex = 'Reducer 2'"),
              fmt::format("{}\n", 146'306'405 + 219'669));
  }
}

TEST(InputFiles, AreUnknownWhereHiveCountsOnePathAsItDoesForIceberg) {
  const TempDir dir;
  const std::string console = dir.Write("beeline.txt",
                                        "INFO  : Map 1: 4/4\tMap 2: 2/2\t\n"
                                        "INFO  :    INPUT_FILES_Map_1: 1\n"
                                        "INFO  :    INPUT_FILES_Map_2: 3\n"
                                        "INFO  :    RAW_INPUT_SPLITS_Map_1: 40\n"
                                        "INFO  :    RAW_INPUT_SPLITS_Map_2: 5\n");
  EXPECT_EQ(SelectFrom(console, "SELECT input_files, input_splits FROM vertices"), ",40\n3,5\n");
}

}  // namespace
}  // namespace tezlens::test::counters_test

#include "tests/fuzz/read_text.h"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(
      // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
      {"a/syslog:7:2024-01-02 03:04:05,006 [INFO] [InputInitializer {Map 1} #0] |tez.X|: Number of "
       "input\r\nsplits: 9. 4 available slots, 1.7 waves. Input format is: a.B",
       R"({"@timestamp":"2024-01-02T03:04:05.006Z","thread":"InputInitializer {Map 1} #0",)"
       R"("path":"a/syslog_dag_1700000000000_0007_1","message":"Number of split groups: 4\n"})",
       "_time,source,_raw\n2,a/b,\"2024-01-02 03:04:06,000 INFO Running DAG: a\n\"\"b\"\"\"\n"
       "1,a/b,\"2024-01-02 03:04:05,000 INFO Number of split groups: 4\"",
       R"({"results":[[{"field":"@message","value":"2024-01-02 03:04:05,000 INFO a"}],)"
       R"({"_source":{"message":"b","@timestamp":"1"}}]})",
       "2024-01-02 03:04:07,000 INFO a\r\tat b\r2024-01-02 03:04:06,000 ERROR c\r"
       "2024-01-02 03:04:05,000 INFO d",
       "Jan  2 03:04:05 a b[1]: 2024-01-02 03:04:05,000 INFO c#012d\n"
       "e | 2024-01-02 03:04:05,000 INFO f\ne | g\ne | 2024-01-02 03:04:05,000 INFO h\n"
       "2024-01-02T03:04:05.6Z stdout P i",
       "INFO  : Query ID = hive_20240102030405_713d9fad-ff80-40fc-ac4e-2931be7c30f0\n"
       "INFO  : Status: Running (application id: application_1700000000000_0007)\n"
       "INFO  : Map 1: -/-\tReducer 2: 0/9\t\n"
       "2024-01-02 03:04:05,006\tMap 1: 4/4\tReducer 2: 0(+1)/2\t\n"
       "\x1b[2K  VERTICES STATUS TOTAL FAILED\r\n\x1b[31m---\r\nMap 1 ... SUCCEEDED 4 0\r\n"
       "INFO  :  VERTICES TOTAL_TASKS CPU_TIME(ms)\nINFO  : ---\nINFO  : Reducer 2 2 1,000"});
  tezlens::test::WriteMessageSeeds();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tezlens::test::ReadText({reinterpret_cast<const char*>(data), size});
  return 0;
}

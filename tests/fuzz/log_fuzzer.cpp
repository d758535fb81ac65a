// Links: text_road
#include "tests/fuzz/read_text.h"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(
      tezlens::Origin::kAmLog,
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
       "2024-01-02T03:04:05.6Z stdout P i"});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tezlens::test::ReadText({reinterpret_cast<const char*>(data), size});
  return 0;
}

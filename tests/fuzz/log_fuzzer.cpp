// Links: text_road
#include "tests/fuzz/read_text.h"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(
      tezlens::Origin::kAmLog,
      {"a/syslog:7:2024-01-02 03:04:05,006 [INFO] [InputInitializer {Map 1} #0] |tez.X|: Number of "
       "input\r\nsplits: 9. 4 available slots, 1.7 waves. Input format is: a.B",
       R"({"@timestamp":"2024-01-02T03:04:05.006Z","thread":"InputInitializer {Map 1} #0",)"
       R"("path":"a/syslog_dag_1700000000000_0007_1","message":"Number of split groups: 4\n"})"});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tezlens::test::ReadText({reinterpret_cast<const char*>(data), size});
  return 0;
}

// Links: text_road
#include "tests/fuzz/read_text.h"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(
      tezlens::Origin::kClient,
      {"INFO  : Query ID = hive_20240102030405_713d9fad-ff80-40fc-ac4e-2931be7c30f0\n"
       "INFO  : Status: Running (application id: application_1700000000000_0007)\n"
       "INFO  : Map 1: -/-\tReducer 2: 0/9\t\n"
       "2024-01-02 03:04:05,006\tMap 1: 4/4\tReducer 2: 0(+1)/2\t\n"
       "\x1b[2K  VERTICES STATUS TOTAL FAILED\r\n\x1b[31m---\r\nMap 1 ... SUCCEEDED 4 0\r\n"
       "INFO  :  VERTICES TOTAL_TASKS CPU_TIME(ms)\nINFO  : ---\nINFO  : Reducer 2 2 1,000"});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tezlens::test::ReadText({reinterpret_cast<const char*>(data), size});
  return 0;
}

#include "tests/fuzz/read_text.h"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(
      // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
      {R"({"entity":"tez_application_1_0007","otherinfo":{"user":"u","tezVersion":{"version":"1"},)"
       R"("config":{"tez.grouping.min-size":"5"}}})",
       R"({"dag":{"entitytype":"TEZ_DAG_ID","entity":"dag_1_0007_1","primaryfilters":{"user":["u"]},)"
       R"("events":[{"timestamp":5,"eventtype":"DAG_STARTED"}],"otherinfo":{"endTime":9,)"
       R"("vertexNameIdMapping":{"Map 1":"vertex_1_0007_1_00"},"dagPlan":{"dagName":"n",)"
       R"("dagInfo":"{\"description\":\"q\"}","dagContext":{"callerType":"HIVE_QUERY_ID",)"
       R"("callerId":"q"},"vertices":[{"vertexName":"Map 1","vertexManagerPluginClass":"Shuffle",)"
       R"("additionalInputs":[{"name":"t","initializer":"HiveSplitGenerator","userPayloadAsText":)"
       R"("{\"config\":{\"tez.grouping.split-waves\":\"2\"}}"}]}],)"
       R"("edges":[{"inputVertexName":"Map 1","outputVertexName":"Reducer 2"}]}}}})",
       R"({"entities":[{"events":[{"timestamp":7,"eventtype":"VERTEX_PARALLELISM_UPDATED",)"
       R"("eventinfo":{"numTasks":2,"oldNumTasks":9}},{"eventtype":"VERTEX_INITIALIZED"}],)"
       R"("entitytype":"TEZ_VERTEX_ID","entity":"vertex_1_0007_1_01","otherinfo":{"numTasks":2,)"
       R"("vertexName":"Reducer 2","startTime":7,"endTime":9,"status":"FAILED","diagnostics":"d"}},)"
       R"({"entity":"task_1_0007_1_01_000000","otherinfo":{"scheduledTime":7,"endTime":9,)"
       R"("counters":{"counterGroups":[{"counterGroupName":"g","counters":[)"
       R"({"counterName":"HDFS_BYTES_READ","counterValue":8}]}]}}}]})",
       R"({"entity":"attempt_1_0007_1_01_000000_0","entitytype":"TEZ_TASK_ATTEMPT_ID",)"
       R"("events":[{"ts":9,"eventtype":"TASK_ATTEMPT_FINISHED"}],"otherinfo":{"creationTime":5,)"
       R"("allocationTime":6,"startTime":7,"endTime":9,"status":"FAILED","nodeId":"h:1",)"
       R"("containerId":"container_1_0007_01_000002","taskAttemptErrorEnum":"E","lastDataEvents":)"
       R"({"lastDataEvents":[{"TEZ_TASK_ATTEMPT_ID":"attempt_1_0007_1_00_000000_0","ts":6}]}}})",
       R"({"entity":"tez_container_1_0007_01_000002","entitytype":"TEZ_CONTAINER_ID",)"
       R"("events":[{"ts":9,"eventtype":"CONTAINER_STOPPED"}],"otherinfo":{"exitStatus":-104}})"});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tezlens::test::ReadText({reinterpret_cast<const char*>(data), size});
  return 0;
}

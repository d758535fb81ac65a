// What Tez's application master logs about itself, its DAGs and their vertices.

#include "parsers/log/message.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// There is one of these for each task, too many for a regex.
size_t ParseTaskRequest(Hit& hit) {
  constexpr std::string_view kMemory = "<memory:";
  const std::optional<TezId> id = TezId::Parse(hit.line.substr(hit.line.find(':') + 2));
  const size_t memory = hit.line.find(kMemory);
  if (!id || id->task < 0 || memory == kNpos) return 0;
  const std::string_view rest = hit.line.substr(memory + kMemory.size());
  const size_t end = rest.find(',');
  if (end == kNpos || !hit.fields.Set(Field::kMemoryMb, rest.substr(0, end))) return 0;
  hit.event.id = *id;
  hit.Emit();
  return memory + kMemory.size() + end;
}

const RegisterMessages kTezAmMessages({
    // DAGAppMaster and the task schedulers.
    {.kind = EventKind::kAmCreated,
     .literal = "Created DAGAppMaster",
     .regex = R"(Created DAGAppMaster for application (?P<id>appattempt_[\d_]+)(?:, )"
              R"(versionInfo=\[ component=[^,]*, version=(?P<version>[^,\s]+))?)",
     .samples = {{"Created DAGAppMaster for application appattempt_1700000000000_0007_000001, "
                  "versionInfo=[ component=tez-dag, version=0.9.2, revision=1 ]",
                  {{"id", "appattempt_1700000000000_0007_000001"}, {"version", "0.9.2"}}}}},
    {.kind = EventKind::kHeadroom,
     .literal = "App total resource",
     .regex = R"(App total resource memory: (?P<headroom_mb>-?\d+))",
     .samples = {{"App total resource memory: 6144 cpu: 1 taskAllocations: 0",
                  {{"headroom_mb", "6144"}}},
                 {"App total resource memory: -512 cpu: 3 activeAssignments: 0",
                  {{"headroom_mb", "-512"}}}}},
    {.kind = EventKind::kCustomScheduler,
     .literal = "custom TaskScheduler",
     .lead = "Creating ",
     .regex = R"(Creating custom TaskScheduler [^:]*:(?P<class>\S+))",
     .samples =
         {{"Creating custom TaskScheduler LLAP:a.LlapTaskSchedulerService with clusterIdentifier=2",
           {{"class", "a.LlapTaskSchedulerService"}}}}},
    {.kind = EventKind::kCustomScheduler,
     .literal = "Received allocateRequest.",
     .regex = R"(Received allocateRequest\. task=(?P<id>attempt_[\d_]+))",
     .samples = {{"Received allocateRequest. task=attempt_1700000000000_0007_1_02_000000_0", {}}}},
    {.kind = EventKind::kCustomScheduler,
     .literal = "affinitized locations: true",
     .lead = "SplitGenerator using",
     .regex = R"(SplitGenerator using (?P<class>llap) affinitized locations: true)",
     .samples = {{"SplitGenerator using llap affinitized locations: true", {{"class", "llap"}}}}},
    {.kind = EventKind::kRunningDag,
     .literal = "Running DAG: ",
     .regex = R"(Running DAG: (?P<name>.*?)(?:, callerContext=\{.*callerId=(?P<query_id>\S+) )"
              R"(\}\s*)?$)",
     .extent = Message::kRecord,
     .samples = {{"Running DAG: select a,\nb(Stage-1), callerContext={ context=HIVE, "
                  "callerType=HIVE_QUERY_ID, callerId=q1 }",
                  {{"name", "select a,\nb(Stage-1)"}, {"query_id", "q1"}}},
                 {"Running DAG: wordcount", {{"name", "wordcount"}}}}},
    {.kind = EventKind::kDagRecovered,
     .literal = "Found DAG to recover",
     .regex = R"(Found DAG to recover, dagId=(?P<id>dag_[\d_]+))",
     .samples = {{"Found DAG to recover, dagId=dag_1700000000000_0007_1",
                  {{"id", "dag_1700000000000_0007_1"}}}}},
    {.kind = EventKind::kTaskRequest,
     .literal = "Allocation request for task: ",
     .parse = ParseTaskRequest,
     .threadless = true,
     .samples = {{"Allocation request for task: attempt_1700000000000_0007_1_02_000000_0 with "
                  "request: Capability[<memory:1440, vCores:1>]Priority[5]",
                  {{"memory_mb", "1440"}}}}},

    // VertexImpl. The container context between the first two may hold secrets, and is skipped.
    {.kind = EventKind::kVertexSeen,
     .literal = "Default container context",
     .regex = R"(Default container context for {V})",
     .samples = {{"Default container context for vertex_1700000000000_0007_1_02 [Map "
                  "1]=LocalResources: []",
                  {{"id", "vertex_1700000000000_0007_1_02"}, {"vertex", "Map 1"}}}}},
    {.kind = EventKind::kTaskMemory,
     .literal = "Default Resources=",
     .lead = "[",
     .regex = R"(\[(?P<vertex>[^\]]+)\], Default Resources=<memory:(?P<memory_mb>\d+))",
     .samples = {{"[Map 1], Default Resources=<memory:1440, vCores:1>",
                  {{"vertex", "Map 1"}, {"memory_mb", "1440"}}}}},
    {.kind = EventKind::kTaskMemory,
     .literal = "Default Resources=",
     .regex = R"(Default Resources=<memory:(?P<memory_mb>\d+))",
     .samples = {{"Default Resources=<memory:1440, vCores:1>", {{"memory_mb", "1440"}}}}},
    {.kind = EventKind::kCountAtRunTime,
     .literal = "Num tasks is -1",
     .regex = R"(Num tasks is -1\. [^#]*#tasks for the vertex {V})",
     .samples = {{"Num tasks is -1. Expecting VertexManager/InputInitializers to set #tasks for "
                  "the vertex vertex_1700000000000_0007_1_02",
                  {{"id", "vertex_1700000000000_0007_1_02"}}}}},
    {.kind = EventKind::kPlannedTasks,
     .literal = "Creating ",
     .regex = R"(Creating (?P<tasks>\d+) (?:tasks )?for vertex: {V})",
     .common = true,
     .samples = {{"Creating 20 tasks for vertex: vertex_1700000000000_0007_1_02 [Reducer 2]",
                  {{"tasks", "20"}, {"vertex", "Reducer 2"}}}}},
    {.kind = EventKind::kVertexManager,
     .literal = "Setting user vertex manager",
     .regex = R"(Setting user vertex manager plugin: (?P<class>\S+) on vertex: )"
              R"((?:(?P<id>vertex_[\d_]+) )?\[?(?P<vertex>[^\]]+)\]?)",
     .samples = {{"Setting user vertex manager plugin: a.CustomPartitionVertex on vertex: "
                  "vertex_1700000000000_0007_1_02 [Map 1]",
                  {{"class", "a.CustomPartitionVertex"}, {"vertex", "Map 1"}}},
                 {"Setting user vertex manager plugin: a.B on vertex: Map 1",
                  {{"vertex", "Map 1"}}}}},
    {.kind = EventKind::kVertexManager,
     .literal = "Setting vertexManager to",
     .regex = R"(Setting vertexManager to (?P<class>\S+) for {V})",
     .samples = {{"Setting vertexManager to ShuffleVertexManager for "
                  "vertex_1700000000000_0007_1_02 [Reducer 2]",
                  {{"class", "ShuffleVertexManager"}}}}},
    {.kind = EventKind::kInitializerClass,
     .literal = "Starting root input",
     .regex = R"(Starting root input initializer(?:s: \d+| for input: (?P<input>[^,]+),)"
              R"( with class: \[(?P<class>[^\]]*)))",
     .samples =
         {{"Starting root input initializer for input: e, with class: [a.HiveSplitGenerator]",
           {{"input", "e"}, {"class", "a.HiveSplitGenerator"}}}}},
    {.kind = EventKind::kParallelism,
     .literal = " parallelism set to",
     .lead = "Vertex ",
     .regex = R"(Vertex {V} parallelism set to (?P<tasks>-?\d+)(?: from (?P<previous>-?\d+))?)",
     .samples = {{"Vertex vertex_1700000000000_0007_1_02 [Reducer 2] parallelism set to 2 from 20",
                  {{"id", "vertex_1700000000000_0007_1_02"},
                   {"vertex", "Reducer 2"},
                   {"tasks", "2"},
                   {"previous", "20"}}},
                 {"Vertex [Map 1] parallelism set to 7", {{"vertex", "Map 1"}, {"tasks", "7"}}}}},
    {.kind = EventKind::kEdge,
     .literal = "Source vertex started",
     .regex = R"(Source vertex started: vertex_\d+_\d+_\d+_(?P<source_index>\d+)(?: )"
              R"(\[[^\]]*\])? for vertex: {V})",
     .samples = {{"Source vertex started: vertex_1700000000000_0007_1_01 for vertex: "
                  "vertex_1700000000000_0007_1_02 [Reducer 2] numStartedSources: 1",
                  {{"source_index", "1"}, {"id", "vertex_1700000000000_0007_1_02"}}}}},
    {.kind = EventKind::kInitializerError,
     .literal = " initializer failed",
     .lead = "Vertex Input: ",
     .regex = R"(Vertex Input: (?P<input>.+?) initializer failed\.?(?:, )"
              R"(vertex={V})?,?(?P<diagnostics>.*))",
     .extent = Message::kStackTrace,
     .common = true,
     .samples =
         {{"Vertex Input: e initializer failed, vertex=vertex_1700000000000_0007_1_02 [Map "
           "1]\njava.io.IOException: gone\n\tat a.B.c(B.java:1)",
           {{"input", "e"}, {"vertex", "Map 1"}, {"diagnostics", "java.io.IOException: gone"}}}}},

    // RootInputInitializerManager.
    {.kind = EventKind::kInitializerStarted,
     .literal = "Starting InputInitializer",
     .regex = R"(Starting InputInitializer for Input: (?P<input>.+?) on vertex {V})",
     .samples = {{"Starting InputInitializer for Input: Map 3 on vertex "
                  "vertex_1700000000000_0007_1_02 [Map 1]",
                  {{"input", "Map 3"}, {"id", "vertex_1700000000000_0007_1_02"}}}}},
    {.kind = EventKind::kInitializerSucceeded,
     .literal = "Succeeded InputInitializer",
     .regex = R"(Succeeded InputInitializer for Input: (?P<input>.+?) on vertex {V})",
     .samples = {{"Succeeded InputInitializer for Input: e on vertex "
                  "vertex_1700000000000_0007_1_02 [Map 1]",
                  {{"input", "e"}, {"id", "vertex_1700000000000_0007_1_02"}}}}},
    {.kind = EventKind::kInitializerFailed,
     .literal = "Failed InputInitializer",
     .regex = R"(Failed InputInitializer for Input: (?P<input>.+?) on vertex {V})",
     .samples =
         {{"Failed InputInitializer for Input: e on vertex vertex_1700000000000_0007_1_02 [Map 1]",
           {{"input", "e"}, {"id", "vertex_1700000000000_0007_1_02"}}}}},

    // ShuffleVertexManager. The spelling of desiredTaskIput is Tez's.
    {.kind = EventKind::kShuffleSettings,
     .literal = "desiredTaskIput",
     .lead = "auto:",
     .regex = R"(auto: ?(?P<enabled>true|false) desiredTaskIput: ?(?P<target_bytes>\d+)(?: )"
              R"(minTasks:(?P<min_tasks>\d+))?)",
     .samples = {{"Settings minFrac: 0.25 maxFrac: 0.75 auto: true desiredTaskIput: 1000",
                  {{"enabled", "1"}, {"target_bytes", "1000"}}},
                 {"Shuffle Vertex Manager: settings minFrac:0.25 maxFrac:0.75 auto:false "
                  "desiredTaskIput:1000 minTasks:2",
                  {{"enabled", "0"}, {"min_tasks", "2"}}}}},
    {.kind = EventKind::kShuffleSettings,
     .literal = "minTaskParallelism",
     .regex = R"(minTaskParallelism (?P<min_tasks>\d+))",
     .samples = {{"minTaskParallelism 2", {{"min_tasks", "2"}}}}},
    {.kind = EventKind::kExpectedOutput,
     .literal = "Expected output: ",
     .regex = R"(Expected output: (?P<bytes>\d+) based on [^.]*\. desiredTaskInputSize: )"
              R"((?P<target_bytes>\d+))",
     .samples = {{"Expected output: 1001 based on actual output: 819 from 9 vertex manager events. "
                  " desiredTaskInputSize: 500 max slow start tasks:8.25",
                  {{"bytes", "1001"}, {"target_bytes", "500"}}}}},
    {.kind = EventKind::kReduced,
     .literal = "Reducing auto parallelism",
     .regex = R"(Reducing auto parallelism for vertex: (?P<vertex>.+?) from (?P<previous>\d+) )"
              R"(to (?P<tasks>\d+))",
     .samples = {{"Reducing auto parallelism for vertex: Reducer 2 from 20 to 2",
                  {{"vertex", "Reducer 2"}, {"previous", "20"}, {"tasks", "2"}}}}},
    {.kind = EventKind::kReduced,
     .literal = "Reduce auto parallelism",
     .regex = R"(Reduce auto parallelism for vertex: (?:(?P<id>vertex_[\d_]+)|(?P<vertex>.+?)) )"
              R"(to (?P<tasks>\d+) from (?P<previous>\d+)(?: \. Expected output: )"
              R"((?P<bytes>\d+) [^.]*\. desiredTaskInputSize: (?P<target_bytes>\d+))?)",
     .samples =
         {{"Reduce auto parallelism for vertex: Reducer 2 to 4 from 8 . Expected output: 900 based "
           "on actual output: 450 from 2 vertex manager events.  desiredTaskInputSize: 250",
           {{"vertex", "Reducer 2"},
            {"tasks", "4"},
            {"previous", "8"},
            {"bytes", "900"},
            {"target_bytes", "250"}}}}},
    {.kind = EventKind::kNotReduced,
     .literal = "Not reducing auto",
     .regex = R"(Not reducing auto parallelism for vertex: (?P<vertex>.+?) since the desired )"
              R"(parallelism of (?:(?P<desired>\d+) is greater than or equal to the current )"
              R"(parallelism of (?P<previous>\d+)|\d+ is greater than or equal to the max))",
     .samples = {{"Not reducing auto parallelism for vertex: Reducer 2 since the desired "
                  "parallelism of 9 is greater than or equal to the current parallelism of 4",
                  {{"desired", "9"}, {"previous", "4"}}}}},
    {.kind = EventKind::kNotHalved,
     .literal = "Not reducing auto",
     .regex = R"(Not reducing auto parallelism for vertex: (?P<vertex>.+?) by less than half )"
              R"(\D*(?P<target_bytes>\d+))",
     .samples = {{"Not reducing auto parallelism for vertex: Reducer 2 by less than half since "
                  "combining two inputs will potentially break the desired task input size of 500",
                  {{"vertex", "Reducer 2"}, {"target_bytes", "500"}}}}},

    // The task's own log.
    {.kind = EventKind::kTaskSpec,
     .literal = "with TaskSpec: DAGName",
     .regex = R"(with TaskSpec: DAGName .*?, VertexName: (?P<vertex>[^,]+), VertexParallelism: )"
              R"((?P<tasks>-?\d+), TaskAttemptID:(?P<id>attempt_[\d_]+))",
     .extent = Message::kRecord,
     .origin = Origin::kTaskLog,
     .samples = {{"Initializing LogicalProcessorIORuntimeTask with TaskSpec: DAGName : q(Stage-1), "
                  "VertexName: Map 1, VertexParallelism: 7, "
                  "TaskAttemptID:attempt_1700000000000_0007_1_02_000000_0, a=b",
                  {{"vertex", "Map 1"}, {"tasks", "7"}}}}},
});

}  // namespace
}  // namespace tezlens

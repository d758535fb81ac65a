// The [HISTORY] lines of the application master's log. They are lists of key=value, often several
// kilobytes long and several for each task, so they are walked by hand and not by a regex.

#include <algorithm>

#include "parsers/byte_finder.h"
#include "parsers/history/history_event.h"
#include "parsers/log/message.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// Calls `visit` with each key, value and offset of the key, until it returns false.
template <typename Visit>
void ForEachPair(std::string_view text, const Visit& visit) {
  ByteFinder equal_signs(text, '=');
  ByteFinder commas(text, ',');
  for (size_t at = 0, equals = 0; (equals = equal_signs.Next()) != kNpos;) {
    if (equals < at) continue;
    size_t end = commas.Next();
    while (end < equals) end = commas.Next();
    end = std::min(end, text.size());
    if (!visit({&text[at], &text[equals]}, {&text[equals] + 1, text.data() + end}, at)) return;
    at = end + (text.substr(end).starts_with(", ") ? 2 : 1);
  }
}

/// Takes `, key=value` off the end of `text`, where Tez prints it after an attempt's diagnostics.
void TakeLastPair(std::string_view& text, std::string_view key, HistoryEvent& event) {
  const size_t at = text.rfind(", ");
  if (at == kNpos || !text.substr(at + 2).starts_with(key)) return;
  const std::string_view value = text.substr(at + 2 + key.size());
  if (!value.starts_with('=') || Contains(value, " ")) return;
  event.Set(key, value.substr(1));
  text = text.substr(0, at);
}

/// Reads what follows the status of something that finished. Diagnostics are unescaped and may run
/// over many lines; the counters come after them. Returns where the event ends.
size_t ReadOutcome(const Hit& hit, size_t from, HistoryEvent& event) {
  constexpr std::string_view kDiagnostics = "diagnostics=";
  std::string_view rest = hit.line.substr(from);
  if (rest.starts_with("diagnostics=, counters=")) {
    rest.remove_prefix(kDiagnostics.size() + 2);
  } else if (rest.starts_with(kDiagnostics)) {
    rest = hit.text.substr(from + kDiagnostics.size());
    rest = rest.substr(0, MessageSize(rest, Message::kRecord));
    std::string_view diagnostics = rest.substr(0, rest.find(", counters="));
    rest.remove_prefix(std::min(diagnostics.size() + 2, rest.size()));
    rest = rest.substr(0, rest.find('\n'));
    if (event.type().level == HistoryType::kAttempt) {
      diagnostics = Trimmed(diagnostics);
      for (const char* key : {"lastDataEventTime", "lastDataEventSourceTA", "nodeHttpAddress",
                              "nodeId", "containerId"})
        TakeLastPair(diagnostics, key, event);
    }
    event.Set("diagnostics", diagnostics);
  }
  if (rest.starts_with("counters=")) {
    const bool of_vertex = event.type().level == HistoryType::kVertex;
    // The statistics come last, and are far shorter than the counters.
    event.SetCounters(
        CounterPacker::OfPrinted(of_vertex ? rest.substr(0, rest.rfind(", vertexStats=")) : rest));
  }
  if (event.type().level == HistoryType::kVertex) {
    constexpr std::string_view kKey = "numFailedTaskAttempts";
    if (const size_t at = rest.rfind(kKey); at != kNpos) {
      const std::string_view value = rest.substr(std::min(at + kKey.size() + 1, rest.size()));
      event.Set(kKey, value.substr(0, value.find_first_of(",}")));
    }
  }
  return rest.data() + rest.size() - hit.text.data();
}

size_t ParseEvent(Hit& hit) {
  constexpr std::string_view kOpening = "[Event:";
  const size_t colon = hit.line.find("]: ");
  if (colon == kNpos) return 0;
  const HistoryType* type =
      HistoryTypeNamed(hit.line.substr(kOpening.size(), colon - kOpening.size()));
  if (type == nullptr) return 0;
  HistoryEvent event(*type, hit.event, hit.fields, hit.batch);
  const size_t start = colon + 3;
  size_t outcome = kNpos;
  ForEachPair(hit.line.substr(start), [&](std::string_view key, std::string_view value, size_t at) {
    if (SameName(key, "diagnostics") || SameName(key, "counters")) {
      outcome = start + at;
      return false;
    }
    if (!event.id().has_application()) event.SetId(value);
    event.Set(key, value);
    return true;
  });
  const size_t size = outcome == kNpos ? hit.line.size() : ReadOutcome(hit, outcome, event);
  // Only a container's time shows that its id is whole.
  const bool whole =
      type->level != HistoryType::kContainer || event.fields().fields().Number(*type->time);
  return whole && event.Emit() ? size : 0;
}

Message OfType(std::string_view literal, std::vector<Message::Sample> samples) {
  const std::string_view name = literal.substr(0, literal.size() - 1).substr(literal.find(':') + 1);
  return {.kind = HistoryTypeNamed(name)->kind,
          .literal = literal,
          .parse = ParseEvent,
          .threadless = true,
          .samples = std::move(samples)};
}

const RegisterMessages kHistoryEventMessages({
    OfType("[Event:DAG_SUBMITTED]",
           {{"[Event:DAG_SUBMITTED]: dagID=dag_1700000000000_0007_1, submitTime=5, queueName=etl",
             {{"id", "dag_1700000000000_0007_1"}, {"queue", "etl"}}}}),
    OfType("[Event:DAG_STARTED]",
           {{"[Event:DAG_STARTED]: dagID=dag_1700000000000_0007_1, startTime=6",
             {{"started_at", "6"}}}}),
    OfType("[Event:DAG_FINISHED]",
           {{"[Event:DAG_FINISHED]: dagId=dag_1700000000000_0007_1, startTime=6, "
             "finishTime=9, timeTaken=3, status=FAILED, diagnostics=one, status=x\n\tat "
             "a.B\ntwo, counters=Counters: 1, File System Counters, HDFS: BYTES_READ=8",
             {{"finished_at", "9"},
              {"state", "FAILED"},
              {"diagnostics", "one, status=x\ntwo"},
              {"bytes_read", "8"}}}}),
    OfType(
        "[Event:VERTEX_INITIALIZED]",
        {{"[Event:VERTEX_INITIALIZED]: vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_02, "
          "initRequestedTime=6, initedTime=7, numTasks=3, processorName=a.B",
          {{"vertex", "Map 1"}, {"inited_at", "7"}, {"tasks", "3"}}}}),
    OfType("[Event:VERTEX_CONFIGURE_DONE]",
           {{"[Event:VERTEX_CONFIGURE_DONE]: vertexId=vertex_1700000000000_0007_1_02, "
             "reconfigureDoneTime=7, numTasks=3",
             {{"tasks", "3"}}}}),
    OfType("[Event:VERTEX_PARALLELISM_UPDATED]",
           {{"[Event:VERTEX_PARALLELISM_UPDATED]: vertexId=vertex_1700000000000_0007_1_02, "
             "numTasks=1, vertexLocationHint=null",
             {{"tasks", "1"}}}}),
    OfType("[Event:VERTEX_STARTED]",
           {{"[Event:VERTEX_STARTED]: vertexId=vertex_1700000000000_0007_1_02, "
             "startRequestedTime=6, startedTime=7",
             {{"started_at", "7"}}}}),
    OfType(
        "[Event:VERTEX_FINISHED]",
        {{"[Event:VERTEX_FINISHED]: vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_02, "
          "initedTime=0, finishTime=9, status=SUCCEEDED, diagnostics=, counters=Counters: 5, File "
          "System Counters, FILE_BYTES_READ=1, HDFS_BYTES_READ=20, S3A_BYTES_READ=300, "
          "a.TaskCounter, OUTPUT_BYTES=7, TaskCounter_Map_1_OUTPUT_x, OUTPUT_BYTES=7, "
          "vertexStats=null, vertexTaskStats={numFailedTaskAttempts=2}",
          {{"state", "SUCCEEDED"},
           {"bytes_read", "320"},
           {"output_bytes", "7"},
           {"failed_attempts", "2"}}}}),
    OfType("[Event:TASK_STARTED]",
           {{"[Event:TASK_STARTED]: vertexName=Map 1, "
             "taskId=task_1700000000000_0007_1_02_000004, scheduledTime=7, launchTime=7",
             {{"scheduled_at", "7"}}}}),
    OfType("[Event:TASK_FINISHED]",
           {{"[Event:TASK_FINISHED]: vertexName=Map 1, taskId=task_1700000000000_0007_1_02_000004, "
             "startTime=8, finishTime=9, timeTaken=1, status=SUCCEEDED, successfulAttemptID=null, "
             "counters=Counters: 1, a.TaskCounter, INPUT_SPLIT_LENGTH_BYTES=64",
             {{"id", "task_1700000000000_0007_1_02_000004"},
              {"started_at", "8"},
              {"split_bytes", "64"}}}}),
    OfType("[Event:TASK_ATTEMPT_STARTED]",
           {{"[Event:TASK_ATTEMPT_STARTED]: vertexName=Map 1, "
             "taskAttemptId=attempt_1700000000000_0007_1_02_000004_1, startTime=8, "
             "containerId=container_1700000000000_0007_01_000002",
             {{"task_attempt", "1"}, {"started_at", "8"}}}}),
    OfType("[Event:TASK_ATTEMPT_FINISHED]",
           {{"[Event:TASK_ATTEMPT_FINISHED]: vertexName=Map 1, "
             "taskAttemptId=attempt_1700000000000_0007_1_02_000004_0, creationTime=6, "
             "allocationTime=7, startTime=0, finishTime=9, timeTaken=9, status=KILLED, "
             "errorEnum=NODE_FAILED, diagnostics=lost, at last\n, "
             "containerId=container_1700000000000_0007_01_000002, nodeId=n1:8041, "
             "nodeHttpAddress=n1:8042, counters=Counters: 2, G, A=1, B=-2",
             {{"scheduled_at", "6"},
              {"termination_cause", "NODE_FAILED"},
              {"diagnostics", "lost, at last"},
              {"host", "n1"},
              {"counter_values", "[1,-2]"}}}}),
    OfType("[Event:CONTAINER_LAUNCHED]",
           {{"[Event:CONTAINER_LAUNCHED]: containerId=container_1700000000000_0007_01_000002, "
             "launchTime=7",
             {{"container", "container_1700000000000_0007_01_000002"}, {"started_at", "7"}}}}),
    OfType("[Event:CONTAINER_STOPPED]",
           {{"[Event:CONTAINER_STOPPED]: containerId=container_1700000000000_0007_01_000002, "
             "stoppedTime=9, exitStatus=-104",
             {{"finished_at", "9"}, {"exit_status", "-104"}}}}),
    OfType("[Event:AM_LAUNCHED]",
           {{"[Event:AM_LAUNCHED]: appAttemptId=appattempt_1700000000000_0007_000001, "
             "appSubmitTime=3, launchTime=4",
             {{"submitted_at", "3"}, {"started_at", "4"}}}}),
});

}  // namespace
}  // namespace tezlens

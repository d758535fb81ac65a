// The [HISTORY] lines of the application master's log. They are lists of key=value, often several
// kilobytes long and two for each task, so they are walked by hand and not by a regex.

#include <algorithm>

#include "parsers/counters.h"
#include "parsers/log/message.h"
#include "parsers/places.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

struct Key {
  std::string_view name;
  Field field;
};

constexpr Key kDagKeys[] = {{"startTime", Field::kStartedAt},
                            {"finishTime", Field::kFinishedAt},
                            {"queueName", Field::kQueue},
                            {"status", Field::kState}};
constexpr Key kVertexKeys[] = {
    {"vertexName", Field::kVertex},     {"initRequestedTime", Field::kInitRequestedAt},
    {"initedTime", Field::kInitedAt},   {"startedTime", Field::kStartedAt},
    {"finishTime", Field::kFinishedAt}, {"numTasks", Field::kTasks},
    {"status", Field::kState}};
constexpr Key kTaskKeys[] = {{"vertexName", Field::kVertex},
                             {"scheduledTime", Field::kScheduledAt},
                             {"startTime", Field::kStartedAt},
                             {"finishTime", Field::kFinishedAt},
                             {"status", Field::kState}};

/// Calls `visit` with each key, value and offset of the key, until it returns false.
template <typename Visit>
void ForEachPair(std::string_view text, const Visit& visit) {
  Places equal_signs(text, '=');
  Places commas(text, ',');
  for (size_t at = 0, equals = 0; (equals = equal_signs.Next()) != kNpos;) {
    if (equals < at) continue;
    size_t end = commas.Next();
    while (end < equals) end = commas.Next();
    end = std::min(end, text.size());
    if (!visit({&text[at], &text[equals]}, {&text[equals] + 1, text.data() + end}, at)) return;
    at = end + (text.substr(end).starts_with(", ") ? 2 : 1);
  }
}

void ReadTaskStatistics(std::string_view text, FieldWriter& fields) {
  constexpr std::string_view kKey = "numFailedTaskAttempts=";
  const size_t at = text.rfind(kKey);
  if (at == kNpos) return;
  text.remove_prefix(at + kKey.size());
  fields.Set(Field::kFailedAttempts, text.substr(0, text.find_first_of(",}")));
}

/// Reads what follows the status of a finished DAG, vertex or task. Diagnostics are unescaped and
/// may run over many lines; the counters come after them. Returns where the event ends.
size_t ReadOutcome(Hit& hit, size_t from) {
  constexpr std::string_view kDiagnostics = "diagnostics=";
  std::string_view rest = hit.line.substr(from);
  if (rest.starts_with("diagnostics=, counters=")) {
    rest.remove_prefix(kDiagnostics.size() + 2);
  } else if (rest.starts_with(kDiagnostics)) {
    rest = hit.text.substr(from + kDiagnostics.size());
    rest = rest.substr(0, MessageSize(rest, Message::kRecord));
    const std::string_view diagnostics = rest.substr(0, rest.find(", counters="));
    if (HomeOf(hit.record.kind) != Home::kTask && diagnostics != "null") {
      hit.fields.Set(Field::kDiagnostics, diagnostics);
    }
    rest.remove_prefix(std::min(diagnostics.size() + 2, rest.size()));
    rest = rest.substr(0, rest.find('\n'));
  }
  if (rest.starts_with("counters=")) {
    CounterSums sums;
    sums.AddPrinted(rest);
    sums.WriteTo(hit.fields);
    if (hit.record.kind == Kind::kVertexFinished) {
      RowCounters rows;
      rows.AddPrinted(rest);
      rows.WriteTo(hit.fields);
    }
  }
  if (hit.record.kind == Kind::kVertexFinished) ReadTaskStatistics(rest, hit.fields);
  return rest.data() + rest.size() - hit.text.data();
}

template <const auto& kKeys>
size_t ParseEvent(Hit& hit) {
  const size_t colon = hit.line.find("]: ");
  if (colon == kNpos) return 0;
  const size_t start = colon + 3;
  size_t outcome = kNpos;
  bool valid = true;
  TezId& id = hit.record.id;
  ForEachPair(hit.line.substr(start), [&](std::string_view key, std::string_view value, size_t at) {
    if (key == "diagnostics" || key == "counters") {
      outcome = start + at;
      return false;
    }
    if (!id.has_application() && key.size() > 2 && key[key.size() - 2] == 'I') {
      id = TezId::Parse(value).value_or(TezId());
    }
    if (key == "successfulAttemptID" && TaskAttemptOf(value) > 0)
      hit.fields.Set(Field::kTaskAttempt, TaskAttemptOf(value));
    if (key == "taskSchedulerName" && value != "TezYarn") hit.fields.Set(Field::kClass, value);
#pragma GCC unroll 8
    for (const Key& known : kKeys) {
      // A time of 0 or -1 stands for none.
      if (known.name == key)
        valid &= hit.fields.Set(known.field, value) || value == "0" || value == "-1";
    }
    return true;
  });
  const Home home = HomeOf(hit.record.kind);
  const int32_t own = home == Home::kTask ? id.task : (home == Home::kVertex ? id.vertex : id.dag);
  if (own < 0 || !valid) return 0;
  const size_t size = outcome == kNpos ? hit.line.size() : ReadOutcome(hit, outcome);
  hit.Emit();
  return size;
}

/// A first attempt starts with its task, so only later ones are kept.
size_t ParseAttemptStarted(Hit& hit) {
  constexpr std::string_view kKey = "taskAttemptId=";
  const size_t at = hit.line.find(kKey);
  if (at == kNpos) return 0;
  const std::string_view rest = hit.line.substr(at + kKey.size());
  const int64_t attempt = TaskAttemptOf(rest.substr(0, rest.find(',')));
  if (attempt == 0) return hit.line.size();
  return hit.fields.Set(Field::kTaskAttempt, attempt) ? ParseEvent<kTaskKeys>(hit) : 0;
}

const RegisterMessages kMessages({
    {.kind = Kind::kDagInfo,
     .literal = "[Event:DAG_SUBMITTED]",
     .parse = ParseEvent<kDagKeys>,
     .threadless = true,
     .samples =
         {{"[Event:DAG_SUBMITTED]: dagID=dag_1700000000000_0007_1, submitTime=5, queueName=etl",
           {{"id", "dag_1700000000000_0007_1"}, {"queue", "etl"}}}}},
    {.kind = Kind::kDagInfo,
     .literal = "[Event:DAG_STARTED]",
     .parse = ParseEvent<kDagKeys>,
     .threadless = true,
     .samples = {{"[Event:DAG_STARTED]: dagID=dag_1700000000000_0007_1, startTime=6",
                  {{"started_at", "6"}}}}},
    {.kind = Kind::kDagFinished,
     .literal = "[Event:DAG_FINISHED]",
     .parse = ParseEvent<kDagKeys>,
     .threadless = true,
     .samples = {{"[Event:DAG_FINISHED]: dagId=dag_1700000000000_0007_1, startTime=6, "
                  "finishTime=9, timeTaken=3, status=FAILED, diagnostics=one, status=x\n\tat "
                  "a.B\ntwo, counters=Counters: 1, File System Counters, HDFS: BYTES_READ=8",
                  {{"finished_at", "9"},
                   {"state", "FAILED"},
                   {"diagnostics", "one, status=x\ntwo"},
                   {"bytes_read", "8"}}}}},
    {.kind = Kind::kVertexInitialized,
     .literal = "[Event:VERTEX_INITIALIZED]",
     .parse = ParseEvent<kVertexKeys>,
     .threadless = true,
     .samples =
         {{"[Event:VERTEX_INITIALIZED]: vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_02, "
           "initRequestedTime=6, initedTime=7, numTasks=3, processorName=a.B",
           {{"vertex", "Map 1"}, {"inited_at", "7"}, {"tasks", "3"}}}}},
    {.kind = Kind::kVertexConfigured,
     .literal = "[Event:VERTEX_CONFIGURE_DONE]",
     .parse = ParseEvent<kVertexKeys>,
     .threadless = true,
     .samples = {{"[Event:VERTEX_CONFIGURE_DONE]: vertexId=vertex_1700000000000_0007_1_02, "
                  "reconfigureDoneTime=7, numTasks=3",
                  {{"tasks", "3"}}}}},
    {.kind = Kind::kVertexConfigured,
     .literal = "[Event:VERTEX_PARALLELISM_UPDATED]",
     .parse = ParseEvent<kVertexKeys>,
     .threadless = true,
     .samples = {{"[Event:VERTEX_PARALLELISM_UPDATED]: vertexId=vertex_1700000000000_0007_1_02, "
                  "numTasks=1, vertexLocationHint=null",
                  {{"tasks", "1"}}}}},
    {.kind = Kind::kVertexStarted,
     .literal = "[Event:VERTEX_STARTED]",
     .parse = ParseEvent<kVertexKeys>,
     .threadless = true,
     .samples = {{"[Event:VERTEX_STARTED]: vertexId=vertex_1700000000000_0007_1_02, "
                  "startRequestedTime=6, startedTime=7",
                  {{"started_at", "7"}}}}},
    {.kind = Kind::kVertexFinished,
     .literal = "[Event:VERTEX_FINISHED]",
     .parse = ParseEvent<kVertexKeys>,
     .threadless = true,
     .samples =
         {{"[Event:VERTEX_FINISHED]: vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_02, "
           "initedTime=0, finishTime=9, status=SUCCEEDED, diagnostics=, counters=Counters: 5, File "
           "System Counters, FILE_BYTES_READ=1, HDFS_BYTES_READ=20, S3A_BYTES_READ=300, "
           "a.TaskCounter, OUTPUT_BYTES=7, TaskCounter_Map_1_OUTPUT_x, OUTPUT_BYTES=7, "
           "vertexStats=null, vertexTaskStats={numFailedTaskAttempts=2}",
           {{"state", "SUCCEEDED"},
            {"bytes_read", "320"},
            {"output_bytes", "7"},
            {"failed_attempts", "2"}}}}},
    {.kind = Kind::kTaskStarted,
     .literal = "[Event:TASK_STARTED]",
     .parse = ParseEvent<kTaskKeys>,
     .threadless = true,
     .samples = {{"[Event:TASK_STARTED]: vertexName=Map 1, "
                  "taskId=task_1700000000000_0007_1_02_000004, scheduledTime=7, launchTime=7",
                  {{"scheduled_at", "7"}}}}},
    {.kind = Kind::kTaskFinished,
     .literal = "[Event:TASK_FINISHED]",
     .parse = ParseEvent<kTaskKeys>,
     .threadless = true,
     .samples =
         {{"[Event:TASK_FINISHED]: vertexName=Map 1, taskId=task_1700000000000_0007_1_02_000004, "
           "startTime=8, finishTime=9, timeTaken=1, status=SUCCEEDED, successfulAttemptID=null, "
           "counters=Counters: 1, a.TaskCounter, INPUT_SPLIT_LENGTH_BYTES=64",
           {{"id", "task_1700000000000_0007_1_02_000004"},
            {"started_at", "8"},
            {"split_bytes", "64"}}}}},
    {.kind = Kind::kTaskRetried,
     .literal = "[Event:TASK_ATTEMPT_STARTED]",
     .parse = ParseAttemptStarted,
     .threadless = true,
     .samples = {{"[Event:TASK_ATTEMPT_STARTED]: vertexName=Map 1, "
                  "taskAttemptId=attempt_1700000000000_0007_1_02_000004_1, startTime=8, "
                  "containerId=container_1700000000000_0007_01_000002",
                  {{"task_attempt", "1"}, {"started_at", "8"}}}}},
});

}  // namespace
}  // namespace tezlens

#include "parsers/history/history_event.h"

#include <algorithm>
#include <ranges>

#include "parsers/text.h"

namespace tezlens {
namespace {

using enum Field;

// Where the log and the histories have different names for a value, both are listed.
constexpr HistoryKey kAppKeys[] = {{"user", kUser}};
constexpr HistoryKey kAmKeys[] = {{"appSubmitTime", kSubmittedAt}, {"launchTime", kStartedAt}};
constexpr HistoryKey kLaunchKeys[] = {{"launchTime", kStartedAt}};
constexpr HistoryKey kStopKeys[] = {{"stoppedTime", kFinishedAt}, {"exitStatus", kExitStatus}};
constexpr HistoryKey kSubmitKeys[] = {{"submitTime", kSubmittedAt}, {"queueName", kQueue},
                                      {"dagName", kName},           {"user", kUser},
                                      {"callerId", kQueryId},       {"callerType", kClass}};
constexpr HistoryKey kStartKeys[] = {{"startTime", kStartedAt}, {"startedTime", kStartedAt}};
constexpr HistoryKey kDagKeys[] = {{"startTime", kStartedAt},     {"finishTime", kFinishedAt},
                                   {"endTime", kFinishedAt},      {"status", kState},
                                   {"diagnostics", kDiagnostics}, {"dagName", kName},
                                   {"callerId", kQueryId},        {"callerType", kClass}};
constexpr HistoryKey kInitKeys[] = {
    {"vertexName", kVertex},   {"initRequestedTime", kInitRequestedAt},
    {"initedTime", kInitedAt}, {"initTime", kInitedAt},
    {"numTasks", kTasks},      {"taskSchedulerName", kClass}};
constexpr HistoryKey kCountKeys[] = {{"numTasks", kTasks}};
constexpr HistoryKey kVertexKeys[] = {{"vertexName", kVertex},
                                      {"initRequestedTime", kInitRequestedAt},
                                      {"initedTime", kInitedAt},
                                      {"startedTime", kStartedAt},
                                      {"startTime", kStartedAt},
                                      {"finishTime", kFinishedAt},
                                      {"endTime", kFinishedAt},
                                      {"timeTaken", kDurationMs},
                                      {"status", kState},
                                      {"diagnostics", kDiagnostics},
                                      {"numFailedTaskAttempts", kFailedAttempts}};
constexpr HistoryKey kScheduleKeys[] = {{"vertexName", kVertex}, {"scheduledTime", kScheduledAt}};
constexpr HistoryKey kTaskKeys[] = {{"vertexName", kVertex},
                                    {"startTime", kStartedAt},
                                    {"finishTime", kFinishedAt},
                                    {"timeTaken", kDurationMs},
                                    {"status", kState},
                                    {"successfulAttemptID", kTaskAttempt},
                                    {"successfulAttemptId", kTaskAttempt},
                                    {"endTime", kFinishedAt}};
constexpr HistoryKey kRunKeys[] = {{"vertexName", kVertex},
                                   {"startTime", kStartedAt},
                                   {"containerId", kContainer},
                                   {"nodeId", kHost}};
constexpr HistoryKey kAttemptKeys[] = {{"vertexName", kVertex},
                                       {"startTime", kStartedAt},
                                       {"finishTime", kFinishedAt},
                                       {"status", kState},
                                       {"creationTime", kScheduledAt},
                                       {"allocationTime", kAllocatedAt},
                                       {"endTime", kFinishedAt},
                                       {"errorEnum", kTerminationCause},
                                       {"taskAttemptErrorEnum", kTerminationCause},
                                       {"diagnostics", kDiagnostics},
                                       {"containerId", kContainer},
                                       {"nodeId", kHost},
                                       {"creationCausalAttempt", kCausedBy}};

using Level = HistoryType::Level;
constexpr HistoryType kTypes[] = {
    {"APP_LAUNCHED", Level::kApplication, EventKind::kAmInfo, {}, kAppKeys},
    {"AM_LAUNCHED", Level::kAm, EventKind::kAmLaunched, kStartedAt, kAmKeys},
    {"CONTAINER_LAUNCHED", Level::kContainer, EventKind::kContainerLaunched, kStartedAt,
     kLaunchKeys},
    {"CONTAINER_STOPPED", Level::kContainer, EventKind::kContainerStopped, kFinishedAt, kStopKeys},
    {"DAG_SUBMITTED", Level::kDag, EventKind::kDagInfo, kSubmittedAt, kSubmitKeys},
    {"DAG_INITIALIZED", Level::kDag, EventKind::kDagInfo, {}, {}},
    {"DAG_STARTED", Level::kDag, EventKind::kDagInfo, kStartedAt, kStartKeys},
    {"DAG_FINISHED", Level::kDag, EventKind::kDagFinished, kFinishedAt, kDagKeys},
    {"VERTEX_INITIALIZED", Level::kVertex, EventKind::kVertexInitialized, kInitedAt, kInitKeys},
    {"VERTEX_CONFIGURE_DONE", Level::kVertex, EventKind::kVertexConfigured, {}, kCountKeys},
    {"VERTEX_PARALLELISM_UPDATED", Level::kVertex, EventKind::kVertexConfigured, {}, kCountKeys},
    {"VERTEX_STARTED", Level::kVertex, EventKind::kVertexStarted, kStartedAt, kStartKeys},
    {"VERTEX_FINISHED", Level::kVertex, EventKind::kVertexFinished, kFinishedAt, kVertexKeys},
    {"TASK_STARTED", Level::kTask, EventKind::kTaskStarted, kScheduledAt, kScheduleKeys},
    {"TASK_FINISHED", Level::kTask, EventKind::kTaskFinished, kFinishedAt, kTaskKeys},
    {"TASK_ATTEMPT_STARTED", Level::kAttempt, EventKind::kAttemptStarted, kStartedAt, kRunKeys},
    {"TASK_ATTEMPT_FINISHED", Level::kAttempt, EventKind::kAttemptFinished, kFinishedAt,
     kAttemptKeys},
};

/// How the ids of each level start.
constexpr std::string_view kIdPrefixes[] = {"application_", "appattempt_", "container_", "dag_",
                                            "vertex_",      "task_",       "attempt_"};

}  // namespace

std::span<const HistoryType> HistoryTypes() { return kTypes; }

const HistoryType* HistoryTypeNamed(std::string_view name) {
  // Those of tasks are the most, and come last.
  for (const HistoryType& type : std::views::reverse(kTypes)) {
    if (SameName(type.name, name)) return &type;
  }
  return nullptr;
}

HistoryEvent::HistoryEvent(const HistoryType& type, const Event& place, FieldWriter& fields,
                           EventBatch& batch)
    : type_(type), event_(place), fields_(fields), batch_(batch) {
  event_.kind = type.kind;
  fields_.Clear();
}

void HistoryEvent::SetId(std::string_view id) {
  const std::string_view prefix = kIdPrefixes[type_.level];
  if (event_.id.has_application() || !SameName(id.substr(0, prefix.size()), prefix)) return;
  event_.id = TezId::Parse(id).value_or(TezId());
  if (type_.level == Level::kContainer) fields_.Set(kContainer, id);
  if (type_.level != Level::kAttempt) return;
  if (const int64_t number = TaskAttemptOf(id); number != 0)
    valid_ &= fields_.Set(kTaskAttempt, number);
}

inline std::optional<Field> HistoryEvent::Claim(std::string_view key) {
  for (const HistoryKey& known : type_.keys) {
    if (!SameName(known.name, key)) continue;
    if (Given(known.field)) break;
    given_[static_cast<uint8_t>(known.field)] = true;
    return known.field;
  }
  return std::nullopt;
}

void HistoryEvent::Set(std::string_view key, int64_t value) {
  const std::optional<Field> field = Claim(key);
  if (!field || IsText(*field)) return;
  if (field == kDurationMs) {
    time_taken_ = value;
  } else {
    // A time of 0 or -1 stands for none.
    valid_ &= fields_.Set(*field, value) || value == 0 || value == -1;
  }
}

void HistoryEvent::Set(std::string_view key, std::string_view value) {
  if (value.empty() || value == "null") return;
  const std::optional<Field> field = Claim(key);
  if (!field) return;
  if (field == kQueryId) {
    caller_id_ = value;
  } else if (field == kClass && type_.level == Level::kDag) {
    caller_type_ = value;
  } else if (field == kClass) {
    if (value != "TezYarn") fields_.Set(kClass, value);
  } else if (field == kHost) {
    // Without its port, it may have been cut.
    if (const size_t colon = value.rfind(':'); colon != kNpos)
      fields_.Set(kHost, value.substr(0, colon));
  } else if (field == kTaskAttempt) {
    if (TaskAttemptOf(value) > 0) fields_.Set(kTaskAttempt, TaskAttemptOf(value));
  } else if (field == kDurationMs) {
    time_taken_ = TakeInteger(value);
  } else {
    valid_ &= fields_.Set(*field, value) || value == "0" || value == "-1";
  }
}

void HistoryEvent::SetCounters(CounterPacker& counters) {
  if (!type_.ends() || type_.level == Level::kContainer) return;
  if (type_.level != Level::kAttempt) counters.WriteTotals(type_.level == Level::kVertex, fields_);
  // A task has those of its best attempt. From Tez 0.9 the log prints them for the task alone.
  if (type_.level != Level::kTask || event_.origin == Origin::kAmLog)
    counters.WriteAll(fields_, batch_.lists());
}

bool HistoryEvent::Emit() {
  if (!valid_ || !event_.id.has_application()) return false;
  if (time_ && type_.time && !Given(*type_.time)) fields_.Set(*type_.time, *time_);
  // Protobuf gives only the end of a vertex or a task, and the time that it took.
  if (time_ > 0 && time_taken_ >= 0 && !Given(kStartedAt))
    fields_.Set(kStartedAt, *time_ - *time_taken_);
  if (caller_type_ == "HIVE_QUERY_ID") fields_.Set(kQueryId, caller_id_);
  if (!fields_.fields().packed().empty()) EmitBeside(type_.kind, event_.id, fields_);
  return true;
}

void HistoryEvent::EmitBeside(EventKind kind, const TezId& id, const FieldWriter& fields) {
  Event event = event_;
  event.kind = kind;
  event.id = id;
  event.fields = fields.fields();
  batch_.Add(event);
}

}  // namespace tezlens

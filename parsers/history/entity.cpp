#include "parsers/history/entity.h"

#include <algorithm>
#include <map>

#include "parsers/counters.h"
#include "parsers/history/json.h"
#include "parsers/log/message.h"
#include "parsers/secrets/names.h"
#include "parsers/secrets/secrets.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// A configuration has thousands of settings, and only those that decide task counts are kept.
bool IsKept(std::string_view key) {
  constexpr std::string_view kKeys[] = {"hive.tez.container.size",
                                        "mapreduce.job.reduces",
                                        "hive.exec.reducers.bytes.per.reducer",
                                        "hive.exec.reducers.max",
                                        "hive.tez.auto.reducer.parallelism",
                                        "hive.tez.min.partition.factor",
                                        "hive.tez.max.partition.factor"};
  return (key.starts_with("tez.grouping.") || std::ranges::count(kKeys, key) > 0) &&
         SecrecyOfSetting(key) == Secrecy::kNone;
}

/// A history file says ts, the Timeline Server timestamp.
std::optional<int64_t> TimeOf(const JsonValue& event) {
  return event[event["ts"] ? "ts" : "timestamp"].Number();
}

class EntityReader {
 public:
  EntityReader(const JsonValue& entity, int64_t line, RecordBatch& batch)
      : entity_(entity), info_(entity["otherinfo"]), line_(line), batch_(batch) {}

  void Read() {
    std::string_view name = entity_[entity_["entity"] ? "entity" : "entityId"].Text();
    if (name.starts_with("tez_")) name.remove_prefix(4);
    id_ = TezId::Parse(name).value_or(TezId());
    if (!id_.has_application()) return;
    if (name.starts_with("application_")) ReadApplication();
    if (name.starts_with("dag_")) ReadDag();
    if (name.starts_with("vertex_")) ReadVertex();
    if (name.starts_with("task_")) ReadTask();
    if (name.starts_with("attempt_")) ReadAttempt(TaskAttemptOf(name));
  }

 private:
  /// Values that the DAG's inputs were configured with. Empty where they differ.
  using Settings = std::map<std::string, std::string, std::less<>>;

  bool Set(Field field, std::optional<int64_t> number) {
    return number && fields_.Set(field, *number);
  }
  void Set(Field field, const JsonValue& value) {
    IsText(field) ? fields_.Set(field, value.Text()) : Set(field, value.Number());
  }

  /// Adds a record of the fields set so far, if there are any.
  void Emit(Kind kind, const TezId& id) {
    if (fields_.fields().packed().empty()) return;
    batch_.Add({.kind = kind,
                .origin = Origin::kHistory,
                .line = line_,
                .id = id,
                .fields = fields_.fields()});
    fields_.Clear();
  }
  void Emit(Kind kind) { Emit(kind, id_); }

  void EmitSetting(Kind kind, std::string_view key, std::string_view value) {
    if (value.empty()) return;
    fields_.Set(Field::kKey, key);
    fields_.Set(Field::kValue, WithoutSecrets(value));
    Emit(kind);
  }

  JsonValue Event(std::string_view type) const {
    JsonValue found;
    entity_["events"].ForEachItem([&](const JsonValue& event) {
      if (event["eventtype"].Text() == type) found = event;
    });
    return found;
  }

  JsonValue InfoOrFilter(std::string_view key) const {
    return info_[key] ? info_[key] : entity_["primaryfilters"][key];
  }

  void SetCounters() {
    CounterSums sums;
    RowCounters rows;
    info_["counters"]["counterGroups"].ForEachItem([&](const JsonValue& group) {
      sums.OpenGroup(group["counterGroupName"].Text());
      group["counters"].ForEachItem([&](const JsonValue& counter) {
        const std::string_view name = counter["counterName"].Text();
        const std::optional<int64_t> value = counter["counterValue"].Number();
        sums.Add(name, value.value_or(-1));
        if (id_.vertex < 0 || id_.task >= 0) return;
        rows.Add(name, value.value_or(-1));
        if (name.starts_with("RAW_INPUT_SPLITS_")) Set(Field::kSplits, value);
        if (name.starts_with("INPUT_FILES_")) Set(Field::kFiles, value);
      });
    });
    sums.WriteTo(fields_);
    rows.WriteTo(fields_);
  }

  /// False, with nothing set, for an entity that has not ended.
  bool SetOutcome() {
    if (!info_["endTime"]) return false;
    Set(Field::kStartedAt, info_["startTime"]);
    Set(Field::kFinishedAt, info_["endTime"]);
    Set(Field::kState, info_["status"]);
    if (id_.task < 0) Set(Field::kDiagnostics, info_["diagnostics"]);
    SetCounters();
    return true;
  }

  void ReadApplication() {
    Set(Field::kUser, InfoOrFilter("user"));
    Set(Field::kVersion, info_["tezVersion"]["version"]);
    Emit(Kind::kAmInfo);
    info_["config"].ForEachMember([&](std::string_view key, const JsonValue& value) {
      if (IsKept(key)) EmitSetting(Kind::kAmSetting, key, value.Text());
    });
  }

  void ReadDag() {
    const JsonValue plan = info_["dagPlan"];
    const JsonValue context = plan["dagContext"];
    Set(Field::kName, plan["dagName"] ? plan["dagName"] : InfoOrFilter("dagName"));
    if (context["callerType"].Text() == "HIVE_QUERY_ID") {
      Set(Field::kQueryId, context["callerId"]);
    } else if (InfoOrFilter("callerType").Text() == "HIVE_QUERY_ID") {
      Set(Field::kQueryId, InfoOrFilter("callerId"));
    }
    Set(Field::kUser, InfoOrFilter("user"));
    Set(Field::kQueue, InfoOrFilter("queueName"));
    const ParsedJson description(plan["dagInfo"].Text());
    Set(Field::kSql, (description.root() ? description.root() : context)["description"]);
    Set(Field::kStartedAt, TimeOf(Event("DAG_STARTED")));
    Emit(Kind::kDagInfo);

    info_["vertexNameIdMapping"].ForEachMember([&](std::string_view name, const JsonValue& value) {
      const TezId vertex = TezId::Parse(value.Text()).value_or(TezId());
      if (!vertex.SameDag(id_) || vertex.vertex < 0 || vertex.task >= 0) return;
      fields_.Set(Field::kVertex, name);
      Emit(Kind::kVertexSeen, vertex);
    });
    ReadPlan(plan);
    // From Tez 0.9 the Timeline Server has the counters in an entity of their own, with no times.
    if (!SetOutcome()) SetCounters();
    Emit(Kind::kDagFinished);
  }

  void ReadPlan(const JsonValue& plan) {
    Settings settings;
    plan["vertices"].ForEachItem([&](const JsonValue& vertex) {
      const JsonValue name = vertex["vertexName"];
      if (name.Text().empty()) return;
      Set(Field::kVertex, name);
      Emit(Kind::kVertexSeen);
      if (const JsonValue manager = vertex["vertexManagerPluginClass"]) {
        Set(Field::kVertex, name);
        Set(Field::kClass, manager);
        Emit(Kind::kVertexManager);
      }
      vertex["additionalInputs"].ForEachItem([&](const JsonValue& input) {
        Set(Field::kVertex, name);
        Set(Field::kInput, input["name"]);
        Set(Field::kClass, input["initializer"]);
        Emit(Kind::kVertexSeen);
        ReadPayload(input["userPayloadAsText"].Text(), settings);
      });
    });
    plan["edges"].ForEachItem([&](const JsonValue& edge) {
      if (edge["outputVertexName"].Text().empty()) return;
      Set(Field::kVertex, edge["outputVertexName"]);
      Set(Field::kSource, edge["inputVertexName"]);
      Emit(Kind::kVertexSeen);
    });
    for (const auto& [key, value] : settings) EmitSetting(Kind::kDagSetting, key, value);
  }

  static void ReadPayload(std::string_view text, Settings& settings) {
    const ParsedJson payload(text);
    payload.root()["config"].ForEachMember([&](std::string_view key, const JsonValue& value) {
      if (!IsKept(key)) return;
      std::string& kept = settings.emplace(key, value.Text()).first->second;
      if (kept != value.Text()) kept.clear();
    });
  }

  void ReadVertex() {
    JsonValue first;
    JsonValue last;
    entity_["events"].ForEachItem([&](const JsonValue& event) {
      const std::string_view type = event["eventtype"].Text();
      if (type != "VERTEX_CONFIGURE_DONE" && type != "VERTEX_PARALLELISM_UPDATED") return;
      if (!first || TimeOf(event) < TimeOf(first)) first = event;
      if (!last || TimeOf(event) > TimeOf(last)) last = event;
    });
    // The Timeline Server overwrites numTasks, so it is the first count only if none followed.
    const bool initialized = static_cast<bool>(Event("VERTEX_INITIALIZED"));
    if (info_["vertexName"] || initialized) {
      Set(Field::kVertex, info_["vertexName"]);
      Set(Field::kInitRequestedAt, info_["initRequestedTime"]);
      Set(Field::kInitedAt, info_["initTime"]);
      if (initialized)
        Set(Field::kTasks, first ? first["eventinfo"]["oldNumTasks"] : info_["numTasks"]);
      const JsonValue scheduler = info_["servicePlugin"]["taskSchedulerName"];
      if (scheduler.Text() != "TezYarn") Set(Field::kClass, scheduler);
      Emit(Kind::kVertexInitialized);
    }
    if (last || !initialized) {
      const JsonValue count = last["eventinfo"]["numTasks"];
      Set(Field::kTasks, count ? count : info_["numTasks"]);
      Emit(Kind::kVertexConfigured);
    }
    Set(Field::kStartedAt, info_["startTime"]);
    Emit(Kind::kVertexStarted);
    if (SetOutcome()) Set(Field::kFailedAttempts, info_["numFailedTaskAttempts"]);
    Emit(Kind::kVertexFinished);
  }

  void ReadTask() {
    Set(Field::kScheduledAt, info_["scheduledTime"]);
    Emit(Kind::kTaskStarted);
    const int64_t attempt = TaskAttemptOf(info_["successfulAttemptId"].Text());
    if (SetOutcome() && attempt > 0) Set(Field::kTaskAttempt, attempt);
    Emit(Kind::kTaskFinished);
  }

  void ReadAttempt(int64_t attempt) {
    if (attempt > 0 && Set(Field::kStartedAt, TimeOf(Event("TASK_ATTEMPT_STARTED"))))
      Set(Field::kTaskAttempt, attempt);
    Emit(Kind::kTaskRetried);
  }

  JsonValue entity_;
  JsonValue info_;
  int64_t line_;
  RecordBatch& batch_;
  TezId id_;
  FieldWriter fields_;
};

size_t ParseHistoryLine(Hit& hit) {
  // Tez ends each line with the byte 1.
  const std::string_view json = hit.line.substr(0, hit.line.find_last_not_of("\x01 \t\r") + 1);
  // An entity's related entities start as it does, and are found when its line is damaged.
  if (!json.ends_with('}') || hit.before.ends_with('[') || hit.before.ends_with(',')) return 0;
  const std::string_view id = json.substr(json.find(':') + 2);
  const bool unused = id.starts_with("attempt_") ? TaskAttemptOf(id.substr(0, id.find('"'))) == 0
                                                 : id.starts_with("tez_container_");
  return unused || ReadEntity(json, hit.record.line, hit.batch) ? hit.line.size() : 0;
}

const RegisterMessages kMessages({
    {.kind = Kind::kVertexInitialized,
     .literal = R"({"entity":")",
     .parse = ParseHistoryLine,
     .origin = Origin::kHistory,
     .samples = {{R"({"entity":"vertex_1700000000000_0007_1_02","entitytype":"TEZ_VERTEX_ID",)"
                  R"("events":[{"ts":7,"eventtype":"VERTEX_INITIALIZED"}],)"
                  R"("otherinfo":{"vertexName":"Map 1","initTime":7,"numTasks":3}})"
                  "\x01",
                  {{"vertex", "Map 1"}, {"inited_at", "7"}, {"tasks", "3"}}}}},
    {.kind = Kind::kVertexConfigured,
     .literal = R"({"entityId":")",
     .parse = ParseHistoryLine,
     .origin = Origin::kHistory,
     .samples = {{R"({"entityId":"vertex_1700000000000_0007_1_02","entityType":"TEZ_VERTEX_ID",)"
                  R"("events":[{"ts":7,"eventType":"VERTEX_CONFIGURE_DONE",)"
                  R"("eventInfo":{"numTasks":2}}],"otherInfo":{}})",
                  {{"id", "vertex_1700000000000_0007_1_02"}, {"tasks", "2"}}}}},
});

}  // namespace

bool ReadEntity(std::string_view json, int64_t line, RecordBatch& batch) {
  const ParsedJson parsed(json);
  if (parsed.root()) EntityReader(parsed.root(), line, batch).Read();
  return static_cast<bool>(parsed.root());
}

}  // namespace tezlens

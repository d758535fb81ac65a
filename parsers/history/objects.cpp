#include "parsers/history/objects.h"

#include <algorithm>
#include <map>

#include "parsers/event/settings.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

[[gnu::flatten]] void ReadCounters(HistoryEvent& event, const JsonValue& object) {
  CounterPacker& counters = CounterPacker::Fresh();
  object["counterGroups"].ForEachItem([&](const JsonValue& group) {
    counters.OpenGroup(group["counterGroupName"].Text());
    group["counters"].ForEachItem([&](const JsonValue& counter) {
      std::string_view name;
      std::optional<int64_t> value;
      counter.ForEachMember([&](std::string_view key, const JsonValue& member) {
        if (SameName(key, "counterName")) name = member.Text();
        if (SameName(key, "counterValue")) value = member.Number();
      });
      if (value) counters.Add(name, *value);
    });
  });
  event.SetCounters(counters);
}

void ReadSessionSettings(HistoryEvent& event, const JsonValue& object) {
  FieldWriter fields;
  PackConfiguration(object, fields, event.lists());
  if (!fields.fields().packed().empty())
    event.EmitBeside(EventKind::kSessionSettings, event.id(), fields);
}

void ReadVersion(HistoryEvent& event, const JsonValue& object) {
  event.fields().Set(Field::kVersion, object["version"].Text());
}

void ReadScheduler(HistoryEvent& event, const JsonValue& object) {
  event.Set("taskSchedulerName", object["taskSchedulerName"].Text());
}

void ReadVertexIds(HistoryEvent& event, const JsonValue& object) {
  object.ForEachMember([&](std::string_view name, const JsonValue& value) {
    const TezId vertex = TezId::Parse(value.Text()).value_or(TezId());
    if (!vertex.SameDag(event.id()) || vertex.vertex < 0 || vertex.task >= 0 || name.empty())
      return;
    FieldWriter fields;
    fields.Set(Field::kVertex, name);
    event.EmitBeside(EventKind::kVertexSeen, vertex, fields);
  });
}

void ReadDataEvents(HistoryEvent& event, const JsonValue& object) {
  std::string events;
  object["lastDataEvents"].ForEachItem([&](const JsonValue& item) {
    if (const std::optional<int64_t> time = item["ts"].Number())
      events.append(std::to_string(*time)).append(item["TEZ_TASK_ATTEMPT_ID"].Text()) += ' ';
  });
  event.fields().Set(Field::kDataEvents, events);
}

/// The settings that all of a DAG's inputs agree on are its query's.
class InputSettings {
 public:
  void Add(std::string_view payload_text) {
    const ParsedJson payload(payload_text);
    payload.root()["config"].ForEachMember([&](std::string_view key, const JsonValue& value) {
      auto known = values_.find(key);
      if (known == values_.end()) known = values_.emplace(key, value.Text()).first;
      if (known->second != value.Text()) known->second.reset();
    });
  }

  void Emit(HistoryEvent& event) const {
    std::vector<SettingText> settings;
    for (const auto& [key, value] : values_) {
      if (value) settings.emplace_back(key, *value);
    }
    FieldWriter fields;
    PackSettings(settings, fields, event.lists());
    if (!settings.empty()) event.EmitBeside(EventKind::kDagSettings, event.id(), fields);
  }

 private:
  std::map<std::string, std::optional<std::string>, std::less<>> values_;
};

void ReadPlan(HistoryEvent& event, const JsonValue& plan) {
  const JsonValue context = plan["dagContext"];
  event.Set("dagName", plan["dagName"].Text());
  event.Set("callerType", context["callerType"].Text());
  event.Set("callerId", context["callerId"].Text());
  const ParsedJson info(plan["dagInfo"].Text());
  event.fields().Set(Field::kSql, (info.root() ? info.root() : context)["description"].Text());

  const auto emit = [&](EventKind kind, const JsonValue& vertex,
                        std::initializer_list<std::pair<Field, JsonValue>> values) {
    if (vertex.Text().empty()) return;
    FieldWriter fields;
    fields.Set(Field::kVertex, vertex.Text());
    for (const auto& [field, value] : values) fields.Set(field, value.Text());
    event.EmitBeside(kind, event.id(), fields);
  };
  InputSettings settings;
  plan["vertices"].ForEachItem([&](const JsonValue& vertex) {
    const JsonValue name = vertex["vertexName"];
    emit(EventKind::kVertexSeen, name, {});
    if (const JsonValue manager = vertex["vertexManagerPluginClass"])
      emit(EventKind::kVertexManager, name, {{Field::kClass, manager}});
    vertex["additionalInputs"].ForEachItem([&](const JsonValue& input) {
      emit(EventKind::kVertexSeen, name,
           {{Field::kInput, input["name"]}, {Field::kClass, input["initializer"]}});
      settings.Add(input["userPayloadAsText"].Text());
    });
  });
  plan["edges"].ForEachItem([&](const JsonValue& edge) {
    emit(EventKind::kVertexSeen, edge["outputVertexName"],
         {{Field::kSource, edge["inputVertexName"]}, {Field::kMovement, edge["dataMovementType"]}});
  });
  settings.Emit(event);
}

struct Object {
  std::string_view key;
  std::string_view type;  ///< Empty for every type that ends something.
  void (*read)(HistoryEvent&, const JsonValue&);
};

constexpr Object kObjects[] = {
    {"counters", "", ReadCounters},
    {"config", "APP_LAUNCHED", ReadSessionSettings},
    {"tezVersion", "APP_LAUNCHED", ReadVersion},
    {"dagPlan", "DAG_SUBMITTED", ReadPlan},
    {"vertexNameIdMapping", "DAG_INITIALIZED", ReadVertexIds},
    {"servicePlugin", "VERTEX_INITIALIZED", ReadScheduler},
    {"lastDataEvents", "TASK_ATTEMPT_FINISHED", ReadDataEvents},
};

const Object* ObjectOf(const HistoryType& type, std::string_view key) {
  const auto* found = std::ranges::find(kObjects, key, &Object::key);
  if (found == std::end(kObjects)) return nullptr;
  return (found->type.empty() ? type.ends() : found->type == type.name) ? found : nullptr;
}

}  // namespace

bool HasObject(const HistoryType& type, std::string_view key) {
  return ObjectOf(type, key) != nullptr;
}

void SetObject(HistoryEvent& event, std::string_view key, const JsonValue& object) {
  const Object* known = ObjectOf(event.type(), key);
  if (known != nullptr && event.id().has_application()) known->read(event, object);
}

void PackConfiguration(const JsonValue& configuration, FieldWriter& fields, PairLists& lists) {
  constexpr size_t kUsual = 2048;
  std::vector<SettingText> settings;
  settings.reserve(kUsual);
  configuration.ForEachMember([&](std::string_view key, const JsonValue& value) {
    settings.emplace_back(key, value.Text());
  });
  PackSettings(settings, fields, lists);
}

}  // namespace tezlens

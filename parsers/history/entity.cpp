#include "parsers/history/entity.h"

#include "parsers/history/objects.h"

namespace tezlens {
namespace {

/// A history file says ts, the Timeline Server timestamp.
std::optional<int64_t> TimeOf(const JsonValue& event) {
  const JsonValue time = event["ts"];
  return (time ? time : event["timestamp"]).Number();
}

std::string_view IdOf(const JsonValue& entity) {
  const JsonValue id = entity["entity"];
  return (id ? id : entity["entityId"]).Text();
}

class Entity {
 public:
  Entity(const JsonValue& entity, int64_t line, EventBatch& batch)
      : entity_(entity),
        info_(entity["otherinfo"]),
        id_(IdOf(entity)),
        place_{.origin = Origin::kHistory, .line = line},
        batch_(batch) {
    if (id_.starts_with("tez_")) id_.remove_prefix(4);
  }

  /// The values of merged events stand together, and a reply may leave the events themselves out.
  void Decode() {
    JsonValue first_count;
    JsonValue last_count;
    bool initialized = false;
    entity_["events"].ForEachItem([&](const JsonValue& event) {
      const HistoryType* type = HistoryTypeNamed(event["eventtype"].Text());
      if (type == nullptr) return;
      events_.emplace_back(type, event);
      initialized |= type->kind == EventKind::kVertexInitialized;
      if (type->kind != EventKind::kVertexConfigured) return;
      if (!first_count || TimeOf(event) < TimeOf(first_count)) first_count = event;
      if (!last_count || TimeOf(event) > TimeOf(last_count)) last_count = event;
    });
    if (events_.size() == 1 && events_.front().second["ts"]) {
      Decode(*events_.front().first, events_.front().second);
      return;
    }
    for (const HistoryType& type : HistoryTypes()) {
      if (type.kind == EventKind::kVertexConfigured) {
        if (type.name.ends_with("DONE") && (last_count || !initialized)) Decode(type, last_count);
      } else if (type.kind == EventKind::kVertexInitialized) {
        // The Timeline Server overwrites numTasks, so it is the first count only if none followed.
        Decode(type, EventOf(type),
               first_count || !initialized ? first_count["eventinfo"]["oldNumTasks"]
                                           : info_["numTasks"]);
      } else if (!type.ends() || info_["endTime"] || EventOf(type)) {
        Decode(type, EventOf(type));
      } else if (type.level == HistoryType::kDag) {
        // From Tez 0.9 it has a DAG's counters in an entity of their own, with no times.
        HistoryEvent event = Open(type);
        SetObject(event, "counters", info_["counters"]);
        event.Emit();
      }
    }
  }

 private:
  JsonValue EventOf(const HistoryType& wanted) const {
    for (const auto& [type, event] : events_) {
      if (type == &wanted) return event;
    }
    return {};
  }

  HistoryEvent Open(const HistoryType& type) {
    thread_local FieldWriter fields;
    HistoryEvent event(type, place_, fields, batch_);
    event.SetId(id_);
    return event;
  }

  /// `tasks` stands in for numTasks.
  void Decode(const HistoryType& type, const JsonValue& own, std::optional<JsonValue> tasks = {}) {
    HistoryEvent event = Open(type);
    if (!event.id().has_application()) return;
    event.SetTime(TimeOf(own));
    const auto set = [&](std::string_view key, const JsonValue& member) {
      const JsonValue& value = tasks && key == "numTasks" ? *tasks : member;
      if (const std::optional<int64_t> number = value.Number()) return event.Set(key, *number);
      value.IsObject() ? SetObject(event, key, value) : event.Set(key, value.Text());
    };
    for (const JsonValue& values : {own["eventinfo"], info_, entity_["primaryfilters"]})
      values.ForEachMember(set);
    if (type.level == HistoryType::kAttempt) {
      entity_["relatedEntities"].ForEachItem([&](const JsonValue& related) {
        event.Set(related["entitytype"].Text(), IdOf(related));
      });
    }
    event.Emit();
  }

  JsonValue entity_;
  JsonValue info_;
  std::string_view id_;
  std::vector<std::pair<const HistoryType*, JsonValue>> events_;
  Event place_;
  EventBatch& batch_;
};

}  // namespace

bool DecodeEntity(std::string_view json, int64_t line, EventBatch& batch) {
  const ParsedJson parsed(json);
  if (parsed.root()) Entity(parsed.root(), line, batch).Decode();
  return static_cast<bool>(parsed.root());
}

}  // namespace tezlens

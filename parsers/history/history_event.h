#pragma once

// Tez tells of each event in three ways: a [HISTORY] line in the AM's log, an entity in JSON, and a
// protobuf message. Each decoder only takes its form apart into keys and values. What they mean is
// decided here, once.

#include <bitset>
#include <optional>
#include <span>
#include <string_view>

#include "parsers/event/counters.h"
#include "parsers/event/event.h"

namespace tezlens {

struct HistoryKey {
  std::string_view name;
  Field field;
};

/// One of Tez's HistoryEventType.
struct HistoryType {
  enum Level { kApplication, kAm, kContainer, kDag, kVertex, kTask, kAttempt };

  std::string_view name;
  Level level;
  EventKind kind;
  std::optional<Field> time;  ///< What the event's own time is.
  std::span<const HistoryKey> keys;

  bool ends() const { return time == Field::kFinishedAt; }
};

/// Those that tezlens keeps.
std::span<const HistoryType> HistoryTypes();
/// Null for any other.
const HistoryType* HistoryTypeNamed(std::string_view name);

/// Gathers one event. Of two values for one field, the first counts.
class HistoryEvent {
 public:
  /// `place` has the origin, the line and the line's clock.
  HistoryEvent(const HistoryType& type, const Event& place, FieldWriter& fields, EventBatch& batch);

  /// The id of what it is about. An id of another level is passed over.
  void SetId(std::string_view id);
  void SetTime(std::optional<int64_t> time) { time_ = time; }
  /// Keys that the type does not have are passed over.
  void Set(std::string_view key, std::string_view value);
  void Set(std::string_view key, int64_t value);
  void SetCounters(CounterPacker& counters);

  /// False, with nothing added, if it has no id, or a value that cannot be right.
  bool Emit();

  const HistoryType& type() const { return type_; }
  const TezId& id() const { return event_.id; }
  FieldWriter& fields() { return fields_; }
  PairLists& lists() { return batch_.lists(); }
  /// Adds a further event from the same place.
  void EmitBeside(EventKind kind, const TezId& id, const FieldWriter& fields);

 private:
  /// The field of `key`, unless it has none or has been given.
  std::optional<Field> Claim(std::string_view key);
  bool Given(Field field) const { return given_[static_cast<uint8_t>(field)]; }

  const HistoryType& type_;
  Event event_;
  FieldWriter& fields_;
  EventBatch& batch_;
  std::optional<int64_t> time_;
  std::optional<int64_t> time_taken_;
  std::string_view caller_id_;
  std::string_view caller_type_;
  std::bitset<256> given_;
  bool valid_ = true;
};

}  // namespace tezlens

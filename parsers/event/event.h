#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/event/fields.h"
#include "parsers/event/kind.h"
#include "parsers/event/pair_list.h"
#include "parsers/text_arena.h"
#include "parsers/tez_id.h"

namespace tezlens {

constexpr int64_t kNoTime = -1;

/// The kind of source, the most trusted first. The numbers are stored.
enum class Origin : uint8_t { kAmLog, kHistory, kTaskLog, kClient };

/// One thing that Hive, Tez or YARN told of, the same from a log, from JSON and from protobuf. Its
/// text belongs to the batch or blob that it came from.
struct Event {
  EventKind kind = EventKind::kIgnored;
  Origin origin = Origin::kAmLog;
  /// It runs up to the end of its input, so a longer copy of the input may hold more of it.
  bool open = false;
  int64_t time = kNoTime;  ///< The line's clock, in milliseconds since 1970 as if it were UTC.
  int64_t line = 0;        ///< From 0, within its block; once stored, from 1 within its source.
  TezId id;
  std::string_view thread;
  Fields fields;
};

/// The events of one block of text, in order.
class EventBatch {
 public:
  /// Copies the event's thread and fields.
  void Add(const Event& event) {
    Event& added = events_.emplace_back(event);
    if (!event.thread.empty()) added.thread = texts_.Keep(event.thread);
    added.fields = Fields(texts_.Keep(event.fields.packed()));
  }
  /// Forgets the events from `size` on.
  void Truncate(size_t size) { events_.resize(size); }

  std::vector<Event>& events() { return events_; }
  const std::vector<Event>& events() const { return events_; }
  /// The counter names and settings that its events refer to.
  PairLists& lists() { return lists_; }
  const PairLists& lists() const { return lists_; }
  size_t memory() const {
    return texts_.memory() + lists_.bytes() + events_.capacity() * sizeof(Event);
  }

 private:
  std::vector<Event> events_;
  PairLists lists_;
  TextArena texts_;
};

}  // namespace tezlens

#include "src/observation/observation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <tuple>

#include "parsers/hash.h"
#include "parsers/moved_line.h"
#include "parsers/varint.h"

namespace tezlens {
namespace {

// An event is its kind, a number made of these flags, its line, the parts that the flags name in
// this order, and its fields. A chunk header is a zero byte, the source, the attempt and the
// parser's version.
enum Flag {
  kHasTime = 1,
  kHasThread = 2,
  kHasVertex = 4,
  kHasTask = 8,
  kHasOrdinal = 16,
  kHasDag = 32,
  kOpen = 64,
  kOriginUnit = 128,
};

/// Of two that have one time.
bool AreSame(const Observation& a, const Observation& b) {
  return a.kind == b.kind && a.id.task == b.id.task && a.id.vertex == b.id.vertex &&
         a.origin == b.origin && a.ordinal == b.ordinal && a.id.SameDag(b.id) &&
         a.fields.packed() == b.fields.packed() && a.thread == b.thread;
}

uint64_t IdentityHash(const Observation& o) {
  uint64_t hash = ContentHash(o);
  for (const int64_t number : std::array<int64_t, 4>{o.id.vertex, o.id.task, o.ordinal, o.id.dag})
    hash = std::rotl((hash + number) * 0x9E3779B97F4A7C15, 32);
  return o.thread.empty() ? hash : hash + HashOf(o.thread);
}

bool StandsBefore(const Observation& a, const Observation& b) {
  const bool one_chunk = a.source.data() == b.source.data();
  return one_chunk ? a.line < b.line : std::tie(a.source, a.line) < std::tie(b.source, b.line);
}

void TakeEvent(std::string_view& blob, Observation& o) {
  const auto take_int = [&] { return static_cast<int32_t>(TakeNumber(blob)); };
  const int64_t flags = TakeNumber(blob);
  o.open = (flags & kOpen) != 0;
  o.origin = static_cast<Origin>(flags / kOriginUnit & 3);
  o.line = TakeNumber(blob);
  if ((flags & kHasTime) != 0) o.time = TakeNumber(blob);
  if ((flags & kHasThread) != 0) o.thread = TakeText(blob);
  if ((flags & kHasVertex) != 0) o.id.vertex = take_int();
  if ((flags & kHasTask) != 0) o.id.task = take_int();
  if ((flags & kHasOrdinal) != 0) o.ordinal = TakeNumber(blob);
  if ((flags & kHasDag) != 0) {
    o.id.cluster = TakeNumber(blob);
    o.id.application = take_int();
    o.id.dag = take_int();
  }
  o.fields = Fields(TakeText(blob));
  o.index = FieldIndex(o.fields);
}

/// True if `all` are distinct and in order as they stand, as those of one clean file are.
bool IsInOrder(const std::vector<Observation>& all) {
  constexpr size_t kLongestRun = 32;
  for (size_t i = 0, run = 0; i < all.size(); ++i) {
    const Observation& next = all[i];
    if (next.open || next.parser != all.front().parser || (i > 0 && next.time < all[i - 1].time))
      return false;
    if (next.time != all[run].time) run = i;
    if (i - run > kLongestRun || (i > run && StandsBefore(next, all[i - 1]))) return false;
    for (size_t earlier = run; earlier < i; ++earlier) {
      if (AreSame(all[earlier], next)) return false;
    }
  }
  return true;
}

/// Leaves out those whose line a newer parser has read. A line is known by its time and its number,
/// and by its file or its kind. One with no time must agree in its ids too.
std::span<Observation*> WithoutReread(std::span<Observation*> same_time) {
  const auto [oldest, newest] = std::ranges::minmax(same_time, {}, &Observation::parser);
  if (oldest->parser == newest->parser) return same_time;
  const int parser = newest->parser;
  const bool timed = newest->time != kNoTime;
  const auto by_file = [](const Observation* o) {
    return std::pair(CitedLine(o->line), o->source);
  };
  const auto by_kind = [](const Observation* o) {
    return std::tuple(CitedLine(o->line), static_cast<int>(o->kind), o->id.vertex, o->id.task);
  };
  std::set<decltype(by_file(newest))> files;
  std::set<decltype(by_kind(newest))> kinds;
  for (const Observation* o : same_time) {
    if (o->parser < parser || o->open) continue;
    if (timed) files.insert(by_file(o));
    kinds.insert(by_kind(o));
  }
  const auto reread = std::ranges::remove_if(same_time, [&](const Observation* o) {
    return o->parser < parser && (files.contains(by_file(o)) || kinds.contains(by_kind(o)));
  });
  return same_time.first(same_time.size() - reread.size());
}

/// Keeps the first of each identity in `lines`, and gives it what its repeats know.
std::span<Observation*> WithoutRepeats(std::span<Observation*> lines) {
  constexpr size_t kFewToCompare = 8;
  // Open addressing. A few lines share one slot to start from, which spares them the hash.
  thread_local std::vector<Observation*> slots;
  slots.assign(std::bit_ceil(2 * lines.size()), nullptr);
  size_t count = 0;
  for (Observation* next : lines) {
    size_t slot = lines.size() <= kFewToCompare ? 0 : IdentityHash(*next) & (slots.size() - 1);
    while (slots[slot] != nullptr && !AreSame(*slots[slot], *next))
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == nullptr) {
      slots[slot] = lines[count++] = next;
      continue;
    }
    Observation& kept = *slots[slot];
    kept.open = kept.open && next->open;
    kept.parser = std::max(kept.parser, next->parser);
    kept.id.attempt = std::max(kept.id.attempt, next->id.attempt);
  }
  return lines.first(count);
}

/// Copies the distinct ones of `same_time` to `out`, in order of position.
void AddDistinct(std::span<Observation*> same_time, std::vector<Observation>& out) {
  same_time = WithoutReread(same_time);
  // Events of one line keep the order in which they were read.
  const auto by_position = [](const Observation* a, const Observation* b) {
    return StandsBefore(*a, *b) || (!StandsBefore(*b, *a) && a < b);
  };
  if (!std::ranges::is_sorted(same_time, by_position)) std::ranges::sort(same_time, by_position);
  const std::span<Observation*> distinct = WithoutRepeats(same_time);
  for (const Observation* next : distinct) {
    // An event at the very end of a growing file may have been cut. A longer copy replaces it.
    const auto completes = [&](const Observation* other) {
      return other->kind == next->kind && other->line == next->line &&
             other->thread == next->thread &&
             (other->id.vertex == next->id.vertex || next->id.vertex < 0) &&
             (next->time != kNoTime || other->source == next->source) &&
             std::tuple(!other->open, other->fields.packed().size(), other->fields.packed()) >
                 std::tuple(false, next->fields.packed().size(), next->fields.packed());
    };
    if (!next->open || !std::ranges::any_of(distinct, completes)) out.push_back(*next);
  }
}

}  // namespace

void PutChunkHeader(std::string& blob, std::string_view source, int32_t attempt, int parser) {
  blob += '\0';
  PutText(blob, source);
  PutNumber(blob, attempt);
  PutNumber(blob, parser);
}

void PutEvent(std::string& blob, const Event& event, int64_t ordinal, bool whole_id) {
  const TezId& id = event.id;
  const int flags = (event.time != kNoTime ? kHasTime : 0) |
                    (event.thread.empty() ? 0 : kHasThread) | (id.vertex >= 0 ? kHasVertex : 0) |
                    (id.task >= 0 ? kHasTask : 0) | (ordinal > 0 ? kHasOrdinal : 0) |
                    (whole_id && id.has_application() ? kHasDag : 0) | (event.open ? kOpen : 0) |
                    static_cast<int>(event.origin) * kOriginUnit;
  char bytes[96];
  bytes[0] = static_cast<char>(event.kind);
  char* end = PutNumber(PutNumber(bytes + 1, flags), event.line);
  if ((flags & kHasTime) != 0) end = PutNumber(end, event.time);
  if ((flags & kHasThread) != 0) {
    blob.append(bytes, PutNumber(end, static_cast<int64_t>(event.thread.size())) - bytes);
    blob += event.thread;
    end = bytes;
  }
  if ((flags & kHasVertex) != 0) end = PutNumber(end, id.vertex);
  if ((flags & kHasTask) != 0) end = PutNumber(end, id.task);
  if ((flags & kHasOrdinal) != 0) end = PutNumber(end, ordinal);
  if ((flags & kHasDag) != 0) {
    end = PutNumber(PutNumber(PutNumber(end, id.cluster), id.application), id.dag);
  }
  const std::string_view fields = event.fields.packed();
  blob.append(bytes, PutNumber(end, static_cast<int64_t>(fields.size())) - bytes);
  blob += fields;
}

std::string_view TakeEncodedEvent(std::string_view& blob) {
  const std::string_view whole = blob;
  Observation unused;
  blob.remove_prefix(1);
  TakeEvent(blob, unused);
  return whole.substr(0, whole.size() - blob.size());
}

std::vector<Observation> ReadObservations(std::string_view blob) {
  std::vector<Observation> all;
  all.reserve(blob.size() / 64);
  Observation header;
  while (!blob.empty()) {
    const auto kind = static_cast<EventKind>(blob.front());
    blob.remove_prefix(1);
    if (kind == EventKind::kIgnored) {
      header.source = TakeText(blob);
      header.id.attempt = static_cast<int32_t>(TakeNumber(blob));
      header.parser = static_cast<int>(TakeNumber(blob));
    } else {
      all.emplace_back(header).kind = kind;
      TakeEvent(blob, all.back());
    }
  }

  if (IsInOrder(all)) return all;

  std::vector<Observation*> order;
  order.reserve(all.size());
  for (Observation& observation : all) order.push_back(&observation);
  if (!std::ranges::is_sorted(all, {}, &Observation::time)) {
    // Those with no time are many, and mostly in order already.
    const auto timed = std::ranges::stable_partition(
        order, [](const Observation* o) { return o->time == kNoTime; });
    if (!std::ranges::is_sorted(timed, {}, &Observation::time))
      std::ranges::stable_sort(timed, {}, &Observation::time);
  }
  std::vector<Observation> distinct;
  distinct.reserve(all.size());
  for (size_t from = 0, to = 0; from < order.size(); from = to) {
    while (to < order.size() && order[to]->time == order[from]->time) ++to;
    if (to - from == 1) {
      distinct.push_back(*order[from]);
    } else {
      AddDistinct(std::span(order).subspan(from, to - from), distinct);
    }
  }
  return distinct;
}

std::string WriteObservations(std::span<const Observation> observations) {
  std::string blob;
  const Observation* previous = nullptr;
  for (const Observation& next : observations) {
    if (previous == nullptr || previous->source != next.source ||
        previous->id.attempt != next.id.attempt || previous->parser != next.parser) {
      PutChunkHeader(blob, next.source, next.id.attempt, next.parser);
    }
    PutEvent(blob, next, next.ordinal, true);
    previous = &next;
  }
  return blob;
}

uint64_t ContentHash(const Event& event) {
  const std::string_view fields = event.fields.packed();
  const uint64_t seed = (static_cast<uint64_t>(event.time) << 8) +
                        static_cast<uint8_t>(event.kind) +
                        (static_cast<uint64_t>(event.id.application) << 40);
  return HashOf(fields, seed);
}

uint64_t ContentHash(std::string_view blob) {
  uint64_t sum = 0;
  for (const Observation& o : ReadObservations(blob)) {
    sum += HashOf(o.thread, ContentHash(o) + o.ordinal);
  }
  return sum;
}

}  // namespace tezlens

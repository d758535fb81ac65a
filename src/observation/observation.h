#pragma once

// Observations are events as the database keeps them: all those of one scope (see scope_key.h) in
// one blob. A blob is a run of chunks, so two blobs joined end to end are a blob, and reading one
// drops repeats. That is what makes the order, repeats and splits of the input irrelevant.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/event/event.h"

namespace tezlens {

/// Its identity is its kind, origin, time, thread, ids, fields and ordinal; never its position.
struct Observation : Event {
  std::string_view source;
  /// How many identical events came before it in the same millisecond.
  int64_t ordinal = 0;
  int parser = kParserVersion;  ///< The newest that has read it.

  FieldIndex index;

  std::optional<int64_t> Number(Field field) const {
    std::string_view value = index.Find(fields, field);
    if (value.empty()) return std::nullopt;
    return TakeNumber(value);
  }
  std::string_view Text(Field field) const {
    std::string_view value = index.Find(fields, field);
    return value.empty() ? value : TakeText(value);
  }
  std::optional<int64_t> Time() const {
    return time == kNoTime ? std::nullopt : std::optional(time);
  }
};

/// Starts a chunk: the events up to the next one come from `source`, and from this AM attempt if
/// that is not -1.
void PutChunkHeader(std::string& blob, std::string_view source, int32_t attempt,
                    int parser = kParserVersion);

/// The application and DAG of the event's id are left to the scope's key, unless `whole_id`.
void PutEvent(std::string& blob, const Event& event, int64_t ordinal, bool whole_id);

/// Takes the bytes that one call of PutEvent wrote off `blob`.
std::string_view TakeEncodedEvent(std::string_view& blob);

/// The distinct observations of `blob`, which must outlive them, in order of time and then of
/// position. Each has the smallest of its positions. What a newer parser made of a line
/// replaces what an older one did.
std::vector<Observation> ReadObservations(std::string_view blob);

/// The shortest blob that holds them.
std::string WriteObservations(std::span<const Observation> observations);

/// A hash of the identities in `blob`.
uint64_t ContentHash(std::string_view blob);

/// A hash of what an event says, leaving out where it stands.
uint64_t ContentHash(const Event& event);

}  // namespace tezlens

#pragma once

// The values of a history event that are JSON objects, which they are in protobuf too.

#include "parsers/history/history_event.h"
#include "parsers/history/json.h"

namespace tezlens {

/// True if an event of this type has an object of this name.
bool HasObject(const HistoryType& type, std::string_view key);
/// Reads it. `object` must live until the event is emitted.
void SetObject(HistoryEvent& event, std::string_view key, const JsonValue& object);

/// Sets kSettings from an object of keys and values.
void PackConfiguration(const JsonValue& configuration, FieldWriter& fields, PairLists& lists);

}  // namespace tezlens

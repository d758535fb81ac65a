#pragma once

#include <cstdint>
#include <string_view>

#include "parsers/event/event.h"

namespace tezlens {

/// Adds the events of one entity in JSON: a line of a history file, or all the events of an id as
/// the Timeline Server merges them. False if `json` does not parse.
bool DecodeEntity(std::string_view json, int64_t line, EventBatch& batch);

}  // namespace tezlens

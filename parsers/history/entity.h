#pragma once

#include <cstdint>
#include <string_view>

#include "parsers/record.h"

namespace tezlens {

/// Adds the records of one entity: an event of a history file, or all the events of an id as the
/// Timeline Server merges them. False if `json` does not parse.
bool ReadEntity(std::string_view json, int64_t line, RecordBatch& batch);

}  // namespace tezlens

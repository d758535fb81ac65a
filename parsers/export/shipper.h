#pragma once

// Log shippers write one JSON object a line, with the log's own text in its "message".

#include <optional>
#include <string_view>

#include "parsers/log/repaired_text.h"

namespace tezlens {

bool IsShipped(std::string_view line);

/// True if the line that `text` starts with is a shipper's, and its message starts a record.
bool ShipsRecord(std::string_view text);

/// `block` with each shipper's line replaced by its message, or nothing if it has no such line.
std::optional<RepairedText> UnwrapShipped(std::string_view block);

}  // namespace tezlens

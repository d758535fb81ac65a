#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tezlens {

/// The value of --since or --until in epoch milliseconds: a date, an ISO 8601 time (UTC unless it
/// has an offset), or an age such as "36h". Nothing for empty text. Throws Error for any other.
std::optional<int64_t> TimeOption(std::string_view option, const std::string& text);

int64_t NowMs();

}  // namespace tezlens

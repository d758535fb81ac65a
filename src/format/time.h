#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tezlens {

/// In epoch milliseconds.
int64_t NowMs();

/// The epoch milliseconds of a date, or of a date and a time, in ISO 8601. With no zone it is UTC.
std::optional<int64_t> ParseIsoTime(std::string_view text);

/// ISO 8601 with milliseconds and a Z. Empty for unknown.
std::string UtcTime(std::optional<int64_t> epoch_ms);
/// The same with no zone, for the time on a log line.
std::string ClockTime(std::optional<int64_t> clock_ms);
/// In UTC if that is known, and else by the log's clock.
std::string StartTime(std::optional<int64_t> epoch_ms, std::optional<int64_t> clock_ms);

}  // namespace tezlens

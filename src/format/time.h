#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tezlens {

/// In epoch milliseconds.
int64_t NowMs();

/// ISO 8601 with milliseconds and a Z. Empty for unknown.
std::string UtcTime(std::optional<int64_t> epoch_ms);
/// The same with no zone, for the time on a log line.
std::string ClockTime(std::optional<int64_t> clock_ms);
/// In UTC if that is known, and else by the log's clock.
std::string StartTime(std::optional<int64_t> epoch_ms, std::optional<int64_t> clock_ms);

}  // namespace tezlens

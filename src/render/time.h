#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tezlens {

struct Dag;

/// In epoch milliseconds.
int64_t NowMs();

/// ISO 8601 with milliseconds and a Z. Empty for unknown.
std::string UtcTime(std::optional<int64_t> epoch_ms);
/// The same with no zone, for the time on a log line.
std::string ClockTime(std::optional<int64_t> clock_ms);
/// When a DAG started: in UTC if the log says so, else by the clock of its first line.
std::string StartTime(const Dag& dag);

}  // namespace tezlens

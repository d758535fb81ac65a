#include "src/render/time.h"

#include <fmt/core.h>

#include <ctime>

#include "rules/facts.h"

namespace tezlens {

std::string ClockTime(std::optional<int64_t> clock_ms) {
  std::tm parts{};
  const std::time_t seconds = clock_ms.value_or(0) / 1000;
  if (!clock_ms || *clock_ms < 0 || gmtime_r(&seconds, &parts) == nullptr) return "";
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", parts.tm_year + 1900,
                     parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                     *clock_ms % 1000);
}

std::string UtcTime(std::optional<int64_t> epoch_ms) {
  const std::string clock = ClockTime(epoch_ms);
  return clock.empty() ? clock : clock + "Z";
}

std::string StartTime(const Dag& dag) {
  return dag.started_at ? UtcTime(dag.started_at) : ClockTime(dag.clock_time);
}

}  // namespace tezlens

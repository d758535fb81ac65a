#include "src/format/time.h"

#include <fmt/chrono.h>

#include <chrono>
#include <ctime>

namespace tezlens {

int64_t NowMs() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

std::string ClockTime(std::optional<int64_t> clock_ms) {
  std::tm parts{};
  const std::time_t seconds = clock_ms.value_or(0) / 1000;
  if (!clock_ms || *clock_ms < 0 || gmtime_r(&seconds, &parts) == nullptr) return "";
  return fmt::format("{:%FT%T}.{:03}", parts, *clock_ms % 1000);
}

std::string UtcTime(std::optional<int64_t> epoch_ms) {
  const std::string clock = ClockTime(epoch_ms);
  return clock.empty() ? clock : clock + "Z";
}

std::string StartTime(std::optional<int64_t> epoch_ms, std::optional<int64_t> clock_ms) {
  return epoch_ms ? UtcTime(epoch_ms) : ClockTime(clock_ms);
}

}  // namespace tezlens

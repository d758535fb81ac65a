#include "src/format/time.h"

#include <fmt/chrono.h>
#include <re2/re2.h>

#include <array>
#include <chrono>
#include <ctime>

namespace tezlens {

int64_t NowMs() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

// date::from_stream reads an uninitialised number where a time has no seconds, or is malformed.
std::optional<int64_t> ParseIsoTime(std::string_view text) {
  namespace chrono = std::chrono;
  static const RE2 kTime(R"((\d{4})-(\d\d?)-(\d\d?)(?:[T ]([01]?\d|2[0-3]):([0-5]?\d))"
                         R"((?::([0-5]?\d)(?:\.(\d{1,3})\d*)?)?)"
                         R"((?:Z|UTC|([+-])([01]\d|2[0-3]|\d)(?::?([0-5]\d))?)?)?)");
  std::array<std::string, 10> parts;
  auto& [year, month, day, hour, minute, second, fraction, sign, zone_hour, zone_minute] = parts;
  if (!RE2::FullMatch(text, kTime, &year, &month, &day, &hour, &minute, &second, &fraction, &sign,
                      &zone_hour, &zone_minute))
    return std::nullopt;
  const auto number = [](const std::string& digits) { return std::stoi("0" + digits); };
  const auto date = chrono::year(number(year)) / number(month) / number(day);
  if (!date.ok()) return std::nullopt;
  fraction.resize(3, '0');
  const auto zone = chrono::hours(number(zone_hour)) + chrono::minutes(number(zone_minute));
  const auto time = chrono::sys_days(date) + chrono::hours(number(hour)) +
                    chrono::minutes(number(minute)) + chrono::seconds(number(second)) +
                    chrono::milliseconds(number(fraction)) - (sign == "-" ? -zone : zone);
  return time.time_since_epoch().count();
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

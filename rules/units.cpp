#include "rules/units.h"

#include <fmt/format.h>

#include <cmath>

namespace tezlens {

std::string Commas(int64_t number) {
  std::string text = std::to_string(number);
  const size_t sign = number < 0 ? 1 : 0;
  for (size_t at = text.size(); at > 3 + sign; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

std::string Counted(int64_t number, std::string_view noun, std::string_view plural) {
  if (number == 1) return fmt::format("1 {}", noun);
  if (plural.empty()) return fmt::format("{} {}s", Commas(number), noun);
  return fmt::format("{} {}", Commas(number), plural);
}

std::string HumanBytes(int64_t bytes) {
  if (bytes > -1024 && bytes < 1024) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  while (std::abs(size) >= 1024) {
    size /= 1024;
    ++prefix;
  }
  return fmt::format("{:.1f} {}iB", size, *prefix);
}

std::string HumanDuration(int64_t milliseconds) {
  const int64_t seconds = milliseconds / 1000;
  if (seconds < 1) return fmt::format("{} ms", milliseconds);
  if (seconds < 60) return fmt::format("{:.1f} s", static_cast<double>(milliseconds) / 1000);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", Commas(seconds / 3600), seconds % 3600 / 60);
}

}  // namespace tezlens

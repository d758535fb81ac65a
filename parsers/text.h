#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

/// Compiles a function a second time, for the processors that have AVX2 and BMI2.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define TEZLENS_ALSO_FOR_AVX2 __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TEZLENS_ALSO_FOR_AVX2
#endif

namespace tezlens {

constexpr size_t kNpos = std::string_view::npos;

/// Several bytes at once, the first in the lowest bits.
template <typename Integer>
Integer Load(const void* bytes) {
  static_assert(std::endian::native == std::endian::little);
  Integer value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline bool IsDigit(char c) { return static_cast<unsigned char>(c - '0') < 10; }
inline bool IsAlphanumeric(char c) {
  return IsDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}
inline bool IsSpace(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != kNpos;
}

inline bool IsAscii(std::string_view text) {
  uint8_t bits = 0;
  for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  return bits < 0x80;
}

inline std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first line off `text`, and returns it without its line break.
inline std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
  return line;
}

/// The number that the eight bytes at `digits` spell, if all are digits.
[[gnu::always_inline]] inline std::optional<int64_t> EightDigits(const char* digits) {
  uint64_t lanes = Load<uint64_t>(digits) ^ 0x3030303030303030;
  // A lane of 0 to 9 stays below 16 when 6 is added.
  if (((lanes | (lanes + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0) != 0) return std::nullopt;
  // Each step joins neighbours, into lanes of twice the width.
  lanes = (lanes * 10 + (lanes >> 8)) & 0x00FF00FF00FF00FF;
  lanes = (lanes * 100 + (lanes >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>(lanes * 10000 + (lanes >> 32));
}

/// Takes a number off the start of `text`, as std::from_chars reads it. A log line holds dozens, so
/// those that cannot overflow are spared its checks. Out of line, g++ passes the result through
/// memory, which takes longer than reading the digits.
[[gnu::always_inline]] inline std::optional<int64_t> TakeInteger(std::string_view& text) {
  constexpr size_t kSafeDigits = 18;
  const char* at = text.data();
  const char* const most = at + std::min(text.size(), kSafeDigits);
  const std::optional<int64_t> head = text.size() < 8 ? std::nullopt : EightDigits(at);
  int64_t number = head.value_or(0);
  if (head) at += 8;
  for (uint64_t digit = 0; at < most && (digit = static_cast<uint8_t>(*at) - uint64_t{'0'}) < 10;
       ++at)
    number = number * 10 + static_cast<int64_t>(digit);
  size_t size = at - text.data();
  if (size == 0 || size == kSafeDigits) {
    int64_t checked = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), checked);
    if (error != std::errc()) return std::nullopt;
    number = checked;
    size = end - text.data();
  }
  text.remove_prefix(size);
  return number;
}

inline uint32_t SumOfBytes(uint64_t bytes) {
  constexpr uint64_t kEven = 0x00FF00FF00FF00FF;
  return ((bytes & kEven) + (bytes >> 8 & kEven)) * 0x0001000100010001 >> 48;
}

size_t CountNewlines(std::string_view text);

}  // namespace tezlens

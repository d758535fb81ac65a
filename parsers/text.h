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

constexpr uint64_t kEveryByte = 0x0101010101010101;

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

/// All words of `text`, which has eight bytes or more, joined by `|` after `test`. The last may
/// overlap the one before.
template <typename Test>
uint64_t OverWords(std::string_view text, const Test& test) {
  uint64_t bits = test(Load<uint64_t>(text.data() + text.size() - sizeof bits), text.size() - 8);
  for (size_t at = 0; at + sizeof bits < text.size(); at += sizeof bits)
    bits |= test(Load<uint64_t>(text.data() + at), at);
  return bits;
}

inline bool IsAscii(std::string_view text) {
  if (text.size() < sizeof(uint64_t))
    return std::ranges::all_of(text, [](char c) { return static_cast<uint8_t>(c) < 0x80; });
  return (OverWords(text, [](uint64_t word, size_t) { return word; }) & kEveryByte * 0x80) == 0;
}

/// `a == b`, for keys and names. They are so short that calling memcmp takes longer than comparing.
inline bool SameName(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  if (a.size() < sizeof(uint64_t)) return std::ranges::mismatch(a, b).in1 == a.end();
  return OverWords(a, [&](uint64_t word, size_t at) { return word ^ Load<uint64_t>(&b[at]); }) == 0;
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

/// How many of eight bytes are digits, before the first that is none.
inline size_t CountDigits(uint64_t bytes) {
  const uint64_t lanes = bytes ^ kEveryByte * '0';
  // A lane of 0 to 9 stays below 16 when 6 is added.
  return std::countr_zero((lanes | (lanes + kEveryByte * 6)) & kEveryByte * 0xF0) / 8;
}

/// The number that the first `count` of eight bytes spell. They are digits, and at least one.
inline int64_t ValueOfDigits(uint64_t bytes, size_t count) {
  uint64_t lanes = (bytes & kEveryByte * 0x0F) << (64 - 8 * count);
  // Each step joins neighbours, into lanes of twice the width.
  lanes = (lanes * 10 + (lanes >> 8)) & 0x00FF00FF00FF00FF;
  lanes = (lanes * 100 + (lanes >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>(lanes * 10000 + (lanes >> 32));
}

/// Takes a number off the start of `text`, as std::from_chars reads it. A log line holds dozens, so
/// those that cannot overflow are spared its checks. Out of line, g++ passes the result through
/// memory, which takes longer than reading the digits.
[[gnu::always_inline]] inline std::optional<int64_t> TakeInteger(std::string_view& text) {
  static constexpr int64_t kPowers[] = {1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};
  int64_t number = 0;
  size_t size = 0;
  if (text.size() < 8) {
    for (; size < text.size() && IsDigit(text[size]); ++size)
      number = number * 10 + (text[size] - '0');
  } else if (const auto head = Load<uint64_t>(text.data()); (size = CountDigits(head)) > 0) {
    number = ValueOfDigits(head, size);
    if (size == 8 && text.size() > 8) {
      const size_t left = std::min<size_t>(text.size() - 8, 8);
      const uint64_t tail = Load<uint64_t>(text.data() + left) >> (64 - 8 * left);
      const size_t more = CountDigits(tail);
      size = more == 8 ? 0 : size + more;
      if (more % 8 > 0) number = number * kPowers[more] + ValueOfDigits(tail, more);
    }
  }
  if (size == 0) {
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

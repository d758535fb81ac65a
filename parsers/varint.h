#pragma once

// The two encodings that stored observations are made of. Reading stops at the end of the bytes, so
// damaged ones give wrong values but no fault.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "parsers/text.h"

namespace tezlens {

constexpr size_t kLongestNumber = 10;

/// Zigzag, then seven bits a byte, lowest first. Returns the end of what it wrote.
inline char* PutNumber(char* out, int64_t number) {
  uint64_t bits = (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
  for (; bits >= 0x80; bits >>= 7) *out++ = static_cast<char>(bits | 0x80);
  *out++ = static_cast<char>(bits);
  return out;
}

inline void PutNumber(std::string& out, int64_t number) {
  char bytes[kLongestNumber];
  out.append(bytes, PutNumber(bytes, number) - bytes);
}

inline void PutText(std::string& out, std::string_view text) {
  PutNumber(out, static_cast<int64_t>(text.size()));
  out += text;
}

/// How many bytes the number at the start of `in` takes.
inline size_t NumberSize(std::string_view in) {
  size_t size = 0;
  if (in.size() >= sizeof(uint64_t)) {
    const uint64_t ends = ~Load<uint64_t>(in.data()) & 0x8080808080808080;
    if (ends != 0) return std::countr_zero(ends) / 8 + 1;
  }
  while (size < std::min(in.size(), kLongestNumber) && (in[size++] & 0x80) != 0) continue;
  return size;
}

[[gnu::always_inline]] inline int64_t TakeNumber(std::string_view& in) {
  uint64_t bits = 0;
  if (!in.empty() && (in.front() & 0x80) == 0) {
    bits = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
  } else if (const size_t size = NumberSize(in); size < 8 && in.size() >= 8) {
    // Each step closes the gaps between neighbours, in lanes of twice the width.
    bits = Load<uint64_t>(in.data()) & ((uint64_t{1} << 8 * size) - 1);
    bits = (bits & 0x007F007F007F007F) | (bits & 0x7F007F007F007F00) >> 1;
    bits = (bits & 0x00003FFF00003FFF) | (bits & 0x3FFF00003FFF0000) >> 2;
    bits = (bits & 0x000000000FFFFFFF) | (bits & 0x0FFFFFFF00000000) >> 4;
    in.remove_prefix(size);
  } else {
    for (size_t i = 0; i < size; ++i) bits |= static_cast<uint64_t>(in[i] & 0x7F) << 7 * i;
    in.remove_prefix(size);
  }
  return static_cast<int64_t>((bits >> 1) ^ (0 - (bits & 1)));
}

[[gnu::always_inline]] inline std::string_view TakeText(std::string_view& in) {
  const auto size = static_cast<size_t>(TakeNumber(in));
  const std::string_view text = in.substr(0, size);
  in.remove_prefix(text.size());
  return text;
}

}  // namespace tezlens

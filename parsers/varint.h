#pragma once

// The two encodings that stored observations are made of. Reading stops at the end of the bytes, so
// damaged ones give wrong values but no fault.

#include <cstdint>
#include <string>
#include <string_view>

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

inline int64_t TakeNumber(std::string_view& in) {
  uint64_t bits = 0;
  for (int shift = 0; !in.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    bits |= static_cast<uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) break;
  }
  return static_cast<int64_t>((bits >> 1) ^ (0 - (bits & 1)));
}

inline std::string_view TakeText(std::string_view& in) {
  const auto size = static_cast<size_t>(TakeNumber(in));
  const std::string_view text = in.substr(0, size);
  in.remove_prefix(text.size());
  return text;
}

}  // namespace tezlens

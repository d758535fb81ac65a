#pragma once

#include <cstdint>
#include <string_view>

namespace tezlens {

/// The number in `bytes`, as Java writes one, shifted in below `high`.
inline uint64_t BigEndian(std::string_view bytes, uint64_t high = 0) {
  for (const char byte : bytes) high = high << 8 | static_cast<uint8_t>(byte);
  return high;
}

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <string_view>

// Most texts are so short that a call into the library would take longer than hashing them.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tezlens {

/// Some of these are stored, as the ids of lists and of runs that have none.
inline uint64_t HashOf(std::string_view text, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace tezlens

#include "parsers/text.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace tezlens {

// std::count is several times slower.
TEZLENS_ALSO_FOR_AVX2 size_t CountNewlines(std::string_view text) {
  using Lanes = int8_t __attribute__((vector_size(32)));
  using Words = uint64_t __attribute__((vector_size(32)));
  if (text.size() < sizeof(Lanes)) return std::ranges::count(text, '\n');
  constexpr Lanes kPlaces = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                             16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  // With the odd bytes, four lanes then hold less than a byte does.
  constexpr size_t kMaxSteps = 62;
  const size_t odd = text.size() % sizeof(Lanes);
  Lanes bytes;
  std::memcpy(&bytes, text.data(), sizeof bytes);
  Lanes sums = -((bytes == '\n') & (kPlaces < static_cast<int8_t>(odd)));
  size_t count = 0;
  for (text.remove_prefix(odd); !text.empty(); sums = Lanes{}) {
    const size_t steps = std::min(text.size() / sizeof(Lanes), kMaxSteps);
#pragma GCC unroll 4
    for (size_t i = 0; i < steps; ++i) {
      std::memcpy(&bytes, text.data() + i * sizeof(Lanes), sizeof bytes);
      sums -= bytes == '\n';
    }
    Words words;
    std::memcpy(&words, &sums, sizeof words);
    count += SumOfBytes(words[0] + words[1] + words[2] + words[3]);
    text.remove_prefix(steps * sizeof(Lanes));
  }
  return count;
}

}  // namespace tezlens

#include "rules/model/file_splits.h"

#include <algorithm>
#include <array>

#include "rules/model/arithmetic.h"
#include "rules/model/java.h"

namespace tezlens {

int64_t SplitHint(int64_t slots, float waves, bool hive4, int64_t directories) {
  const int64_t hint = hive4 ? static_cast<int32_t>(slots * java::Cast<int32_t>(waves))
                             : SlotsTimesWaves(slots, waves);
  return hint / directories * directories;
}

int64_t SplitSize(int64_t all_bytes, int64_t hint, int64_t min_split_size, int64_t block_size) {
  const int64_t goal = all_bytes / std::max<int64_t>(hint, 1);
  return std::max<int64_t>({min_split_size, std::min(goal, block_size), 1});
}

bool IsSplittable(std::string_view path) {
  constexpr std::array kCodecs = {".gz", ".deflate", ".snappy", ".lz4", ".zst", ".lzo"};
  return std::ranges::none_of(kCodecs, [&](const char* codec) { return path.ends_with(codec); });
}

void CutFile(int64_t length, int64_t split_size, std::vector<int64_t>& lengths) {
  for (; static_cast<double>(length) / static_cast<double>(split_size) > kSplitSlop;
       length -= split_size) {
    lengths.push_back(split_size);
  }
  lengths.push_back(length);
}

}  // namespace tezlens

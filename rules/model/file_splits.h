#pragma once

// How Hadoop's FileInputFormat cuts files into raw splits, as Hive drives it.

#include <cstdint>
#include <string_view>
#include <vector>

namespace tezlens {

/// A file's last split may be this many times the split size.
constexpr double kSplitSlop = 1.1;

/// How many splits Hive asks the input format for. Hive 4 drops the fraction of the waves first,
/// and every release asks for the same whole number from each directory.
int64_t SplitHint(int64_t slots, float waves, bool hive4, int64_t directories);

/// The size at which files are cut, when Hive hints at `hint` splits for `all_bytes`.
int64_t SplitSize(int64_t all_bytes, int64_t hint, int64_t min_split_size, int64_t block_size);

/// False for text in a codec that cannot be entered midway, which Hadoop knows by the extension.
bool IsSplittable(std::string_view path);

/// Appends the lengths of one splittable file's splits.
void CutFile(int64_t length, int64_t split_size, std::vector<int64_t>& lengths);

}  // namespace tezlens

#pragma once

#include <cstdint>

namespace tezlens {

/// Event::line for a line that was moved, as those of a newest-first export are. Records of equal
/// time are ordered by their line, so it sorts by `rank`. These numbers are stored.
constexpr int64_t MovedLine(int64_t rank, int64_t line) {
  return int64_t{1} << 62 | (rank & 0x3FFFFFFF) << 32 | (line & 0x7FFFFFFF);
}

/// The number to show for an Event::line.
constexpr int64_t CitedLine(int64_t line) { return line >> 62 == 1 ? line & 0xFFFFFFFF : line; }

}  // namespace tezlens

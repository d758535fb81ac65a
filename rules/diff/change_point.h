#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace tezlens {

/// The run from which a recurring query has taken another time.
struct ChangePoint {
  size_t first = 0;
  int64_t median_before_ms = 0;
  int64_t median_since_ms = 0;
};

/// `ms` are the times of its runs, oldest first. Nothing unless the medians before and since differ
/// by a quarter and by a second, and the runs keep to their sides: a slow day is no change.
std::optional<ChangePoint> FindChangePoint(std::span<const int64_t> ms);

}  // namespace tezlens

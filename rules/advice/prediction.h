#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// A best estimate, and the range that should hold the truth.
struct Estimate {
  int64_t best = 0;
  int64_t low = 0;
  int64_t high = 0;

  static Estimate Exactly(int64_t count) { return {count, count, count}; }
  /// Widens the range to hold `other`'s.
  void Cover(const Estimate& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  bool operator==(const Estimate&) const = default;
};

struct Prediction {
  std::optional<Estimate> tasks;  ///< Unset if `failure` or `missing` says why.
  bool exact = false;             ///< Replayed on the real files, which reproduced the log.
  std::string failure;            ///< The message with which Tez would fail.
  std::string missing;            ///< What the log lacks for a prediction.
  Limit limited_by = Limit::kUnknown;
  /// The way there, for a map vertex.
  std::optional<int64_t> slots;
  std::optional<int64_t> requested;
  std::optional<int64_t> wanted;
  std::optional<int64_t> splits;
  std::vector<std::string> notes;  ///< The assumptions that it rests on, as sentences.
  bool range_only = false;         ///< Nothing favours `tasks->best` over the rest of the range.
};

}  // namespace tezlens

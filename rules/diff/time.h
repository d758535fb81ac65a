#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// The time that two runs spent in a phase of their query, or in one of their critical paths.
struct TimePart {
  std::string phase;
  std::string vertex;         ///< Its name in the later run, if that has it. Empty for none.
  std::string vertex_before;  ///< Its name in the earlier run, if that has it.
  bool of_query = false;
  int64_t ms_before = 0;
  int64_t ms_after = 0;

  int64_t change() const { return ms_after - ms_before; }
};

struct TimeChange {
  /// Each DAG's time, and its query's in the phases that both runs' logs time.
  std::optional<int64_t> ms_before;
  std::optional<int64_t> ms_after;
  /// They add up to those two, and the largest change is first. None unless both are known.
  std::vector<TimePart> parts;
  std::vector<std::string> phases_left_out;  ///< Those that only one run's logs time.

  bool known() const { return ms_before && ms_after; }
  int64_t change() const { return known() ? *ms_after - *ms_before : 0; }
};

/// Both DAGs should have their tasks. A query's phases count with the DAG that stands for it.
TimeChange CompareTimes(const Dag& before, const Dag& after);

/// True if hive.log tells of the query from its start, so that a phase which it lacks took no time.
bool HasAllPhases(const Dag& dag);

/// A logged duration, held to a range in which no sum overflows.
inline int64_t Summable(int64_t milliseconds) {
  return std::clamp<int64_t>(milliseconds, 0, int64_t{1} << 38);
}

}  // namespace tezlens

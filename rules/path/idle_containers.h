#pragma once

// Waits for a container that were Tez's doing and not YARN's: the session held one that was idle.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// The times in which a container of the session had no attempt: until it got one of the DAG's or,
/// if it never did, until it was released.
class IdleContainers {
 public:
  explicit IdleContainers(const Dag& dag);

  /// True for a wait for a container, if one was idle for most of it.
  bool During(const PathSegment& segment) const;

 private:
  std::vector<std::pair<int64_t, int64_t>> periods_;  ///< In order, and without overlap.
};

struct IdleCause {
  std::string_view kind;  ///< "locality-delay", "idle-timeout" or "unknown".
  std::string reason;     ///< Whole sentences, like the next.
  std::string advice;
};

/// Why Tez kept an idle container from the attempt of `wait`.
IdleCause WhyIdle(const Dag& dag, const PathSegment& wait);

}  // namespace tezlens

#pragma once

// When each attempt of a real run could have had a used container. Tez may give it one later, since
// it first keeps an idle container for tasks whose data is on that host.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tezlens::simulation {

struct AttemptTimes {
  size_t priority = 0;  ///< Lower is more urgent.
  int64_t scheduled = 0;
  int64_t started = 0;
  int64_t ended = 0;
  bool launched = false;  ///< It had a new container, and so is offered none.
};

/// For each attempt, when it was the most urgent one and a container was idle, or else its start.
/// `held` containers are idle from the DAG's start, and any is released after `idle_ms`.
std::vector<int64_t> OfferTimes(const std::vector<AttemptTimes>& attempts, size_t held,
                                double idle_ms);

}  // namespace tezlens::simulation

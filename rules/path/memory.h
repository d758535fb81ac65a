#pragma once

#include "rules/facts.h"

namespace tezlens {

/// The memory of each container that the DAG used, times how long it was held while the DAG ran,
/// busy or not. The AM's own is not counted. Unknown if a size or a task's times are, and on LLAP.
/// `dag` has a start and a duration.
std::optional<int64_t> MemoryMbSeconds(const Dag& dag);

}  // namespace tezlens

#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// The lines about one task: the best source first, and of each the latest.
using TaskLines = std::span<const Observation* const>;

/// In the order in which they ran. A restarted AM that recovers nothing numbers its attempts from 0
/// again, so one id may come twice.
std::vector<Attempt> DeriveAttempts(Scopes& scopes, TaskLines lines);

}  // namespace tezlens

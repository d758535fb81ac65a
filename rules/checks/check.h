#pragma once

#include "rules/facts.h"

namespace tezlens {

/// Recomputes each vertex's count, and sets its steps, settings, gaps, limit and verdict.
void CheckDag(Dag& dag);

}  // namespace tezlens

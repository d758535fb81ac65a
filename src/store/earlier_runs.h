#pragma once

#include <vector>

#include "rules/diff/usual.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// The latest runs of the same query that succeeded before `dag`: those that its usual run is the
/// median of. Newest first.
std::vector<TimedRun> EarlierRuns(Database& database, const Dag& dag);

}  // namespace tezlens

#pragma once

#include <vector>

#include "rules/diff/usual.h"
#include "src/store/reader.h"

namespace tezlens {

/// The latest runs of the same query that succeeded before `dag`: those that its usual run is the
/// median of. Newest first.
std::vector<TimedRun> EarlierRuns(Database& database, const Dag& dag);

/// Calls `visit`, in the selection's order and without tasks, with the DAGs of the five weeks
/// before a selection that has a start or an id. A weekly job has its usual run among them.
void ForEachDagBefore(Database& database, const Selection& selection,
                      const std::function<void(Dag&)>& visit);

}  // namespace tezlens

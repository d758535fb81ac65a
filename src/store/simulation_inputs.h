#pragma once

// What a simulation of one DAG takes from the rest of the database.

#include "rules/simulation/task_costs.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Fills `unused_containers`, which are otherwise loaded only if the DAG waited. More tasks would
/// find their JVMs running. One whose end is not logged counts if it cannot have timed out yet.
void LoadHeldContainers(Database& database, Dag& dag);

/// The usual tasks of the query's last few runs before `dag`.
simulation::TaskSamples EarlierTasks(Database& database, const Dag& dag);

}  // namespace tezlens

#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// Gives each vertex its tasks with their attempts, and the DAG the containers that those ran in
/// and its critical path.
void LoadTasks(Scopes& scopes, Dag& dag);

}  // namespace tezlens

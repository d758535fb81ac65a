#pragma once

#include <functional>

#include "src/derive/scopes.h"

namespace tezlens {

using SliceVisitor = std::function<void(const std::string& key, std::vector<Task>&)>;

/// Gives each vertex its tasks with their attempts, and the DAG the containers that those ran in
/// and its critical path. `visit` sees each slice of the tasks as it was derived, and may
/// take from them what the DAG is not to hold.
void LoadTasks(Scopes& scopes, Dag& dag, const SliceVisitor& visit = nullptr);

}  // namespace tezlens

#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// The tasks of one scope, by vertex and then by index.
std::vector<Task> DeriveTasks(Scopes& scopes, Observations observations);

}  // namespace tezlens

#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// Fills Dag::unused_containers, if its tasks are loaded and it waited long for a container.
void LoadUnusedContainers(Scopes& scopes, Dag& dag);

}  // namespace tezlens

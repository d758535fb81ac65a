#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

struct VertexTask {
  int32_t vertex;
  Task task;
};

/// The tasks of one scope, by vertex and then by index.
std::vector<VertexTask> DeriveTasks(Scopes& scopes, Observations observations);

}  // namespace tezlens

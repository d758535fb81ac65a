#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

struct VertexTask {
  int32_t vertex;
  Task task;
  Task all_attempts;  ///< The same, with the times that Tez gives it: from its first attempt on.
};

/// The tasks of one scope, by vertex and then by index.
std::vector<VertexTask> DeriveTasks(Scopes& scopes, Observations observations);

}  // namespace tezlens

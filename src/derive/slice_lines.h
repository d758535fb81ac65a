#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

enum class SliceOrder {
  kTasks,       ///< By vertex and task. Of each the best source first, and of that the latest line.
  kContainers,  ///< By number. Of each the best source first, and of that the earliest line.
};

Lines LinesOfSlice(Observations observations, SliceOrder order);

}  // namespace tezlens

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/simulation/forecast.h"

namespace tezlens::tuning {

/// A change to the data or the query. Its gain is not predicted.
struct LastingFix {
  /// "statistics", "compaction", "splittable-format", "hot-key" or "large-broadcast".
  std::string_view kind;
  std::string vertex;
  std::string advice;  ///< Whole sentences.
};

/// For the vertices that took a fifth of the DAG's time or more.
std::vector<LastingFix> LastingFixes(const simulation::Forecaster& forecaster);

}  // namespace tezlens::tuning

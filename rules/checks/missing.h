#pragma once

#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// Something that a full answer about a DAG needs, and the logs do not have.
struct MissingFact {
  std::string what;
  std::vector<std::string> vertices;  ///< Empty if it is about the whole DAG.
  std::string remedy;                 ///< A command, if one supplies it.
  /// Lines of configuration that make later runs log it, under a comment that names their place.
  std::string_view setting;
};

/// `dag` has been checked, and has its tasks.
std::vector<MissingFact> MissingFactsOf(const Dag& dag);

/// For logs that show no DAG at all.
MissingFact MissingDags();

}  // namespace tezlens

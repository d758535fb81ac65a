#pragma once

#include <string>
#include <vector>

#include "rules/path/summary.h"
#include "src/render/explain.h"

namespace tezlens {

/// Where a DAG's time went, in the words that `explain` and the report share. All text is safe to
/// print, and empty where the logs do not tell.
struct TimeAccount {
  struct Row {
    PathPart part;
    std::string label;
    std::string detail;
  };

  /// What took longest. Not of a query that failed: the cause that matters there is the failure's.
  std::string cause;
  std::string why_idle;
  std::vector<Row> rows;  ///< The largest parts of the critical path, in the order that they began.
  int64_t rest_ms = 0;
  std::string caveat;  ///< What makes the path coarser than one through attempts.
  std::string around;  ///< Lines on the query's phases before and after the DAG.
};

/// It points into `dag`.
TimeAccount AccountOfTime(const Dag& dag, const ExplainContext& context);

/// Whether the logs account for any of the DAG's time.
bool HasPath(const Dag& dag);

double Share(int64_t ms, int64_t whole);
std::string Percent(int64_t ms, int64_t whole);

}  // namespace tezlens

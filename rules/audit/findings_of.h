#pragma once

#include <string_view>
#include <vector>

#include "rules/audit/finding.h"
#include "rules/audit/rule.h"

namespace tezlens {

/// What the rules say of one DAG, with their default thresholds.
struct DagFindings {
  /// With their advice. Errors come first, and then the largest `wasted_ms`.
  std::vector<Finding> findings;
  /// The ids of the rules that judged all that they apply to, and found nothing.
  std::vector<std::string_view> quiet;
  /// The rules that lacked data for some of it, each with words that follow "no".
  std::vector<std::pair<std::string_view, std::string_view>> unjudged;
};

/// The DAG must be checked, and have its tasks. Rules that only compare DAGs are left out.
DagFindings FindingsOf(const Dag& dag);

/// Only the `quiet` of that, and with these thresholds.
std::vector<std::string_view> QuietRules(const Dag& dag, const std::vector<Rule>& rules);

}  // namespace tezlens

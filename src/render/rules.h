#pragma once

#include <iosfwd>
#include <vector>

#include "rules/audit/rule.h"

namespace tezlens {

/// A line for each rule.
void PrintRuleList(std::ostream& out, const std::vector<Rule>& rules);
/// One rule's page, as Markdown that also reads well on a terminal.
void PrintRulePage(std::ostream& out, const Rule& rule);
/// docs/rules.md: a table with a row for each rule.
void PrintRuleReference(std::ostream& out, const std::vector<Rule>& rules);
void PrintRulesJson(std::ostream& out, const std::vector<Rule>& rules);
/// A file for `audit --config` that changes nothing.
void PrintRulesToml(std::ostream& out, const std::vector<Rule>& rules);

}  // namespace tezlens

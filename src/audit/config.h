#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/audit/rule.h"

namespace tezlens {

/// Throws Error if there is no such rule.
const Rule& RuleNamed(std::string_view id);

/// The rules to run, as the TOML file at `path`, if any, sets them. If `only` names any, those are
/// run and no others, whatever the file enables. Throws Error for a name or value that is wrong.
std::vector<Rule> ConfiguredRules(const std::string& path, const std::vector<std::string>& only);

}  // namespace tezlens

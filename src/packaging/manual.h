#pragma once

// The man page and the shell completions, made from the commands' own definitions.

#include <string>
#include <vector>

#include "src/cli/command.h"

namespace tezlens {

using CommandSpecs = std::vector<CommandSpec>;

std::string ManPage(const CommandSpecs& commands, const std::string& version);
std::string BashCompletion(const CommandSpecs& commands);
std::string ZshCompletion(const CommandSpecs& commands);

inline bool IsPositional(const Option& option) { return !option.name.starts_with('-'); }

inline bool IsRepeatable(const Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}

inline bool TakesValue(const Option& option) {
  return !std::holds_alternative<bool*>(option.target);
}

}  // namespace tezlens

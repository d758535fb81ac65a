#include "src/cli/command.h"

namespace tezlens {

std::vector<CommandFactory>& CommandFactories() {
  static std::vector<CommandFactory> factories;
  return factories;
}

Option FormatOption(std::string* format, std::vector<std::string> choices) {
  *format = choices.front();
  return {"--format", "FORMAT", "How to print results; " + *format + " by default", format,
          std::move(choices)};
}

}  // namespace tezlens

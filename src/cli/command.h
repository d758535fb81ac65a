#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "parsers/error.h"

namespace tezlens {

/// A flag, option or positional argument. Plain data, so that parsing, the man page and shell
/// completions share one definition.
struct Option {
  using Target =
      std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<int64_t>*>;

  std::string name;   ///< "--db", "-o,--output", or "INPUT" for a positional argument.
  std::string value;  ///< What the help calls the value, such as "FILE". Empty for a flag.
  std::string help;
  Target target;
  std::vector<std::string> choices;
  bool required = false;
  std::function<void()> after_parsing;  ///< Called before Run, whether the option was given or not.
};

struct CommandSpec {
  std::string name;  ///< "explain", or "partitions discover" for a command in a group.
  std::string summary;
  std::vector<std::string> examples;  ///< Whole command lines.
  std::vector<Option> options;
};

/// One subcommand. Its options point at its own members, which are filled before Run.
class Command {
 public:
  virtual ~Command() = default;
  virtual CommandSpec Describe() = 0;
  /// Throws Error for a failure that ends the command.
  virtual ExitCode Run() = 0;
};

using CommandFactory = std::function<std::unique_ptr<Command>()>;
std::vector<CommandFactory>& CommandFactories();

/// A constant of this type in a command's file adds the command to the program.
template <typename T>
struct RegisterCommand {
  RegisterCommand() {
    CommandFactories().emplace_back([] { return std::make_unique<T>(); });
  }
};

/// `--format`, whose first choice is the default.
Option FormatOption(std::string* format, std::vector<std::string> choices = {"text", "json"});

}  // namespace tezlens

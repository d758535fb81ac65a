#include "src/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "rules/spelling.h"
#include "src/cli/command.h"

namespace tezlens {
namespace {

struct Entry {
  std::unique_ptr<Command> command;
  CommandSpec spec;
  CLI::App* parser = nullptr;
};

void AddOption(CLI::App& parser, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    parser.add_flag(option.name, **flag, option.help);
    return;
  }
  CLI::Option* added =
      std::visit([&](auto* target) { return parser.add_option(option.name, *target, option.help); },
                 option.target);
  added->type_name(option.value)->required(option.required);
  // A repeatable option takes one value each time, so that it cannot swallow the inputs.
  if (added->nonpositional()) added->allow_extra_args(false);
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
}

/// The parser of a command's group, made on first use, or `app` for a command in none.
CLI::App& ParentOf(CLI::App& app, const std::string& name) {
  const size_t space = name.find(' ');
  if (space == std::string::npos) return app;
  const std::string group = name.substr(0, space);
  const auto found = app.get_subcommands([&](CLI::App* sub) { return sub->get_name() == group; });
  CLI::App* parent = found.empty() ? app.add_subcommand(group) : found.front();
  const std::string listed =
      found.empty() ? "Commands for " + group + ": " : parent->get_description() + ", ";
  return *parent->description(listed + name.substr(space + 1))->require_subcommand(1);
}

void AddCommand(CLI::App& app, Entry& entry) {
  const CommandSpec& spec = entry.spec;
  CLI::App& parent = ParentOf(app, spec.name);
  entry.parser = parent.add_subcommand(spec.name.substr(spec.name.find(' ') + 1), spec.summary);
  for (const Option& option : spec.options) AddOption(*entry.parser, option);
  std::string examples = "Examples:";
  for (const std::string& example : spec.examples) examples += "\n  " + example;
  entry.parser->footer(examples);
  if (&parent != &app) parent.footer("Examples:\n  " + spec.examples.front());
}

/// The command or option that the first word which `parser` could not place is a slip for.
std::string Meant(const CLI::App& parser) {
  const std::vector<std::string> unplaced = parser.remaining();
  if (unplaced.empty()) {
    const auto chosen = parser.get_subcommands();
    return chosen.empty() ? "" : Meant(*chosen.front());
  }
  const std::string word = unplaced.front().substr(0, unplaced.front().find('='));
  std::vector<std::string> names;
  if (!word.starts_with('-')) {
    for (const CLI::App* command : parser.get_subcommands({})) names.push_back(command->get_name());
    return NearestWord(word, names);
  }
  for (const CLI::Option* option : parser.get_options())
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  const std::string name = NearestWord(word.substr(word.starts_with("--") ? 2 : 1), names);
  return name.empty() ? "" : "--" + name;
}

}  // namespace

ExitCode RunCommandLine(int argc, const char* const* argv) {
  CLI::App app("Explains the task counts of Hive on Tez from its logs.", "tezlens");
  app.set_version_flag("--version", "tezlens " TEZLENS_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Examples:\n  yarn logs -applicationId ID | tezlens explain");

  std::vector<Entry> entries;
  for (const CommandFactory& make : CommandFactories()) {
    Entry& entry = entries.emplace_back(Entry{make()});
    entry.spec = entry.command->Describe();
  }
  std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.spec.name; });
  for (Entry& entry : entries) AddCommand(app, entry);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return kExitDone;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string name = chosen.empty() ? "" : chosen.front()->get_name() + " ";
    const std::string meant = Meant(app);
    const std::string guess = meant.empty() ? "" : "did you mean " + meant + "? See ";
    throw Error("cannot understand the command line", error.what(),
                guess + "tezlens " + name + "--help", kExitUsage);
  }
  for (const Entry& entry : entries) {
    if (!entry.parser->parsed()) continue;
    for (const Option& option : entry.spec.options) {
      if (option.after_parsing) option.after_parsing();
    }
    return entry.command->Run();
  }
  std::cerr << app.help();
  return kExitUsage;
}

}  // namespace tezlens

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "rules/advice/change.h"
#include "rules/audit/rule.h"
#include "src/packaging/manual.h"

namespace tezlens {
namespace {

// Both scripts choose a case by the words typed so far. A group's case follows its commands'.
constexpr std::string_view kBash = R"sh(# bash completion for tezlens
_tezlens() {{
  local current=$2 previous=$3 words=''
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  [[ ${{COMPREPLY[0]-}} != *= ]] || compopt -o nospace 2>/dev/null
}}
complete -o default -F _tezlens tezlens
)sh";

constexpr std::string_view kZsh = R"sh(#compdef tezlens
local -a commands
case "${{words[2,CURRENT-1]}} " in
{}esac
)sh";

/// The words that may follow "tezlens" (the group "") or a group's name, each with its summary.
using Menus = std::map<std::string, std::map<std::string, std::string>>;

Menus MenusOf(const CommandSpecs& commands) {
  Menus menus;
  for (const CommandSpec& command : commands) {
    const size_t space = command.name.find(' ');
    const std::string group = space == std::string::npos ? "" : command.name.substr(0, space);
    menus[group][command.name.substr(space + 1)] = command.summary;
    if (!group.empty()) menus[""][group] = "Commands for " + group;
  }
  menus[""]["--version"] = "Print the version";
  for (auto& [group, menu] : menus) menu["--help"] = "Print help";
  return menus;
}

std::string Quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

bool TakesSetting(const Option& option) { return option.value == "KEY=VALUE"; }

/// The words to offer as an option's value: its choices, or those that the value's name stands for.
std::vector<std::string> ValuesOf(const Option& option) {
  std::vector<std::string> values = TakesSetting(option) ? ModelledKeys() : option.choices;
  if (option.value == "RULE") {
    for (const Rule& rule : AuditRules()) values.emplace_back(rule.id);
  }
  return values;
}

std::string BashCase(const CommandSpec& command) {
  std::string names = "--help";
  std::string values;
  std::string positional;
  for (const Option& option : command.options) {
    std::string words;
    for (const std::string& value : ValuesOf(option))
      words +=
          fmt::format("{}{}{}", words.empty() ? "" : " ", value, TakesSetting(option) ? "=" : "");
    if (IsPositional(option)) {
      positional += words;
      continue;
    }
    names += " " + boost::replace_all_copy(option.name, ",", " ");
    if (words.empty()) continue;
    values += fmt::format("        {}) words='{}' ;;\n",
                          boost::replace_all_copy(option.name, ",", " | "), words);
  }
  return fmt::format(
      "    '{} '*)\n      case $previous in\n{}"
      "        *) [[ $current == -* ]] && words='{}' || words='{}' ;;\n      esac\n      ;;\n",
      command.name, values, names, positional);
}

/// One argument of zsh's `_arguments`.
std::string ZshArgument(const Option& option) {
  const std::vector<std::string> values = ValuesOf(option);
  std::string action = fmt::format("({})", fmt::join(values, " "));
  if (TakesSetting(option)) {
    action = fmt::format("{{compadd -S = -- {}}}", fmt::join(values, " "));
  } else if (values.empty()) {
    const bool is_number = std::holds_alternative<std::optional<int64_t>*>(option.target);
    action = is_number ? " " : "_files";
  }
  const std::string value =
      TakesValue(option)
          ? fmt::format(":{} :{}", boost::replace_all_copy(option.value, ":", "\\:"), action)
          : "";
  const std::string repeat = IsRepeatable(option) ? "'*'" : "";
  if (IsPositional(option)) return repeat + Quoted(value);
  std::string help = option.help;
  for (const std::string special : {"\\", "[", "]"})
    boost::replace_all(help, special, "\\" + special);
  const bool has_alias = option.name.find(',') != std::string::npos;
  return repeat + (has_alias ? "{" + option.name + "}" : option.name) +
         Quoted("[" + help + "]" + value);
}

std::string ZshCase(const CommandSpec& command) {
  std::string arguments;
  for (const Option& option : command.options) arguments += " \\\n      " + ZshArgument(option);
  return fmt::format(
      "  '{0} '*)\n    shift {1} words\n    (( CURRENT -= {1} ))\n"
      "    _arguments '--help[Print help]'{2}\n    ;;\n",
      command.name, command.name.find(' ') == std::string::npos ? 1 : 2, arguments);
}

}  // namespace

std::string BashCompletion(const CommandSpecs& commands) {
  std::string cases;
  for (const CommandSpec& command : commands) cases += BashCase(command);
  for (const auto& [group, menu] : MenusOf(commands)) {
    std::vector<std::string> words;
    for (const auto& [word, summary] : menu) words.push_back(word);
    cases += fmt::format("    '{} ') words='{}' ;;\n", group, fmt::join(words, " "));
  }
  return fmt::format(kBash, cases);
}

std::string ZshCompletion(const CommandSpecs& commands) {
  std::string cases;
  for (const CommandSpec& command : commands) cases += ZshCase(command);
  for (const auto& [group, menu] : MenusOf(commands)) {
    std::string entries;
    for (const auto& [word, summary] : menu)
      entries += "      " + Quoted(fmt::format("{}:{}", word, summary)) + "\n";
    cases +=
        fmt::format("  '{} ')\n    commands=(\n{}    )\n    _describe command commands\n    ;;\n",
                    group, entries);
  }
  return fmt::format(kZsh, cases);
}

}  // namespace tezlens

#include "src/audit/config.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include "parsers/error.h"
#include "rules/number.h"

namespace tezlens {
namespace {

constexpr size_t kLargestFile = 1 << 20;
/// Above any real threshold, and small enough to scale by a unit without overflow.
constexpr double kLargestValue = 1e12;

Error BadConfig(const std::string& path, std::string cause) {
  return {"cannot use the configuration in " + path, std::move(cause),
          "start from the TOML that `tezlens rules --format toml` prints", kExitUsage};
}

std::vector<CLI::ConfigItem> ReadItems(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kLargestFile + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file && !file.eof()) {
    throw Error("cannot read " + path, std::strerror(errno), "check the path given to --config");
  }
  text.resize(file.gcount());
  if (text.size() > kLargestFile) throw BadConfig(path, "it is larger than 1 MiB");
  std::istringstream lines(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  // CLI11 would take a table's name with a comment behind it for a key.
  std::stringstream bare;
  for (std::string line; std::getline(lines, line);) bare << line.substr(0, line.find('#')) << '\n';
  return CLI::ConfigTOML().from_config(bare);
}

/// Empty unless `text` is a number that a threshold can be.
std::optional<double> ThresholdValue(std::string text) {
  std::erase(text, '_');
  const std::optional<double> value = AsNumber<double>(text);
  return value && *value >= 0 && *value <= kLargestValue ? value : std::nullopt;
}

/// Returns what is wrong with the entry, or nothing.
std::string Apply(const std::string& key, const std::string& value, Rule& rule,
                  std::set<std::string_view>& disabled) {
  if (key == "enabled") {
    if (value == "false") disabled.insert(rule.id);
    return value == "true" || value == "false" ? "" : "must be true or false";
  }
  if (key == "severity") {
    rule.severity = SeverityNamed(value).value_or(rule.severity);
    return SeverityNamed(value) ? "" : "must be info, warning or error";
  }
  std::string keys = "enabled, severity";
  for (Threshold& threshold : rule.thresholds) {
    keys += fmt::format(", {}", threshold.name);
    if (threshold.name != key) continue;
    const std::optional<double> number = ThresholdValue(value);
    threshold.value = number.value_or(threshold.value);
    return number ? "" : "must be a plain number from 0 to 1e12";
  }
  return "is unknown; the rule has " + keys;
}

}  // namespace

const Rule& RuleNamed(std::string_view id) {
  const auto found = std::ranges::find(AuditRules(), id, &Rule::id);
  if (found != AuditRules().end()) return *found;
  throw Error(fmt::format("there is no rule '{}'", id), "", "`tezlens rules` lists them",
              kExitUsage);
}

std::vector<Rule> ConfiguredRules(const std::string& path, const std::vector<std::string>& only) {
  std::vector<Rule> rules = AuditRules();
  std::set<std::string_view> disabled;
  for (const CLI::ConfigItem& item :
       path.empty() ? std::vector<CLI::ConfigItem>() : ReadItems(path)) {
    if (item.parents.size() != 1) {
      throw BadConfig(path, fmt::format("'{}' does not stand in the [table] of a rule",
                                        Clipped(item.fullname(), 60)));
    }
    const auto rule = std::ranges::find(rules, item.parents.front(), &Rule::id);
    if (rule == rules.end()) {
      throw BadConfig(path, fmt::format("there is no rule '{}'", item.parents.front()));
    }
    // CLI11 marks where a table opens and closes.
    if (item.name == "++" || item.name == "--") continue;
    const std::string value = item.inputs.size() == 1 ? item.inputs.front() : "";
    const std::string fault = Apply(item.name, value, *rule, disabled);
    if (!fault.empty()) throw BadConfig(path, fmt::format("{} {}", item.fullname(), fault));
  }

  std::set<std::string_view> chosen;
  for (const std::string& list : only) {
    std::istringstream ids(list);
    for (std::string id; std::getline(ids, id, ',');) chosen.insert(RuleNamed(id).id);
  }
  std::erase_if(rules, [&](const Rule& rule) {
    return chosen.empty() ? disabled.contains(rule.id) : !chosen.contains(rule.id);
  });
  return rules;
}

}  // namespace tezlens

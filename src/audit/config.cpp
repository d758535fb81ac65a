#include "src/audit/config.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "parsers/error.h"
#include "rules/spelling.h"

namespace tezlens {
namespace {

constexpr size_t kLargestFile = 1 << 20;
/// Above any real threshold, and small enough to scale by a unit without overflow.
constexpr double kLargestValue = 1e12;

Error BadConfig(const std::string& path, std::string cause) {
  return {"cannot use the configuration in " + path, std::move(cause),
          "start from the TOML that `tezlens rules --format toml` prints", kExitUsage};
}

toml::table ReadTables(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kLargestFile + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file && !file.eof()) {
    throw Error("cannot read " + path, std::strerror(errno), "check the path given to --config");
  }
  text.resize(file.gcount());
  if (text.size() > kLargestFile) throw BadConfig(path, "it is larger than 1 MiB");
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw BadConfig(path, fmt::format("line {} is not TOML: {}", error.source().begin.line,
                                      error.description()));
  }
}

/// Empty unless `node` is a number that a threshold can be.
std::optional<double> ThresholdValue(const toml::node& node) {
  const std::optional<double> value = node.is_number() ? node.value<double>() : std::nullopt;
  return value && *value >= 0 && *value <= kLargestValue ? value : std::nullopt;
}

/// Returns what is wrong with the entry, or nothing.
std::string Apply(std::string_view key, const toml::node& value, Rule& rule,
                  std::set<std::string_view>& disabled) {
  if (key == "enabled") {
    if (value.value_exact<bool>() == false) disabled.insert(rule.id);
    return value.is_boolean() ? "" : "must be true or false";
  }
  if (key == "severity") {
    const std::optional<Severity> severity = SeverityNamed(value.value_or(std::string()));
    rule.severity = severity.value_or(rule.severity);
    return severity ? "" : "must be info, warning or error";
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

std::string NearestRule(std::string_view id) {
  std::vector<std::string> ids;
  for (const Rule& rule : AuditRules()) ids.emplace_back(rule.id);
  return NearestWord(id, ids);
}

std::string NoSuchRule(std::string_view id) {
  const std::string nearest = NearestRule(id);
  return fmt::format("there is no rule '{}'{}", id,
                     nearest.empty() ? "" : "; did you mean '" + nearest + "'?");
}

}  // namespace

const Rule& RuleNamed(std::string_view id) {
  const auto found = std::ranges::find(AuditRules(), id, &Rule::id);
  if (found != AuditRules().end()) return *found;
  throw Error(NoSuchRule(id), "", "`tezlens rules` lists them", kExitUsage);
}

std::vector<Rule> ConfiguredRules(const std::string& path, const std::vector<std::string>& only) {
  std::vector<Rule> rules = AuditRules();
  std::set<std::string_view> disabled;
  for (const auto& [id, node] : path.empty() ? toml::table() : ReadTables(path)) {
    const std::string name = Clipped(id.str(), 60);
    if (!node.is_table())
      throw BadConfig(path, fmt::format("'{}' does not stand in the [table] of a rule", name));
    const auto rule = std::ranges::find(rules, id.str(), &Rule::id);
    if (rule == rules.end()) throw BadConfig(path, NoSuchRule(name));
    for (const auto& [key, value] : *node.as_table()) {
      const std::string fault = Apply(key.str(), value, *rule, disabled);
      if (!fault.empty())
        throw BadConfig(path, fmt::format("{}.{} {}", name, Clipped(key.str(), 60), fault));
    }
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

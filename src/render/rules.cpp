#include "src/render/rules.h"

#include <fmt/core.h>

#include <ostream>

#include "src/format/json.h"
#include "src/format/table.h"

namespace tezlens {

void PrintRuleList(std::ostream& out, const std::vector<Rule>& rules) {
  Table table;
  for (const Rule& rule : rules) {
    table.Add({std::string(rule.id), std::string(Name(rule.severity)), std::string(rule.summary)});
  }
  table.Print(out);
}

void PrintRulePage(std::ostream& out, const Rule& rule) {
  out << fmt::format("## {}\n\n{}. Severity: {}.\n{}", rule.id, rule.summary, Name(rule.severity),
                     rule.doc);
  if (rule.thresholds.empty()) return;
  out << "\n### Thresholds\n\n| Name | Default | Meaning |\n|---|---|---|\n";
  for (const Threshold& threshold : rule.thresholds) {
    out << fmt::format("| `{}` | {} | {} |\n", threshold.name, threshold.value, threshold.meaning);
  }
}

void PrintRuleReference(std::ostream& out, const std::vector<Rule>& rules) {
  out << "# Audit rules\n\n"
         "Name a rule, as in `tezlens rules skew`, to read when it fires, what to change, and its\n"
         "[thresholds](audit.md#thresholds). "
         "`tezlens rules --format markdown` generates this page.\n\n"
         "| Rule | Severity | Finds |\n|---|---|---|\n";
  for (const Rule& rule : rules) {
    out << fmt::format("| `{}` | {} | {} |\n", rule.id, Name(rule.severity), rule.summary);
  }
}

void PrintRulesJson(std::ostream& out, const std::vector<Rule>& rules) {
  JsonWriter json(out);
  json.BeginObject().Member("format_version", kJsonFormatVersion).Key("rules").BeginArray();
  for (const Rule& rule : rules) {
    json.BeginObject().Member("rule", rule.id).Member("severity", Name(rule.severity));
    json.Member("summary", rule.summary).Member("doc", rule.doc).Key("thresholds").BeginObject();
    for (const Threshold& threshold : rule.thresholds) json.Member(threshold.name, threshold.value);
    json.EndObject().EndObject();
  }
  json.EndArray().EndObject();
}

void PrintRulesToml(std::ostream& out, const std::vector<Rule>& rules) {
  for (const Rule& rule : rules) {
    out << fmt::format("# {}\n[{}]\nenabled = true\nseverity = \"{}\"\n", rule.summary, rule.id,
                       Name(rule.severity));
    for (const Threshold& threshold : rule.thresholds) {
      out << fmt::format("# {}\n{} = {}\n", threshold.meaning, threshold.name, threshold.value);
    }
    out << '\n';
  }
}

}  // namespace tezlens

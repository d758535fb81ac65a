#include "rules/audit/findings_of.h"

#include <algorithm>

#include "rules/audit/auditor.h"
#include "rules/audit/remedy.h"

namespace tezlens {
namespace {

std::vector<Rule> WithoutTrackers(std::vector<Rule> rules) {
  for (Rule& rule : rules) rule.track = nullptr;
  return rules;
}

const std::vector<Rule>& RulesOfOneDag() {
  static const std::vector<Rule> kRules = WithoutTrackers(AuditRules());
  return kRules;
}

bool FoundNothing(const Coverage& coverage) {
  return coverage.missing.empty() && coverage.judged > 0 && coverage.fired == 0;
}

}  // namespace

DagFindings FindingsOf(const Dag& dag) {
  DagFindings result;
  Auditor auditor([&](Finding& finding) { result.findings.push_back(std::move(finding)); },
                  RulesOfOneDag());
  auditor.Add(dag);
  for (Finding& finding : result.findings)
    Answer(finding, [&](const std::string&, const auto& visit) { visit(dag); });
  std::ranges::stable_sort(result.findings, std::greater(), [](const Finding& finding) {
    return std::tuple(finding.severity == Severity::kError, finding.wasted_ms, finding.severity,
                      finding.wasted_mb_seconds, finding.container_ms);
  });
  for (const Auditor::RuleCoverage& run : auditor.runs()) {
    const Coverage& coverage = run.coverage;
    if (!coverage.missing.empty()) {
      result.unjudged.emplace_back(run.rule.id, coverage.missing.begin()->first);
    } else if (FoundNothing(coverage)) {
      result.quiet.push_back(run.rule.id);
    }
  }
  return result;
}

std::vector<std::string_view> QuietRules(const Dag& dag, const std::vector<Rule>& rules) {
  Auditor auditor([](Finding&) {}, WithoutTrackers(rules));
  auditor.Add(dag);
  std::vector<std::string_view> quiet;
  for (const Auditor::RuleCoverage& run : auditor.runs()) {
    if (FoundNothing(run.coverage)) quiet.push_back(run.rule.id);
  }
  return quiet;
}

}  // namespace tezlens

#include "src/render/explain_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "rules/audit/auditor.h"
#include "rules/audit/remedy.h"
#include "rules/units.h"
#include "src/columns/json_columns.h"
#include "src/format/terminal.h"
#include "src/format/wrap.h"

namespace tezlens {
namespace {

constexpr size_t kMostShown = 3;

/// The rules that look for a cause of slowness, and that cause.
constexpr std::pair<std::string_view, std::string_view> kCauses[] = {
    {"under-parallel", "too few tasks"},
    {"skew", "skew"},
    {"slow-host", "a slow host"},
    {"gc", "garbage collection"},
    {"spill", "spills"},
    {"slow-shuffle", "a slow shuffle"},
    {"retries", "retries"},
    {"small-files", "small files"}};

struct Audit {
  std::vector<Finding> findings;
  std::vector<std::string_view> ruled_out;
};

Audit AuditOf(const Dag& dag) {
  Audit audit;
  Auditor auditor([&](Finding& finding) { audit.findings.push_back(std::move(finding)); });
  auditor.Add(dag);
  for (Finding& finding : audit.findings)
    Answer(finding, [&](const std::string& /*id*/, const auto& visit) { visit(dag); });
  std::ranges::stable_sort(audit.findings, std::greater(), [](const Finding& finding) {
    return std::pair(finding.severity, finding.container_ms);
  });
  for (const auto& [rule, cause] : kCauses) {
    const auto run = std::ranges::find(auditor.runs(), rule,
                                       [](const Auditor::RuleCoverage& r) { return r.rule.id; });
    if (run != auditor.runs().end() && run->coverage.judged > 0 && run->coverage.missing.empty() &&
        std::ranges::count(audit.findings, rule, &Finding::rule) == 0)
      audit.ruled_out.push_back(cause);
  }
  return audit;
}

/// The heading of the screen has said these.
bool IsOutcome(const Finding& finding) {
  return finding.rule == "query-failed" || finding.rule == "query-killed";
}

}  // namespace

void PrintFindings(std::ostream& out, const Dag& dag) {
  Audit audit = AuditOf(dag);
  std::erase_if(audit.findings, IsOutcome);
  if (!audit.findings.empty()) out << '\n' << Styled("What to change", Style::kBold) << '\n';
  for (size_t i = 0; i < std::min(audit.findings.size(), kMostShown); ++i) {
    const Finding& finding = audit.findings[i];
    const std::string about = finding.vertex.empty() ? "" : " in " + Printable(finding.vertex);
    out << fmt::format("{}. {}{}\n", i + 1, Styled(finding.rule, Style::kBold), about);
    PrintWrapped(out, finding.message, "   ");
    PrintWrapped(out, finding.advice, "   ");
  }
  if (audit.findings.size() > kMostShown) {
    out << fmt::format(
        "`tezlens audit` has {}.\n",
        Counted(static_cast<int64_t>(audit.findings.size() - kMostShown), "smaller finding"));
  }
  out << '\n';
  if (!audit.ruled_out.empty() && dag.state == "SUCCEEDED")
    out << fmt::format("Not the cause: {}.\n", fmt::join(audit.ruled_out, ", "));
}

void WriteFindings(JsonWriter& json, const Dag& dag) {
  json.Objects("findings", AuditOf(dag).findings,
               [&](const Finding& finding) { WriteFindingMembers(json, {&finding}); });
}

}  // namespace tezlens

#include "src/render/explain_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "rules/audit/findings_of.h"
#include "rules/path/critical_path.h"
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

/// The heading of the screen has said these.
bool IsOutcome(const Finding& finding) {
  return finding.rule == "query-failed" || finding.rule == "query-killed";
}

}  // namespace

std::vector<std::string_view> RuledOut(const Dag& dag, const std::vector<std::string_view>& quiet) {
  std::vector<std::string_view> causes;
  for (const auto& [rule, cause] : kCauses) {
    // A rule keeps quiet about a small loss, which the path may still show.
    if (rule == "retries" && PathMsOf(dag, PathSegment::kRetry) > 0) continue;
    if (dag.state == "SUCCEEDED" && std::ranges::count(quiet, rule) > 0) causes.push_back(cause);
  }
  return causes;
}

void PrintFindings(std::ostream& out, const Dag& dag) {
  DagFindings audit = FindingsOf(dag);
  std::erase_if(audit.findings, IsOutcome);
  if (!audit.findings.empty()) out << '\n' << Styled("What to change", Style::kBold) << '\n';
  for (size_t i = 0; i < std::min(audit.findings.size(), kMostShown); ++i) {
    const Finding& finding = audit.findings[i];
    const std::string about = finding.vertex.empty() ? "" : " in " + Printable(finding.vertex);
    const std::string saving =
        finding.wasted_ms > 0 ? ": about " + HumanDuration(*finding.wasted_ms) + " to gain" : "";
    out << fmt::format("{}. {}{}{}\n", i + 1, Styled(finding.rule, Style::kBold), about, saving);
    PrintWrapped(out, finding.message, "   ");
    PrintAdvice(out, finding.advice, "   ");
  }
  if (audit.findings.size() > kMostShown) {
    out << fmt::format(
        "`tezlens audit` has {}.\n",
        Counted(static_cast<int64_t>(audit.findings.size() - kMostShown), "smaller finding"));
  }
  const auto sets = [](const Finding& finding) {
    return finding.wasted_ms > 0 && !finding.remedy.set.empty();
  };
  if (dag.state == "SUCCEEDED" && std::ranges::any_of(audit.findings, sets))
    out << "`tezlens tune` gives one script for the whole query, and predicts its time.\n";
  out << '\n';
  if (const std::vector<std::string_view> causes = RuledOut(dag, audit.quiet); !causes.empty())
    out << fmt::format("Not the cause: {}.\n", fmt::join(causes, ", "));
}

void WriteFindings(JsonWriter& json, const Dag& dag) {
  json.Objects("findings", FindingsOf(dag).findings,
               [&](const Finding& finding) { WriteFindingMembers(json, {&finding}); });
}

}  // namespace tezlens

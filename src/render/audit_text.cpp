#include <fmt/core.h>

#include <ostream>

#include "rules/units.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/format/time.h"
#include "src/format/wrap.h"
#include "src/render/audit.h"

namespace tezlens {
namespace {

constexpr size_t kWidth = 96;
constexpr const char* kIndent = "    ";

std::string Heading(const Finding& finding, const FindingGroup& group) {
  const Style style = finding.severity == Severity::kError     ? Style::kBad
                      : finding.severity == Severity::kWarning ? Style::kWarning
                                                               : Style::kDim;
  std::string heading =
      fmt::format("{:<3} {}  {}", fmt::format("{}.", group.rank),
                  Styled(Name(finding.severity), style), Styled(finding.rule, Style::kBold));
  if (!finding.vertex.empty()) heading += "  " + Printable(finding.vertex);
  if (group.repeats > 1) heading += "  " + Counted(group.repeats, "run");
  std::string waste = group.wasted_ms > 0 ? HumanDuration(*group.wasted_ms) : "";
  // Less memory than this would only distract from the time.
  constexpr double kGibHour = 1024.0 * 3600;
  if (group.wasted_mb_seconds >= (waste.empty() ? 1 : kGibHour / 10)) {
    const double gib_hours = static_cast<double>(*group.wasted_mb_seconds) / kGibHour;
    waste += fmt::format("{}{:.{}f} GiB-hours", waste.empty() ? "" : " and ", gib_hours,
                         gib_hours < 1 ? 2 : 1);
  }
  if (!waste.empty()) {
    heading += "  wastes about " + waste;
  } else if (group.container_ms.value_or(0) > 0) {
    heading += fmt::format("  {} of container time", HumanDuration(*group.container_ms));
  }
  return heading;
}

std::string WhereFound(const Finding& finding, const FindingGroup& group) {
  std::string origin = group.repeats <= 1                      ? ""
                       : group.container_ms || group.wasted_ms ? "Costliest run: "
                                                               : "Latest run: ";
  origin += finding.run_id();
  if (finding.when)
    origin += ", " + ClockTime(finding.when).substr(0, sizeof "YYYY-MM-DDThh:mm" - 1);
  if (!finding.user.empty()) origin += ", user " + finding.user;
  if (!finding.queue.empty()) origin += ", queue " + finding.queue;
  return origin;
}

void PrintGroup(std::ostream& out, const Finding& finding, const FindingGroup& group) {
  out << Heading(finding, group) << '\n';
  if (!finding.shape.empty()) out << kIndent << Abridged(finding.shape, kWidth) << '\n';
  out << kIndent << Styled(Printable(WhereFound(finding, group)), Style::kDim) << "\n\n";
  PrintWrapped(out, finding.message, kIndent);
  Table table("lrl");
  for (const Evidence& item : finding.evidence) {
    table.Add({Printable(item.name), item.Amount(), Styled(Printable(item.Source()), Style::kDim)});
  }
  table.Print(out, std::string(kIndent) + "  ");
  PrintAdvice(out, finding.advice, kIndent);
  out << '\n';
}

}  // namespace

void PrintAuditText(std::ostream& out, const AuditResult& result) {
  result.spool.ForEachGroup(result.top, [&](const Finding& finding, const FindingGroup& group) {
    PrintGroup(out, finding, group);
  });
  if (result.spool.groups() > result.top) {
    out << Counted(result.spool.groups() - result.top, "more group") << "; --top 0 shows all.\n\n";
  }
  if (result.spool.findings() == 0 && result.auditor.dags() + result.auditor.failed_queries() > 0) {
    out << fmt::format("No {}findings in {}.\n", result.hidden > 0 ? "new " : "",
                       Counted(result.auditor.dags(), "DAG"));
  }
  PrintUnjudged(out, result.auditor);
}

void PrintUnjudged(std::ostream& out, const Auditor& auditor) {
  Table table("lrl");
  for (const Auditor::RuleCoverage& run : auditor.runs()) {
    std::string reasons;
    for (const auto& [what, vertices] : run.coverage.missing) {
      reasons += fmt::format("{}no {}", reasons.empty() ? "" : "; ", what);
      if (run.coverage.missing.size() > 1) reasons += fmt::format(" ({})", Commas(vertices));
    }
    if (reasons.empty()) continue;
    if (run.rule.judge == nullptr &&
        (run.rule.judge_dag != nullptr || run.rule.judge_run != nullptr))
      reasons += " (DAGs and queries, not vertices)";
    const int64_t unjudged = run.coverage.unjudged();
    table.Add({std::string(run.rule.id),
               fmt::format("{} of {}", Commas(unjudged), Commas(unjudged + run.coverage.judged)),
               reasons});
  }
  if (table.empty()) return;
  out << "Vertices that a rule could not judge:\n";
  table.Print(out, "  ");
}

}  // namespace tezlens

// The formats of `audit` that programs read.

#include <fmt/core.h>

#include <ostream>

#include "src/columns/csv_columns.h"
#include "src/columns/json_columns.h"
#include "src/format/prometheus.h"
#include "src/format/terminal.h"
#include "src/render/audit.h"

namespace tezlens {

void PrintAuditJson(std::ostream& out, const AuditResult& result) {
  JsonWriter json(out);
  json.BeginObject().Member("format_version", kJsonFormatVersion).Key("summary").BeginObject();
  json.Member("dags", result.auditor.dags()).Member("vertices", result.auditor.vertices());
  json.Member("findings", result.spool.findings()).Member("groups", result.spool.groups());
  json.Member("failed_queries_without_dag", result.auditor.failed_queries());
  json.Member("hidden", result.hidden).EndObject();

  json.Key("findings").BeginArray();
  result.spool.ForEach(result.top, [&](const Finding& finding, const FindingGroup& group) {
    WriteFindingMembers(json.BeginObject(), {&finding, group.rank, group.repeats});
    json.Member("group_container_ms", group.container_ms)
        .Member("group_wasted_ms", group.wasted_ms);
    json.Member("group_wasted_mb_seconds", group.wasted_mb_seconds).EndObject();
  });
  json.EndArray().Key("rules").BeginArray();
  for (const Auditor::RuleCoverage& run : result.auditor.runs()) {
    json.BeginObject().Member("rule", run.rule.id);
    json.Member("findings", result.spool.TotalOf(run.rule.id).findings);
    json.Member("judged", run.coverage.judged).Member("unjudged", run.coverage.unjudged());
    json.Key("missing").BeginObject();
    for (const auto& [what, vertices] : run.coverage.missing) json.Member(what, vertices);
    json.EndObject().EndObject();
  }
  json.EndArray().Key("known").BeginArray();
  for (const std::string& fingerprint : result.known) json.Value(fingerprint);
  json.EndArray().EndObject();
}

void PrintAuditCsv(std::ostream& out, const AuditResult& result) {
  PrintCsvHeader(out, FindingColumns());
  result.spool.ForEach(result.top, [&](const Finding& finding, const FindingGroup& group) {
    PrintCsvRow(out, FindingColumns(), FindingRow{&finding, group.rank, group.repeats});
  });
}

void PrintAuditPrometheus(std::ostream& out, const AuditResult& result) {
  using prometheus::Gauge;
  using prometheus::Label;
  using prometheus::Seconds;
  const auto whole = [&](std::string_view name, std::string_view help, int64_t value) {
    const std::string metric = Gauge(out, name, help);
    out << metric << ' ' << value << '\n';
  };
  whole("dags", "DAGs audited.", result.auditor.dags());
  whole("hidden_findings", "Findings that the baseline knew.", result.hidden);

  // Every rule has a series, so that a mended fault reads 0 and does not just go stale.
  const auto by_rule = [&](std::string_view name, std::string_view help, const auto& value_of) {
    const std::string metric = Gauge(out, name, help);
    for (const Auditor::RuleCoverage& run : result.auditor.runs()) {
      out << fmt::format("{}{{rule={},severity={}}} {}\n", metric, Label(run.rule.id),
                         Label(Name(run.rule.severity)), value_of(run));
    }
  };
  by_rule("findings", "Findings, with their repeats.", [&](const Auditor::RuleCoverage& run) {
    return result.spool.TotalOf(run.rule.id).findings;
  });
  by_rule("container_seconds", "Container time of the vertices with a finding.",
          [&](const Auditor::RuleCoverage& run) {
            return Seconds(result.spool.TotalOf(run.rule.id).container_ms);
          });
  by_rule("wasted_seconds", "Wall time that fixing the findings would save.",
          [&](const Auditor::RuleCoverage& run) {
            return Seconds(result.spool.TotalOf(run.rule.id).wasted_ms);
          });
  by_rule("judged_vertices", "Vertices that the rule judged.",
          [](const Auditor::RuleCoverage& run) { return run.coverage.judged; });
  by_rule("unjudged_vertices", "Vertices that the rule could not judge, for lack of data.",
          [](const Auditor::RuleCoverage& run) { return run.coverage.unjudged(); });

  constexpr size_t kShapeWidth = 120;
  const std::string metric = Gauge(out, "top_findings", "Repeats in each top-ranked group.");
  result.spool.ForEachGroup(result.top, [&](const Finding& finding, const FindingGroup& group) {
    out << fmt::format("{}{{rule={},severity={},vertex={},shape={},fingerprint={}}} {}\n", metric,
                       Label(finding.rule), Label(Name(finding.severity)), Label(finding.vertex),
                       Label(Abridged(finding.shape, kShapeWidth)), Label(finding.fingerprint),
                       group.repeats);
  });
}

}  // namespace tezlens

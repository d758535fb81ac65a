#include "rules/audit/auditor.h"

#include <fmt/core.h>

#include "rules/audit/remedy.h"
#include "rules/shape.h"

namespace tezlens {
namespace {

/// Enough to know a query by. Whole ones can have megabytes.
constexpr size_t kShapeBytes = 400;

void Attribute(Finding& finding, const Dag& dag, const std::string& shape) {
  finding.application_id = dag.application_id;
  finding.dag_id = dag.id;
  finding.query_id = dag.query_id;
  finding.user = dag.user;
  finding.queue = dag.queue;
  finding.when = dag.when();
  finding.shape = Clipped(shape, kShapeBytes);
}

void Classify(Finding& finding, const Rule& rule) {
  finding.rule = rule.id;
  finding.severity = rule.severity;
}

void Count(const Judgement& judgement, Coverage& coverage) {
  if (judgement.result == Judgement::kUnknown) {
    ++coverage.missing[judgement.missing];
  } else if (judgement.result != Judgement::kNotApplicable) {
    ++coverage.judged;
  }
}

}  // namespace

Auditor::Auditor(Sink sink, const std::vector<Rule>& rules) : sink_(std::move(sink)) {
  for (const Rule& rule : rules) runs_.push_back({rule});
  for (RuleCoverage& run : runs_) {
    if (run.rule.track != nullptr) run.tracker = run.rule.track(run.rule);
  }
}

void Auditor::Add(const Dag& dag) {
  ++dags_;
  const std::string shape = ShapeOf(dag);
  const uint64_t shape_id = StableHash(shape);
  Fingerprints found;
  for (const Vertex& vertex : dag.vertices) {
    ++vertices_;
    const TaskTimes times(vertex, InputsReadyAt(dag, vertex));
    Subject subject{dag, vertex, times, shape_id};
    std::vector<Finding> findings;
    for (RuleCoverage& run : runs_) {
      if (run.rule.judge == nullptr) continue;
      const Judgement judgement = run.rule.judge(subject, run.rule);
      Count(judgement, run.coverage);
      if (!judgement.finding) continue;
      Classify(findings.emplace_back(std::move(*judgement.finding)), run.rule);
    }
    const std::string lead = Reconcile(findings, vertex);
    subject.count_advised_by = lead;
    for (RuleCoverage& run : runs_) {
      if (run.tracker) run.tracker->Observe(subject, run.coverage);
    }
    for (Finding& finding : findings) {
      Attribute(finding, dag, shape);
      finding.vertex = vertex.name;
      finding.container_ms = times.container_ms;
      Emit(finding, shape.empty() ? StableHash(dag.id) : shape_id);
      found.emplace(finding.rule, finding.fingerprint);
    }
  }
  JudgeDag(dag, shape, found);
}

void Auditor::Add(const Query& query) {
  failed_queries_ += query.outcome.unsuccessful() ? 1 : 0;
  const Dag dag{.query_id = query.id,
                .sql = query.sql,
                .user = query.user,
                .clock_time = query.clock_time,
                .outcome = query.outcome,
                .stands_for_query = true};
  JudgeDag(dag, query.outcome.unsuccessful() ? ShapeOf(dag) : "", {});
}

void Auditor::JudgeDag(const Dag& dag, const std::string& shape, const Fingerprints& found) {
  for (RuleCoverage& run : runs_) {
    if (run.rule.judge_dag == nullptr) continue;
    const Judgement judgement = run.rule.judge_dag(dag, run.rule);
    Count(judgement, run.coverage);
    if (!judgement.finding) continue;
    Finding& finding = *judgement.finding;
    Classify(finding, run.rule);
    Attribute(finding, dag, shape);
    if (const auto cause = found.find(run.rule.explained_by); cause != found.end()) {
      finding.kind = kExplained;
      finding.fingerprint = cause->second;
      sink_(finding);
    } else {
      Emit(finding,
           StableHash(finding.cause, StableHash(shape.empty() ? finding.run_id() : shape)));
    }
  }
}

void Auditor::Finish(const DagLookup& lookup) {
  const DagLookup find = lookup ? lookup : [](const auto&, const auto&) {};
  for (RuleCoverage& run : runs_) {
    if (!run.tracker) continue;
    run.tracker->Finish(find, run.coverage, [&](Finding finding, uint64_t identity) {
      find(std::string(finding.dag_id),
           [&](const Dag& dag) { Attribute(finding, dag, ShapeOf(dag)); });
      Classify(finding, run.rule);
      Emit(finding, identity);
    });
  }
}

void Auditor::Emit(Finding& finding, uint64_t identity) {
  const std::string key = fmt::format("{}\n{}\n{}", finding.rule, finding.kind, finding.vertex);
  finding.fingerprint = fmt::format("{:016x}", StableHash(key, identity));
  Defer(finding);
  sink_(finding);
}

}  // namespace tezlens

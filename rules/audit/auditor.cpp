#include "rules/audit/auditor.h"

#include <fmt/core.h>

#include "rules/audit/remedy.h"
#include "rules/audit/shape.h"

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

}  // namespace

Auditor::Auditor(Sink sink, const std::vector<Rule>& rules) : sink_(std::move(sink)) {
  for (const Rule& rule : rules) runs_.push_back({rule});
  for (Run& run : runs_) {
    if (run.rule.track != nullptr) run.tracker = run.rule.track(run.rule);
  }
}

void Auditor::Add(const Dag& dag) {
  ++dags_;
  const std::string shape = ShapeOf(dag);
  const uint64_t shape_id = StableHash(shape);
  for (const Vertex& vertex : dag.vertices) {
    ++vertices_;
    const TaskTimes times(vertex, InputsReadyAt(dag, vertex));
    const Subject subject{dag, vertex, times, shape_id};
    for (Run& run : runs_) {
      if (run.tracker) {
        run.tracker->Observe(subject, run.coverage);
        continue;
      }
      const Judgement judgement = run.rule.judge(subject, run.rule);
      if (judgement.result == Judgement::kUnknown) {
        ++run.coverage.missing[judgement.missing];
      } else if (judgement.result != Judgement::kNotApplicable) {
        ++run.coverage.judged;
      }
      if (!judgement.finding) continue;
      Finding& finding = *judgement.finding;
      Attribute(finding, dag, shape);
      finding.vertex = vertex.name;
      finding.container_ms = times.container_ms;
      Emit(finding, run.rule, shape.empty() ? StableHash(dag.id) : shape_id);
    }
  }
}

void Auditor::Finish(const DagLookup& lookup) {
  const DagLookup find = lookup ? lookup : [](const auto&, const auto&) {};
  for (Run& run : runs_) {
    if (!run.tracker) continue;
    run.tracker->Finish(find, run.coverage, [&](Finding finding, uint64_t identity) {
      find(std::string(finding.dag_id),
           [&](const Dag& dag) { Attribute(finding, dag, ShapeOf(dag)); });
      Emit(finding, run.rule, identity);
    });
  }
}

void Auditor::Emit(Finding& finding, const Rule& rule, uint64_t identity) {
  finding.rule = rule.id;
  finding.severity = rule.severity;
  const std::string key = fmt::format("{}\n{}\n{}", rule.id, finding.kind, finding.vertex);
  finding.fingerprint = fmt::format("{:016x}", StableHash(key, identity));
  Defer(finding);
  sink_(finding);
}

}  // namespace tezlens

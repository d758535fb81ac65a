#include "rules/audit/auditor.h"

#include <fmt/core.h>

#include <algorithm>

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
    coverage.fired += judgement.finding ? 1 : 0;
  }
}

}  // namespace

Auditor::Auditor(Sink sink, const std::vector<Rule>& rules) : sink_(std::move(sink)) {
  for (const Rule& rule : rules) runs_.push_back({rule});
  for (RuleCoverage& run : runs_) {
    if (run.rule.track != nullptr) run.tracker = run.rule.track(run.rule);
  }
}

void Auditor::Recall(const Dag& dag) {
  for (RuleCoverage& run : runs_) {
    if (run.tracker) run.tracker->Recall(dag);
  }
}

void Auditor::Add(const Dag& dag) {
  ++dags_;
  vertices_ += std::ssize(dag.vertices);
  const std::string shape = ShapeOf(dag);
  const uint64_t shape_id = StableHash(shape);
  const DagTimes times(dag);
  std::vector<Candidate> candidates = Judge(times, shape_id);
  auto next = candidates.begin();
  Fingerprints found;
  for (const VertexTimes& timing : times.vertices) {
    const Vertex& vertex = *timing.vertex;
    std::vector<Finding> findings;
    for (; next != candidates.end() && next->timing == &timing; ++next)
      findings.push_back(std::move(next->finding));
    const std::string lead = Reconcile(findings, vertex);
    const Subject subject{dag, vertex, timing.times, times, timing, shape_id, lead};
    for (RuleCoverage& run : runs_) {
      if (run.tracker) run.tracker->Observe(subject, run.coverage);
    }
    for (Finding& finding : findings) {
      Attribute(finding, dag, shape);
      finding.vertex = vertex.name;
      finding.container_ms = timing.times.container_ms;
      Emit(finding, shape.empty() ? StableHash(dag.id) : shape_id);
      found.emplace(finding.rule, finding.fingerprint);
    }
  }
  for (; next != candidates.end(); ++next) EmitForDag(*next, dag, shape, found);
}

void Auditor::Add(const Query& query) {
  failed_queries_ += query.outcome.unsuccessful() ? 1 : 0;
  const Dag dag{.query_id = query.id,
                .sql = query.sql,
                .user = query.user,
                .clock_time = query.clock_time,
                .outcome = query.outcome,
                .stands_for_query = true,
                .query_phases = query.phases};
  for (Candidate& candidate : Judge(DagTimes(dag), 0)) EmitForDag(candidate, dag, ShapeOf(dag), {});
}

std::vector<Auditor::Candidate> Auditor::Judge(const DagTimes& times, uint64_t shape_id) {
  std::vector<Candidate> candidates;
  const auto take = [&](const Judgement& judgement, RuleCoverage& run, const VertexTimes* timing) {
    Count(judgement, run.coverage);
    if (!judgement.finding) return;
    Classify(*judgement.finding, run.rule);
    candidates.push_back({&run.rule, timing, std::move(*judgement.finding)});
  };
  for (const VertexTimes& timing : times.vertices) {
    const Subject subject{times.dag, *timing.vertex, timing.times, times, timing, shape_id};
    for (RuleCoverage& run : runs_) {
      if (run.rule.judge != nullptr) take(run.rule.judge(subject, run.rule), run, &timing);
    }
  }
  for (RuleCoverage& run : runs_) {
    if (run.rule.judge_dag != nullptr) take(run.rule.judge_dag(times.dag, run.rule), run, nullptr);
    if (run.rule.judge_run != nullptr) take(run.rule.judge_run(times, run.rule), run, nullptr);
  }

  const auto is_symptom = [&](const Candidate& each) {
    return std::ranges::any_of(candidates, [&](const Candidate& root) {
      return (root.timing == each.timing || root.timing == nullptr) &&
             std::ranges::count(each.rule->symptom_of, root.rule->id) > 0 &&
             root.finding.wasted_ms >= each.finding.wasted_ms.value_or(0) / 2;
    });
  };
  std::vector<Candidate> roots;
  for (const Candidate& each : candidates) {
    if (!is_symptom(each)) roots.push_back(each);
  }
  return roots;
}

void Auditor::EmitForDag(Candidate& candidate, const Dag& dag, const std::string& shape,
                         const Fingerprints& found) {
  Finding& finding = candidate.finding;
  Attribute(finding, dag, shape);
  if (const auto cause = found.find(candidate.rule->explained_by); cause != found.end()) {
    finding.kind = kExplained;
    finding.fingerprint = cause->second;
    sink_(finding);
  } else if (finding.spans_queries) {
    Emit(finding, StableHash(finding.cause));
  } else {
    Emit(finding, StableHash(finding.cause, StableHash(shape.empty() ? finding.run_id() : shape)));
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
  if (finding.told_twice) finding.kind = kExplained;
  Defer(finding);
  sink_(finding);
}

}  // namespace tezlens

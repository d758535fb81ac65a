#include "src/render/workload_metrics.h"

#include <fmt/core.h>

#include <ostream>

#include "rules/failures/failure.h"
#include "src/format/prometheus.h"

namespace tezlens {
namespace {

using prometheus::Gauge;
using prometheus::Label;

std::string QueryLabels(std::string_view state, std::string_view cause) {
  return fmt::format("state={},cause={}", Label(state.empty() ? "unknown" : state), Label(cause));
}

std::string CauseOf(const std::optional<Failure>& failure) {
  return failure ? std::string(failure->error.cause->id) : "unknown";
}

double InSeconds(int64_t milliseconds) { return static_cast<double>(milliseconds) / 1000; }

}  // namespace

WorkloadMetrics::WorkloadMetrics() {
  // An alert on these then reads 0 on a good day, and does not just go stale.
  queries_[QueryLabels("SUCCEEDED", "")];
  queries_[QueryLabels("FAILED", "unknown")];
  queries_[QueryLabels("KILLED", "killed")];
}

void WorkloadMetrics::Add(const Dag& dag) {
  if (dag.stands_for_query) {
    CountQuery(dag.outcome.state, dag.outcome.unsuccessful() ? CauseOf(FailureOf(dag)) : "",
               dag.query_phases);
  }
  const std::string owner = fmt::format("user={},queue={}", Label(dag.user), Label(dag.queue));
  dags_without_memory_[owner] += dag.memory_mb_seconds ? 0 : 1;
  if (dag.memory_mb_seconds)
    byte_seconds_[owner] += static_cast<double>(*dag.memory_mb_seconds) * (1 << 20);
  if (dag.duration_ms) {
    const double seconds = InSeconds(*dag.duration_ms);
    dag_seconds_[owner] += seconds;
    total_seconds_ += seconds;
    ++timed_dags_;
    for (size_t i = 0; i < kBucketSeconds.size(); ++i)
      dags_within_[i] += seconds <= kBucketSeconds[i] ? 1 : 0;
  }
  if (dag.when() > newest_) {
    newest_ = dag.when();
    newest_has_zone_ = dag.started_at.has_value();
  }
}

void WorkloadMetrics::Add(const Query& query) {
  CountQuery(query.outcome.state, query.outcome.unsuccessful() ? CauseOf(FailureOf(query)) : "",
             query.phases);
}

void WorkloadMetrics::CountQuery(std::string_view state, std::string_view cause,
                                 const std::vector<QueryPhase>& phases) {
  ++queries_[QueryLabels(state, cause)];
  for (const QueryPhase& phase : phases)
    phase_seconds_["phase=" + Label(phase.name)] += InSeconds(phase.duration_ms);
}

void WorkloadMetrics::Print(std::ostream& out) const {
  const auto print = [&](std::string_view name, std::string_view help, const Series& series,
                         int decimals) {
    const std::string metric = Gauge(out, name, help);
    for (const auto& [labels, value] : series)
      out << fmt::format("{}{{{}}} {:.{}f}\n", metric, labels, value, decimals);
  };
  print("queries", "Queries, by how they ended and why.", queries_, 0);
  print("query_phase_seconds", "Time that queries spent outside their DAGs.", phase_seconds_, 3);
  print("dag_seconds", "Time that DAGs ran.", dag_seconds_, 3);

  const std::string histogram =
      prometheus::Histogram(out, "dag_duration_seconds", "How long each DAG ran.");
  for (size_t i = 0; i < kBucketSeconds.size(); ++i)
    out << fmt::format("{}_bucket{{le=\"{}\"}} {}\n", histogram, kBucketSeconds[i],
                       dags_within_[i]);
  out << fmt::format("{0}_bucket{{le=\"+Inf\"}} {1}\n{0}_sum {2:.3f}\n{0}_count {1}\n", histogram,
                     timed_dags_, total_seconds_);

  print("container_memory_byte_seconds", "Memory of the DAGs' containers, times how long held.",
        byte_seconds_, 0);
  print("dags_without_memory", "DAGs whose logs lack their containers' memory.",
        dags_without_memory_, 0);

  const std::string newest =
      Gauge(out, "newest_dag_timestamp_seconds", "When the newest DAG started.");
  if (newest_) {
    out << fmt::format("{}{} {}\n", newest, newest_has_zone_ ? "" : R"({zone="unknown"})",
                       prometheus::Seconds(*newest_));
  }
}

}  // namespace tezlens

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rules/audit/waste.h"
#include "rules/shape.h"
#include "rules/units.h"

namespace tezlens::failing_host_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A task counts against a host if it failed there, or was lost with the node, and then succeeded on
another. A task that fails everywhere blames no host, and neither does preemption.

In one DAG, `min_tasks` count against a host, at `ratio` times the rate of all other hosts. Across the
audit (kind `fleet`), the same holds for `fleet_tasks` in `fleet_dags` DAGs.

Repeats are the findings about one host, whatever the query.

### Why it matters

Each failure costs a second run of the task, and a query fails once one task has failed four times.

### What to change

Read the log of the cited attempt, and the host's NodeManager log: a full or broken disk and a missing
library are common. Take the host out of YARN until it is mended.
)";

constexpr const char* kAdvice =
    "Read that host's NodeManager log, and check its disks and installed libraries. Take it out of "
    "YARN until it is mended.";

struct Failures {
  int64_t tasks = 0;  ///< That ended an attempt on the host.
  int64_t blamed = 0;
  int64_t dags = 0;  ///< In which some were blamed.
  std::string dag_id;
  Position at;  ///< The latest that was blamed.
};
using FailuresByHost = std::map<std::string, Failures, std::less<>>;

bool FaultOfHost(const Attempt& attempt) {
  const std::string_view cause = attempt.termination_cause;
  return cause.starts_with("NODE_") ||
         (attempt.state == "FAILED" && !cause.ends_with("PREEMPTION"));
}

void AddFailures(const Dag& dag, FailuresByHost& hosts) {
  for (const Vertex& vertex : dag.vertices) {
    for (const Task& task : vertex.task_list) {
      const Attempt* last = task.FinalAttempt();
      if (last == nullptr || last->state != "SUCCEEDED" || last->host.empty()) continue;
      ++hosts[std::string(last->host)].tasks;
      std::set<std::string_view> seen;
      for (const Attempt& attempt : task.attempts) {
        if (attempt.host.empty() || attempt.host == last->host || !FaultOfHost(attempt) ||
            !seen.insert(attempt.host).second)
          continue;
        Failures& host = hosts[std::string(attempt.host)];
        ++host.tasks;
        ++host.blamed;
        host.dags += std::exchange(host.dag_id, dag.id) == dag.id ? 0 : 1;
        host.at = attempt.at;
      }
    }
  }
}

/// A finding for each host with `min_tasks` against it, at `ratio` times the others' rate.
std::vector<Finding> FailingHosts(const FailuresByHost& hosts, double min_tasks, double min_dags,
                                  double ratio) {
  Failures all;
  for (const auto& [name, host] : hosts) {
    all.tasks += host.tasks;
    all.blamed += host.blamed;
  }
  std::vector<Finding> findings;
  for (const auto& [name, host] : hosts) {
    const int64_t other_tasks = all.tasks - host.tasks;
    const int64_t other_blamed = all.blamed - host.blamed;
    if (host.blamed == 0 || host.blamed < min_tasks || host.dags < min_dags ||
        1.0 * host.blamed * other_tasks < ratio * other_blamed * host.tasks)
      continue;
    // A host that ran most of the tasks may have all the failures by chance.
    if (1.0 * host.blamed * other_tasks < min_tasks * host.tasks) continue;
    findings.push_back(
        {.cause = name,
         .dag_id = host.dag_id,
         .message = fmt::format(
             "Tasks fail on host {}: {} of its {}{} failed there and succeeded elsewhere. On the "
             "other hosts, {} of {} did.",
             name, Commas(host.blamed), Counted(host.tasks, "task"),
             host.dags > 1 ? ", in " + Counted(host.dags, "DAG") + "," : "", Commas(other_blamed),
             Commas(other_tasks)),
         .evidence = {Recomputed("tasks that failed there", host.blamed, Evidence::kCount, host.at),
                      Recomputed("tasks run there", host.tasks)},
         .advice = kAdvice,
         .spans_queries = true});
  }
  return findings;
}

Judgement JudgeRun(const DagTimes& run, const Rule& rule) {
  if (run.dag.id.empty()) return Judgement::NotApplicable();
  FailuresByHost hosts;
  AddFailures(run.dag, hosts);
  if (hosts.empty())
    return run.peak > 0 && run.dag.unsuccessful() ? Judgement::NotApplicable()
                                                  : Judgement::Unknown("hosts of attempts");
  std::vector<Finding> findings = FailingHosts(hosts, rule["min_tasks"], 1, rule["ratio"]);
  if (findings.empty()) return Judgement::Quiet();
  Finding& finding = *std::ranges::max_element(
      findings, {}, [&](const Finding& each) { return hosts.at(each.cause).blamed; });
  if (run.has_path) {
    double retry_ms = 0;
    for (const VertexTimes& timing : run.vertices) retry_ms += timing.path.retry_ms;
    int64_t blamed = 0;
    for (const auto& [name, host] : hosts) blamed += host.blamed;
    finding.wasted_ms = java::Cast<int64_t>(retry_ms * hosts.at(finding.cause).blamed / blamed);
  }
  return Judgement::Fired(std::move(finding));
}

class Hosts : public Tracker {
 public:
  explicit Hosts(const Rule& rule)
      : ratio_(rule["ratio"]), tasks_(rule["fleet_tasks"]), dags_(rule["fleet_dags"]) {}

  void Observe(const Subject& subject, Coverage&) override {
    if (&subject.vertex == &subject.dag.vertices.front()) AddFailures(subject.dag, hosts_);
  }

  void Finish(const DagLookup&, Coverage&, const Report& report) override {
    for (Finding& finding : FailingHosts(hosts_, tasks_, dags_, ratio_)) {
      finding.kind = "fleet";
      const uint64_t identity = StableHash(finding.cause);
      report(std::move(finding), identity);
    }
  }

 private:
  double ratio_;
  double tasks_;
  double dags_;
  FailuresByHost hosts_;
};

std::unique_ptr<Tracker> Track(const Rule& rule) { return std::make_unique<Hosts>(rule); }

const RegisterRule kRule{{
    .id = "failing-host",
    .severity = Severity::kWarning,
    .summary = "A host on which tasks fail that succeed elsewhere",
    .doc = kDoc,
    .thresholds = {{"min_tasks", 3, "The fewest tasks that fire in one DAG"},
                   {"ratio", 5, "The least ratio of its failure rate to the other hosts'"},
                   {"fleet_tasks", 5, "The fewest tasks that fire across DAGs"},
                   {"fleet_dags", 3, "The fewest DAGs that these are in"}},
    .track = Track,
    .judge_run = JudgeRun,
}};

}  // namespace
}  // namespace tezlens::failing_host_rule

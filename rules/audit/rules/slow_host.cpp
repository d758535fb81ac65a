#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/shape.h"
#include "rules/units.h"

namespace tezlens::slow_host_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Each task is compared with the usual task of its vertex on the other hosts, scaled up if it had more
bytes or rows. A JVM's first task is compared with other first tasks.

In one DAG, two thirds of a host's tasks in a vertex take twice that long, and at the usual speed the DAG
would save `seconds` and `dag_share`. If only one task shows it, the finding says so.

Across the audit (kind `fleet`), a host ran `fleet_tasks` such comparable tasks in `fleet_dags` DAGs,
most of which saw it slow, and together they took `fleet_ratio` times as long as elsewhere.

Repeats are the findings about one host, whatever the query.

### Why it matters

One bad disk, network link or busy neighbour slows every query that has a task there.

### What to change

Check the host's disks, network and load, and take it out of YARN until it is mended. Speculation gets
round it meanwhile, but only in a session that starts with `tez.am.speculation.enabled=true`.
)";

constexpr const char* kAdvice =
    "Check that host's disks, network and load, and take it out of YARN until it is mended. A new "
    "session that starts with tez.am.speculation.enabled=true runs slow tasks again elsewhere; a "
    "SET in an open session is ignored.";

struct Delay {
  double wall_ms = 0;
  double mb_seconds = 0;
  int64_t tasks = 0;
  double longest_ms = -1;
  const VertexTimes* timing = nullptr;  ///< The vertex that lost most, and its slowest task there.
  const TimedTask* worst = nullptr;
};

std::map<std::string_view, Delay> DelaysByHost(const DagTimes& run) {
  std::map<std::string_view, Delay> delays;
  for (const VertexTimes& timing : run.vertices) {
    std::map<std::string_view, std::vector<const TimedTask*>> slow;
    for (const PeerComparison& each : timing.comparisons) {
      if (each.lags() && run.WhySlow(timing, *each.timed) == Slowness::kHost)
        slow[each.timed->host()].push_back(each.timed);
    }
    for (const auto& [host, tasks] : slow) {
      const Waste waste = WasteOfSlowTasks(timing, tasks, false);
      Delay& delay = delays[host];
      delay.wall_ms += waste.wall_ms;
      delay.mb_seconds += waste.task_ms / kSecond * timing.container_mb.value_or(0);
      delay.tasks += std::ssize(tasks);
      if (waste.wall_ms <= delay.longest_ms) continue;
      delay.longest_ms = waste.wall_ms;
      delay.timing = &timing;
      delay.worst = waste.worst;
    }
  }
  return delays;
}

Judgement JudgeRun(const DagTimes& run, const Rule& rule) {
  if (run.dag.id.empty() || IsPrewarm(run.dag)) return Judgement::NotApplicable();
  if (run.ms && !Matters(run, rule, *run.ms)) return Judgement::Quiet();
  const bool comparable = std::ranges::any_of(run.vertices, [](const VertexTimes& timing) {
    return std::ranges::any_of(timing.comparisons, [](const PeerComparison& each) {
      return each.work && !each.timed->host().empty();
    });
  });
  if (!comparable) return Judgement::Unknown("hosts and counters of tasks");
  if (run.hosts.empty()) return Judgement::NotApplicable();
  const std::map<std::string_view, Delay> delays = DelaysByHost(run);
  const auto worst =
      std::ranges::max_element(delays, {}, [](const auto& each) { return each.second.wall_ms; });
  if (worst == delays.end() || !Matters(run, rule, worst->second.wall_ms))
    return Judgement::Quiet();

  const auto& [host, delay] = *worst;
  const PeerComparison& sample = delay.timing->ComparisonOf(*delay.worst);
  Finding finding{
      .cause = std::string(host),
      .message = fmt::format(
          "Host {} {} slow: task {} of {} took {} there{}, and one with like input took {} "
          "elsewhere. {}",
          host, delay.tasks > 1 ? "is" : "may be", delay.worst->task->index,
          delay.timing->vertex->name, HumanDuration(delay.worst->ms),
          delay.worst->task->duration_ms() > delay.worst->ms ? " once its input was ready" : "",
          HumanDuration(sample.peer->ms),
          delay.tasks > 1 ? fmt::format("{} were slow there.", Counted(delay.tasks, "task"))
                          : "No other task shows the host's speed."),
      .advice = kAdvice,
      .spans_queries = true};
  AddTaskTime(finding, "task on that host", *delay.worst);
  AddTaskTime(finding, "like task elsewhere", *sample.peer);
  finding.evidence.push_back(Recomputed("slow tasks on that host", delay.tasks));
  Charge(finding, *delay.timing, {delay.wall_ms});
  if (delay.mb_seconds > 0) finding.wasted_mb_seconds = java::Cast<int64_t>(delay.mb_seconds);
  return Judgement::Fired(std::move(finding));
}

class Hosts : public Tracker {
 public:
  explicit Hosts(const Rule& rule)
      : ratio_(rule["fleet_ratio"]), tasks_(rule["fleet_tasks"]), dags_(rule["fleet_dags"]) {}

  void Observe(const Subject& subject, Coverage&) override {
    if (&subject.vertex != &subject.dag.vertices.front()) return;
    for (const auto& [name, tally] : subject.run.hosts) {
      Host& host = hosts_[std::string(name)];
      host.tally.compared += tally.compared;
      host.tally.ms += tally.ms;
      host.tally.expected_ms += tally.expected_ms;
      ++host.dags;
      if (tally.ms < ratio_ * tally.expected_ms) continue;
      ++host.slow_dags;
      if (tally.ms - tally.expected_ms < host.most_lost_ms) continue;
      host.most_lost_ms = tally.ms - tally.expected_ms;
      host.dag_id = subject.dag.id;
      host.container_mb = subject.timing.container_mb.value_or(0);
    }
  }

  void Finish(const DagLookup&, Coverage&, const Report& report) override {
    for (const auto& [name, host] : hosts_) {
      const HostTally& tally = host.tally;
      if (tally.compared < tasks_ || host.slow_dags < dags_ || 2 * host.slow_dags <= host.dags ||
          tally.ms < ratio_ * tally.expected_ms)
        continue;
      const double lost_ms = tally.ms - tally.expected_ms;
      Finding finding{
          .kind = "fleet",
          .dag_id = host.dag_id,
          .message = fmt::format(
              "Host {} was slow in {} of {}: its {} took {} as long as like ones elsewhere.", name,
              Commas(host.slow_dags), Counted(host.dags, "DAG"), Counted(tally.compared, "task"),
              Times(java::Cast<int64_t>(tally.ms), java::Cast<int64_t>(tally.expected_ms))),
          .evidence = {Recomputed("tasks compared", tally.compared),
                       TimeEvidence("their time", tally.ms),
                       TimeEvidence("their time elsewhere", tally.expected_ms)},
          .advice = kAdvice,
          .container_ms = java::Cast<int64_t>(tally.ms)};
      if (host.container_mb > 0)
        finding.wasted_mb_seconds = java::Cast<int64_t>(lost_ms / kSecond * host.container_mb);
      report(std::move(finding), StableHash(name));
    }
  }

 private:
  struct Host {
    HostTally tally;
    int64_t dags = 0;
    int64_t slow_dags = 0;
    double most_lost_ms = 0;  ///< In one DAG, which the next two are of.
    std::string dag_id;
    int64_t container_mb = 0;
  };

  double ratio_;
  double tasks_;
  double dags_;
  std::map<std::string, Host> hosts_;
};

std::unique_ptr<Tracker> Track(const Rule& rule) { return std::make_unique<Hosts>(rule); }

const RegisterRule kRule{{
    .id = "slow-host",
    .severity = Severity::kWarning,
    .summary = "A host that is slower than the others on like work",
    .doc = kDoc,
    .thresholds = {kLeastSeconds,
                   kLeastShare,
                   {"fleet_ratio", 1.5, "The least ratio of times that fires across DAGs"},
                   {"fleet_tasks", 10, "The fewest tasks that fire across DAGs"},
                   {"fleet_dags", 3, "The fewest DAGs in which the host must be slow"}},
    .track = Track,
    .judge_run = JudgeRun,
}};

}  // namespace
}  // namespace tezlens::slow_host_rule

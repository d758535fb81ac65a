#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::queue_wait_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

The query lost `seconds` and `dag_share` to a queue without room, in one of three ways:

- A vertex's tasks on the critical path waited for containers that this DAG's own tasks did not hold. A
  wait of under 3 s is YARN's heartbeat, and does not count. Nor does one in which the session had an
  idle container, which is for `idle-containers`. Where attempts are not logged, a wait includes the launch,
  and must take 30 s.
- The tasks took turns in at most half of the slots that the session had counted on.
- YARN took `am_seconds` to launch the AM of the session, for its first DAG (kind `am`).

### Why it matters

The query was slow because the queue was full, and no tuning of its task counts would help.

### What to change

Run it at a quieter time or in another queue (`tez.queue.name`), or raise the queue's capacity or user
limit. A smaller `hive.tez.container.size` fits into smaller gaps. AMs have a limit of their own,
`maximum-am-resource-percent`, which idle sessions use up.
)";

std::string AdviceFor(const Dag& dag, std::string_view limit) {
  return fmt::format(
      "Run the query at a quieter time or in another queue, or raise the capacity or {} of {}.",
      limit, dag.queue.empty() ? "its queue" : "queue " + dag.queue);
}

/// The time that the vertex would save with all its slots, if the DAG never got half of them.
double ShortOfSlotsMs(const Subject& subject, const std::optional<Evidence>& slots) {
  const DagTimes& run = subject.run;
  // Tasks alone do not show containers that were granted and slow to launch.
  if (!slots || !run.was_full || subject.vertex.llap || subject.dag.containers.empty()) return 0;
  const double could = std::min(slots->value, subject.times.timed);
  if (2.0 * run.peak > could) return 0;
  const double run_ms = subject.timing.path.run_ms;
  return run_ms - std::max<double>(run_ms * run.peak / could, subject.times.slowest_ms);
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  const DagTimes& run = subject.run;
  if (vertex.tasks.value_or(1) == 0 || IsPrewarm(subject.dag)) return Judgement::NotApplicable();
  if (run.ms && !Matters(run, rule, *run.ms)) return Judgement::Quiet();
  const double waited = subject.timing.path.queue_ms;
  if (waited <= 0 && (!run.has_path || (vertex.task_list.empty() && !subject.dag.unsuccessful())))
    return Judgement::Unknown("container wait times");
  const std::optional<Evidence> slots = SlotsOf(subject);
  const double short_ms = std::max(ShortOfSlotsMs(subject, slots), 0.0);
  if (!Matters(run, rule, waited + short_ms)) return Judgement::Quiet();

  const Position at = vertex.task_list.empty() ? Position() : vertex.task_list.front().at;
  Finding finding{.advice = AdviceFor(subject.dag, "user limit")};
  if (waited >= short_ms) {
    finding.message = fmt::format(
        "YARN had no room: the vertex waited {} for containers, and not behind this query's own "
        "tasks.",
        Lasting(waited));
    finding.evidence = {TimeEvidence("wait for containers", waited, at)};
  } else {
    finding.message = fmt::format(
        "YARN had little room: {} took turns in {}, though the session had counted on {}.",
        Counted(subject.times.timed, "task"), Counted(run.peak, "container"), Commas(slots->value));
    finding.evidence = {Recomputed("most containers at once", run.peak, Evidence::kCount, at),
                        *slots};
  }
  Charge(finding, subject.timing, {waited + short_ms});
  return Judgement::Fired(std::move(finding));
}

Judgement JudgeAm(const DagTimes& run, const Rule& rule) {
  // An AM that got its first DAG later than this belongs to a pool, or to an idle connection.
  constexpr double kFirstDagWithinMs = 30'000;
  const Dag& dag = run.dag;
  if (!dag.id.ends_with("_1") || dag.application_submitted_at <= 0 || !dag.am_launched_at ||
      !dag.submitted_at || 1.0 * *dag.submitted_at - *dag.am_launched_at > kFirstDagWithinMs)
    return Judgement::NotApplicable();
  const double waited = 1.0 * *dag.am_launched_at - *dag.application_submitted_at;
  if (waited < rule["am_seconds"] * kSecond || !Matters(run, rule, waited))
    return Judgement::NotApplicable();
  // Hive's log may show that the session was there before the query.
  const auto session = std::ranges::find(dag.query_phases, "session", &QueryPhase::name);
  if (session != dag.query_phases.end() && session->duration_ms < waited / 2)
    return Judgement::NotApplicable();
  Finding finding{
      .kind = "am",
      .message = fmt::format("YARN took {} to launch the session's AM, as it does when the queue "
                             "is full or has all the AMs that it may.",
                             Lasting(waited)),
      .evidence = {TimeEvidence("wait for the AM", waited, dag.am_launched_at.at)},
      .advice = AdviceFor(dag, "maximum-am-resource-percent") + " Close idle sessions."};
  finding.wasted_ms = java::Cast<int64_t>(waited);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "queue-wait",
    .severity = Severity::kWarning,
    .summary = "A query that waited for room in its queue",
    .doc = kDoc,
    .thresholds = {kLeastSeconds,
                   kLeastShare,
                   {"am_seconds", 10, "The shortest wait for an AM that fires"}},
    .judge = Judge,
    .judge_run = JudgeAm,
}};

}  // namespace
}  // namespace tezlens::queue_wait_rule

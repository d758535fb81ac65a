#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::hung_task_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

One of three kinds, each if it cost `seconds` and `dag_share`:

- `timed-out`: Tez ended an attempt that sent no heartbeat or made no progress.
- `idle`: a slow task had no more data than its peers and used little more CPU, on a host that is not slow.
- `unfinished`: when the DAG was killed or its log ends, most tasks of the vertex were done, and one had run
  `ratio` times as long as the usual one. It may also have had a hot key.

### Why it matters

The whole query waits, and holds its containers, for a task that does nothing.

### What to change

Read the end of the task's log, or take a thread dump while it hangs. It usually waits for a disk, the
object store, or a service that a UDF calls.
)";

constexpr const char* kAdvice =
    "Read the end of that task's log, or take a thread dump of its container while it hangs. It "
    "may wait for a disk, the object store, or a service that a UDF calls.";

std::string Where(std::string_view host) { return host.empty() ? "" : fmt::format(" on {}", host); }

std::optional<Finding> TimedOut(const Subject& subject) {
  const Attempt* longest = nullptr;
  Waste waste;
  for (const Task& task : subject.vertex.task_list) {
    for (const Attempt& attempt : task.attempts) {
      if (attempt.termination_cause != "TASK_HEARTBEAT_ERROR" &&
          attempt.termination_cause != "NO_PROGRESS")
        continue;
      waste.task_ms += static_cast<double>(attempt.duration_ms().value_or(0));
      if (longest == nullptr || attempt.duration_ms() > longest->duration_ms()) longest = &attempt;
    }
  }
  if (longest == nullptr) return std::nullopt;
  const int64_t ms = longest->duration_ms().value_or(0);
  waste.wall_ms = subject.run.has_path ? std::min(waste.task_ms, subject.timing.path.retry_ms) : ms;
  Finding finding{
      .kind = "timed-out",
      .message = fmt::format("Task {} hung{}: Tez gave up on its attempt after {}, for {}.",
                             longest->id.task, Where(longest->host), HumanDuration(ms),
                             longest->termination_cause == "NO_PROGRESS" ? "making no progress"
                                                                         : "sending no heartbeat"),
      .evidence = {TimeEvidence("attempt that timed out", ms, longest->at)},
      .advice = kAdvice};
  Charge(finding, subject.timing, waste);
  return finding;
}

std::optional<Finding> Idle(const Subject& subject) {
  std::vector<const TimedTask*> slow = subject.times.SlowTasks();
  std::erase_if(slow, [&](const TimedTask* timed) {
    return subject.run.WhySlow(subject.timing, *timed) != Slowness::kIdle;
  });
  if (slow.empty() || !subject.times.known) return std::nullopt;
  const TimedTask& timed = *slow.front();
  const TimedTask& peer = *subject.timing.ComparisonOf(timed).peer;
  Finding finding{
      .kind = "idle",
      .message = fmt::format(
          "Task {} waited for something{}: it took {} and used {} of CPU, and one with like input "
          "took {}.",
          timed.task->index, Where(timed.host()), TaskTimeText(subject.times, timed.ms),
          HumanDuration(timed.Counter("CPU_MILLISECONDS").value_or(0)), HumanDuration(peer.ms)),
      .advice = kAdvice};
  AddTaskTime(finding, "slowest task", timed);
  finding.evidence.push_back(
      CounterOf("its CPU time", timed, "CPU_MILLISECONDS", Evidence::kMilliseconds));
  AddTaskTime(finding, "like task", peer);
  Charge(finding, subject.timing, WasteOfSlowTasks(subject.timing, slow, false));
  return finding;
}

std::optional<Finding> Unfinished(const Subject& subject, const Rule& rule) {
  const TaskTimes& times = subject.times;
  if (!times.known || subject.dag.state == "SUCCEEDED" || subject.dag.state == "FAILED")
    return std::nullopt;
  const int64_t ready_at = InputsReadyAt(subject.dag, subject.vertex).value_or(0);
  const Attempt* longest = nullptr;
  int64_t ms = 0;
  for (const Task& task : subject.vertex.task_list) {
    const Attempt* attempt = task.FinalAttempt();
    if (attempt == nullptr || attempt->started_at < 0 || task.state == "SUCCEEDED" ||
        attempt->state == "SUCCEEDED" || attempt->state == "FAILED")
      continue;
    const int64_t from = std::max(*attempt->started_at, ready_at);
    const int64_t to = std::max(attempt->finished_at.value_or(*subject.run.last_event_at), from);
    if (to - from <= ms) continue;
    ms = to - from;
    longest = attempt;
  }
  if (longest == nullptr || ms < rule["ratio"] * times.usual_ms) return std::nullopt;
  Finding finding{
      .kind = "unfinished",
      .message = fmt::format(
          "Task {} never ended{}: it had run for {}, and the usual task took {}. It hung, or it "
          "had far more data.",
          longest->id.task, Where(longest->host), HumanDuration(ms), HumanDuration(times.usual_ms)),
      .evidence = {TimeEvidence("unfinished task", ms, longest->at),
                   TimeEvidence("usual task", times.usual_ms)},
      .advice = std::string(kAdvice) + " If it is busy, look for a hot key."};
  const auto lost = static_cast<double>(ms - times.slowest_ms);
  Charge(finding, subject.timing, {lost, lost});
  return finding;
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  for (const auto& finding : {TimedOut(subject), Idle(subject), Unfinished(subject, rule)}) {
    if (finding && Matters(subject.run, rule, finding->wasted_ms.value_or(0)))
      return Judgement::Fired(*finding);
  }
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  const bool open = !subject.times.SlowTasks().empty() && !HasTaskCounters(subject);
  return open ? Judgement::Unknown(kNoTaskCounters) : Judgement::Quiet();
}

const RegisterRule kRule{{
    .id = "hung-task",
    .severity = Severity::kWarning,
    .summary = "A task that stopped working and held up its query",
    .doc = kDoc,
    .thresholds = {{"ratio", 10, "The least ratio of an unfinished task to the usual one"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
    .symptom_of = {"poor-locality"},
}};

}  // namespace
}  // namespace tezlens::hung_task_rule

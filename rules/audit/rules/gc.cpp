#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::gc_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Garbage collection takes `task_share` of the time of a vertex's tasks on the critical path, and that
comes to `seconds` and `dag_share`.

### Why it matters

A heap that is nearly full is collected again and again, and a little more data will overflow it.

### What to change

Raise `hive.tez.container.size`, and the `-Xmx` in `hive.tez.java.opts` with it if one is set. Or hold
less in memory: smaller map joins, or a lower `hive.map.aggr.hash.percentmemory`.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  if (!HasTaskCounters(subject)) return Judgement::Unknown(kNoTaskCounters);
  // The counter also covers the task's wait for its input.
  const Waste waste = WasteInTasks(subject, [](const TimedTask& timed) {
    const double whole = std::max<int64_t>(timed.task->duration_ms().value_or(0), 1);
    return timed.Counter("GC_TIME_MILLIS").value_or(0) / whole * timed.ms;
  });
  if (!Matters(subject.run, rule, waste.wall_ms) ||
      waste.wall_ms < rule["task_share"] * subject.timing.path.run_ms)
    return Judgement::Quiet();

  const TimedTask& worst = *waste.worst;
  const int64_t whole = worst.task->duration_ms().value_or(0);
  Finding finding{
      .message =
          fmt::format("The heap is too tight: task {} spent {} of its {} collecting garbage.",
                      worst.task->index, HumanDuration(worst.Counter("GC_TIME_MILLIS").value_or(0)),
                      HumanDuration(whole)),
      .evidence = {CounterOf("garbage collection", worst, "GC_TIME_MILLIS",
                             Evidence::kMilliseconds),
                   WholeTime("task time", *worst.task)},
      .advice =
          "Raise hive.tez.container.size, and any -Xmx in hive.tez.java.opts to 80% of it. Or hold "
          "less in memory: smaller map joins, or a lower hive.map.aggr.hash.percentmemory."};
  if (subject.timing.container_mb)
    finding.evidence.push_back(
        Logged("container", subject.timing.container_mb, Evidence::kMegabytes));
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "gc",
    .severity = Severity::kWarning,
    .summary = "Tasks that spend much of their time collecting garbage",
    .doc = kDoc,
    .thresholds = {{"task_share", 0.2, "The least share of the tasks' time that fires"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
    .symptom_of = {"large-broadcast", "skew"},
}};

}  // namespace
}  // namespace tezlens::gc_rule

#include <fmt/core.h>

#include "rules/audit/remedy.h"
#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::under_parallel_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A vertex on the critical path has fewer tasks than `share` of the containers that the DAG could get,
and sharing its work with the idle ones would save `seconds` and `dag_share`. If some task of the DAG
waited 10 s for a container, the DAG could get no more than it ever had at once; otherwise it could get
its slots. Containers in which other vertices worked are not idle. Time spent waiting for upstream
vertices does not count, and neither does the extra time of a slow task, which is left to `skew`.

### Why it matters

The query waits for a handful of containers although the queue could give it many more.

### What to change

The finding gives the settings for a task in each idle container, or fewer where more would gain
little. A scan cannot have more tasks than splits: rewrite large gzip files in a splittable format.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  const TaskTimes& times = subject.times;
  if (!vertex.tasks) return Judgement::Unknown(kNoTaskCount);
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  if (times.median_ms < rule["median_minutes"] * kMinute) return Judgement::Quiet();
  const std::optional<Evidence> containers = ContainersOf(subject);
  if (!containers) return Judgement::Unknown(kNoSlots);
  if (*vertex.tasks >= rule["share"] * containers->value) return Judgement::Quiet();

  const Spread spread = times.SlowTasks().empty()
                            ? IfSpread(subject, containers->value, times.slowest_ms, times.work_ms)
                            : IfSpread(subject, containers->value, times.usual_ms,
                                       1.0 * times.usual_ms * times.timed);
  if (spread.tasks <= *vertex.tasks || !Matters(subject.run, rule, spread.wall_ms))
    return Judgement::Quiet();

  // YARN rounds requests up, so it may give fewer containers than Hive counts slots.
  const std::string room = containers->value == subject.run.peak
                               ? Counted(containers->value, "container")
                               : "Hive's " + Counted(containers->value, "slot");
  Finding finding{.message = fmt::format("Too few tasks: {} worked for {} while {} of {} sat idle.",
                                         Counted(*vertex.tasks, "task"),
                                         HumanDuration(times.median_ms), Commas(spread.idle), room),
                  .evidence = {Logged("tasks", vertex.tasks), *containers, MedianTime(times)},
                  .advice = "Spread the work over more tasks."};
  if (auto input = ReadsFiles(vertex) ? BytesRead(vertex) : ShuffledBytes(vertex))
    finding.evidence.push_back(std::move(*input));
  Charge(finding, subject.timing, {spread.wall_ms});
  AdviseTasks(finding, spread.tasks);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "under-parallel",
    .severity = Severity::kWarning,
    .summary = "A few long tasks while most containers stay idle",
    .doc = kDoc,
    .thresholds = {{"share", 0.5, "Fires when tasks are fewer than this share of the containers"},
                   {"median_minutes", 0.1, "The shortest median task that fires"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
    .symptom_of = {"oversized-split", "small-files", "large-broadcast", "spill", "gc",
                   "slow-shuffle"},
}};

}  // namespace
}  // namespace tezlens::under_parallel_rule

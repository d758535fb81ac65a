#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::oversized_container_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

No task of the DAG reserved more heap than `heap_share` of its container, which has `min_mb` or more, and
tasks waited for containers. The heap is `COMMITTED_HEAP_BYTES`: what the JVM had reserved when a task
ended, which is neither its use nor its peak. `-Xms` inflates it, and hides the fault. The finding counts
the memory beyond twice that heap as wasted. It gives no time, since the logs do not show whether the hosts
have cores for more tasks.

### Why it matters

YARN hands out the queue by memory, so containers of half the size let twice as many tasks run at once.

### What to change

Try a lower `hive.tez.container.size`. Lower any `-Xmx` in `hive.tez.java.opts`, `tez.runtime.io.sort.mb`
and `hive.auto.convert.join.noconditionaltask.size` in proportion, or the query may fail.
)";

Judgement JudgeRun(const DagTimes& run, const Rule& rule) {
  if (run.dag.id.empty() || IsPrewarm(run.dag)) return Judgement::NotApplicable();
  if (run.peak == 0) return Judgement::Unknown(kNoTaskTimes);
  if (!run.was_full || run.dag.unsuccessful()) return Judgement::Quiet();

  // One setting sizes the containers of all vertices.
  const TimedTask* largest = nullptr;
  int64_t heap = 0;
  Number container_mb;
  double container_ms = 0;
  for (const VertexTimes& timing : run.vertices) {
    if (timing.vertex->llap) return Judgement::NotApplicable();
    if (timing.container_mb && (!container_mb || *timing.container_mb < *container_mb))
      container_mb = timing.container_mb;
    container_ms += static_cast<double>(timing.times.container_ms.value_or(0));
    for (const TimedTask& timed : timing.times.tasks) {
      const int64_t reserved = timed.Counter("COMMITTED_HEAP_BYTES").value_or(0);
      if (reserved > heap) largest = &timed;
      heap = std::max(heap, reserved);
    }
  }
  if (!container_mb) return Judgement::Unknown("container size");
  if (largest == nullptr) return Judgement::Unknown(kNoTaskCounters);
  const double heap_mb = static_cast<double>(heap) / kMebibyte;
  if (*container_mb < rule["min_mb"] || heap_mb > rule["heap_share"] * *container_mb)
    return Judgement::Quiet();

  Finding finding{
      .message = fmt::format("The containers may be too large: each has {} MB, no task reserved "
                             "more than {} of heap, and tasks had to wait for a container.",
                             Commas(*container_mb), HumanBytes(heap)),
      .evidence = {Logged("container", container_mb, Evidence::kMegabytes),
                   CounterOf("largest heap", *largest, "COMMITTED_HEAP_BYTES", Evidence::kBytes)},
      .advice = fmt::format(
          "Try a hive.tez.container.size of {}. Halve any -Xmx in hive.tez.java.opts, "
          "tez.runtime.io.sort.mb and hive.auto.convert.join.noconditionaltask.size with it, or "
          "the query may fail.",
          *container_mb / 2)};
  finding.wasted_mb_seconds =
      java::Cast<int64_t>(std::max(*container_mb - 2 * heap_mb, 0.0) * container_ms / kSecond);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "oversized-container",
    .severity = Severity::kInfo,
    .summary = "Containers far larger than the heap that their tasks reserve",
    .doc = kDoc,
    .thresholds = {{"heap_share", 0.25, "Fires at or below this share of the container"},
                   {"min_mb", 2048, "The smallest container that fires"}},
    .judge_run = JudgeRun,
}};

}  // namespace
}  // namespace tezlens::oversized_container_rule

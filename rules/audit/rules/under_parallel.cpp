#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A vertex has fewer tasks than `share` of its slots, and its median task takes `median_minutes` or
more. Time spent waiting for upstream vertices does not count.

### Why it matters

The query waits for a handful of containers although the queue could give it many more.

### What to change

The finding gives the settings for about one task a slot, or fewer where tasks would take under half
a minute. A scan cannot have more tasks than splits: rewrite large gzip files in a splittable format.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  const auto& [dag, vertex, times, shape_id, advised_by] = subject;
  if (!vertex.tasks) return Judgement::Unknown(kNoTaskCount);
  if (*vertex.tasks <= 0) return Judgement::NotApplicable();
  const double slow = rule["median_minutes"] * kMinute;
  if (times.known ? times.median_ms < slow : vertex.duration_ms && *vertex.duration_ms < slow) {
    return Judgement::Quiet();
  }
  const std::optional<Evidence> slots = SlotsOf(subject);
  if (!slots) return Judgement::Unknown(kNoSlots);
  if (*vertex.tasks >= rule["share"] * slots->value) return Judgement::Quiet();
  if (!times.known) return Judgement::Unknown(kNoTaskTimes);

  Finding finding{.message = fmt::format(
                      "{} ran on {}, and the median task took {}.", Counted(*vertex.tasks, "task"),
                      Counted(slots->value, "slot"), TaskTimeText(times, times.median_ms)),
                  .evidence = {Logged("tasks", vertex.tasks), *slots, MedianTime(times)},
                  .advice = "Spread the work over more tasks."};
  AdviseTasks(finding,
              std::min(slots->value, TasksTaking(std::min(30 * kSecond, slow / 2), vertex, times)));
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "under-parallel",
    .severity = Severity::kWarning,
    .summary = "A few slow tasks while most slots stay idle",
    .doc = kDoc,
    .thresholds = {{"share", 0.25, "Fires when tasks are fewer than this share of the slots"},
                   {"median_minutes", 5, "The shortest median task that fires"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens

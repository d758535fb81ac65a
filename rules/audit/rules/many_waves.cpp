#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/model/arithmetic.h"
#include "rules/model/java.h"
#include "rules/units.h"

namespace tezlens::many_waves_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A vertex has `min_tasks` or more, and more than `waves` for each slot.

### Why it matters

More tasks than a few for each slot bring no more parallelism. They cost scheduling, memory in the
AM, and fetches in the next vertex.

### What to change

The finding gives the settings for half of `waves`. If the tasks are long already, give the queue
more room instead.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (!vertex.tasks) return Judgement::Unknown(kNoTaskCount);
  if (*vertex.tasks < rule["min_tasks"]) return Judgement::Quiet();
  const std::optional<Evidence> slots = SlotsOf(subject);
  if (!slots || slots->value <= 0) return Judgement::Unknown(kNoSlots);
  const double most = rule["waves"] * slots->value;
  if (*vertex.tasks <= most) return Judgement::Quiet();

  Finding finding{.message = fmt::format("{} on {} make {}.", Counted(*vertex.tasks, "task"),
                                         Counted(slots->value, "slot"),
                                         Counted(CeilDiv(*vertex.tasks, slots->value), "wave")),
                  .evidence = {Logged("tasks", vertex.tasks), *slots},
                  .advice = "Make fewer and larger tasks, or give the queue more room."};
  if (subject.times.known) finding.evidence.push_back(MedianTime(subject.times));
  AdviseTasks(finding, std::max(1, java::Cast<int32_t>(most / 2)));
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "many-waves",
    .severity = Severity::kWarning,
    .summary = "Far more tasks than slots",
    .doc = kDoc,
    .thresholds = {{"waves", 10, "Fires above this many tasks a slot"},
                   {"min_tasks", 1000, "The fewest tasks that fire"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::many_waves_rule

#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::forced_count_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

The grouper logged that its count was `overridden by config`.

### Why it matters

The slots and both size limits are then skipped. The count no longer follows the data, and it holds
for every scan in the session, large or small.

### What to change

If the count is not meant, set `tez.grouping.split-count` back to 0. Steer with
`tez.grouping.min-size` and `tez.grouping.max-size`, which follow the size of the input.
)";

Judgement Judge(const Subject& subject, const Rule&) {
  const Vertex& vertex = subject.vertex;
  if (!MayBeGrouped(vertex)) return Judgement::NotApplicable();
  const auto call =
      std::ranges::find(vertex.groupings, Adjustment::kSplitCount, &Grouping::adjustment);
  if (call == vertex.groupings.end()) {
    const bool seen = std::ranges::any_of(vertex.groupings, SawAdjustment);
    return seen ? Judgement::Quiet() : Judgement::Unknown(kNoGrouperLines);
  }

  Finding finding{.message = "tez.grouping.split-count overrode the slots and the size limits.",
                  .advice = "Unless that is meant, let the count follow the data again."};
  const Number& forced = call->adjusted ? call->adjusted : call->Wanted();
  if (forced) {
    finding.message += fmt::format(" It asked for {}.", Counted(*forced, "group"));
    finding.evidence.push_back(Logged("split-count", forced));
  }
  if (call->estimated_tasks) {
    finding.evidence.push_back(Logged("estimate from slots", call->estimated_tasks));
  }
  if (vertex.tasks) finding.evidence.push_back(Logged("tasks", vertex.tasks));
  AdviseSetting(finding, kSplitCountKey, "0");
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "forced-count",
    .severity = Severity::kInfo,
    .summary = "A count fixed by tez.grouping.split-count",
    .doc = kDoc,
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::forced_count_rule

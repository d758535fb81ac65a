#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::min_size_ignored_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

The log shows Tez's all-localhost rule (0.8.4 and later): groups were shorter than
`tez.grouping.min-size`, but every split named `localhost` as its place, as on an object store.

### Why it matters

A small input is then cut into as many tasks as the slots ask for, and raising min-size does nothing.

### What to change

Ask for the count with `tez.grouping.split-count`, or lower `tez.grouping.split-waves`. Hive 2 and
later drop the location `localhost`, so that min-size holds.
)";

Judgement Judge(const Subject& subject, const Rule&) {
  const Vertex& vertex = subject.vertex;
  if (!MayBeGrouped(vertex)) return Judgement::NotApplicable();
  const auto call = std::ranges::find_if(
      vertex.groupings, [](const Grouping& each) { return each.all_localhost.value_or(false); });
  if (call == vertex.groupings.end()) {
    const bool seen = std::ranges::any_of(vertex.groupings, SawAdjustment);
    return seen ? Judgement::Quiet() : Judgement::Unknown(kNoGrouperLines);
  }

  Finding finding{
      .message = "Every split is on localhost, so Tez ignored tez.grouping.min-size.",
      .evidence = {Logged("calls with all splits on localhost", {1, call->all_localhost.at})},
      .advice =
          "Raising min-size will not help. Lower tez.grouping.split-waves, or ask for a count."};
  if (call->min_size) finding.evidence = {Logged("min-size", call->min_size, Evidence::kBytes)};
  if (call->Made()) finding.evidence.push_back(Logged("groups made", call->Made()));
  if (call->proposed) {
    finding.message +=
        fmt::format(" It would have asked for {}.", Counted(*call->proposed, "group"));
    finding.evidence.push_back(Logged("groups at min-size", call->proposed));
    AdviseSetting(finding, kSplitCountKey, std::to_string(*call->proposed));
  }
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "min-size-ignored",
    .severity = Severity::kWarning,
    .summary = "Tez skipped min-size because every split is on localhost",
    .doc = kDoc,
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::min_size_ignored_rule

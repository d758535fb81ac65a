#include <fmt/core.h>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/units.h"

namespace tezlens::packing_overshoot_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Packing made over `ratio` times the groups that were wanted, and at least `min_extra` more. The calls
of the grouper for one vertex are summed.

### Why it matters

A group closes when the next split will not fit, so splits of just over half the group length go one
to a task. Groups that are made rack by rack are smaller too. The count then ignores the settings
that you tuned.

### What to change

Ask for longer groups, so that two or more splits fit one. The finding gives the settings that come
closest to the count first wanted.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (!MayBeGrouped(vertex)) return Judgement::NotApplicable();
  bool seen = false;
  Evidence wanted{"groups wanted"};
  Evidence made{"groups made"};
  for (const Grouping& call : vertex.groupings) {
    seen |= call.unreached.has_value();
    if (call.unreached || call.Wanted().value_or(0) <= 0 || !call.Made()) continue;
    seen = true;
    if (wanted.value > 0) wanted.basis = made.basis = Evidence::kRecomputed;
    wanted.value = *AddKnown(wanted.value, call.Wanted());
    wanted.at = call.Wanted().at;
    made.value = *AddKnown(made.value, call.Made());
    made.at = call.Made().at;
  }
  if (!seen) return Judgement::Unknown(kNoGrouperLines);
  if (made.value <= rule["ratio"] * wanted.value || made.value < wanted.value + rule["min_extra"]) {
    return Judgement::Quiet();
  }

  Finding finding{
      .message = fmt::format(
          "Tez wanted {} and packing made {}, so the mean group is {:.0f}% full.",
          Counted(wanted.value, "group"), Commas(made.value), 100.0 * wanted.value / made.value),
      .evidence = {wanted, made},
      .advice = "Ask for longer groups, so that more splits fit each."};
  AdviseTasks(finding, wanted.value);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "packing-overshoot",
    .severity = Severity::kInfo,
    .summary = "Many more groups than Tez aimed at",
    .doc = kDoc,
    .thresholds = {{"ratio", 1.5, "Fires above this many groups made for each one wanted"},
                   {"min_extra", 50, "The fewest extra groups that fire"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::packing_overshoot_rule

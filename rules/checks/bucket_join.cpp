// A bucket map join or a sort-merge-bucket join: Hive groups each bucket of the main table alone.

#include <fmt/core.h>

#include "rules/checks/chain.h"
#include "rules/model/arithmetic.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// Each table bucket asks for all the slots. Hive logs them only at DEBUG, but Tez logs the
/// headroom. A bucket of several source groups shares its request by sizes that are not logged.
void CheckEstimate(const Vertex& v, Chain& chain) {
  if (!v.headroom_mb || v.task_memory_mb.value_or(0) <= 0 || !v.waves) return;
  Number largest;
  for (const Grouping& g : v.groupings) {
    if (g.pass != Grouping::kFirst) continue;
    if (g.bucket > 1) return;
    if (g.estimated_tasks > largest.value_or(0)) largest = g.estimated_tasks;
  }
  if (!largest) return;
  const int64_t slots = Slots(*v.headroom_mb, *v.task_memory_mb);
  const int64_t whole = SlotsTimesWaves(slots, *v.waves);
  const std::string formula = fmt::format("{} × {} waves = {} for each table bucket",
                                          Counted(slots, "slot"), *v.waves, Commas(whole));
  if (*largest == whole) {
    chain.Equal("estimate", formula, whole, largest);
  } else {
    chain.Within("estimate", formula + ", give or take rounding", whole - 1, whole + 1, largest);
  }
}

/// The groups that become tasks, if every call's are logged.
std::optional<int64_t> GroupsMade(const Vertex& v, Grouping::Pass pass) {
  std::optional<int64_t> made;
  for (const Grouping& g : v.groupings) {
    if (g.pass != pass) continue;
    if (!g.Made()) return std::nullopt;
    made = made.value_or(0) + *g.Made();
  }
  return v.groupings.empty() && v.input_splits == 0 ? 0 : made;
}

}  // namespace

void CheckBucketJoin(const Vertex& v, Chain& chain) {
  CheckEstimate(v, chain);
  for (const Grouping& g : v.groupings) {
    if (g.pass == Grouping::kSideInput) continue;
    chain.EnterBucket(g.bucket);
    CheckGrouping(g, RequestOf(v, g), chain);
  }
  chain.EnterBucket(std::nullopt);
  const bool twice = std::ranges::count(v.groupings, Grouping::kSecond, &Grouping::pass) > 0;
  const std::optional<int64_t> made = GroupsMade(v, twice ? Grouping::kSecond : Grouping::kFirst);
  if (!made || !v.parallelism) {
    chain.Missing("tasks", v.tasks, made ? kCountLine : "the grouper's lines");
    return;
  }
  Step& step = chain.Equal("tasks",
                           fmt::format("the groups of all table buckets{} = {}",
                                       twice ? ", grouped again" : "", Commas(*made)),
                           *made, v.parallelism);
  // Nothing says how many buckets have data, so the lines of one may be missing unnoticed.
  const auto estimated = [](const Grouping& g) { return g.estimated_tasks.has_value(); };
  if (*made < *v.parallelism || !v.split_groups || std::ranges::none_of(v.groupings, estimated))
    chain.Excuse(step, "the grouper's lines for each table bucket");
  chain.Confirm("tasks", "the join's count", v.split_groups, v.parallelism);
}

}  // namespace tezlens

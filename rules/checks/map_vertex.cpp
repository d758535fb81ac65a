// A vertex that reads files: slots, the estimate, each call of the grouper, and the final count.

#include <fmt/core.h>

#include "rules/checks/chain.h"
#include "rules/model/arithmetic.h"
#include "rules/model/java.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr std::string_view kNoSplits =
    "its splits, as the vertex failed before it had a task count";

constexpr std::string_view kSlotsLine = "the AM's 'Number of input splits' line";
constexpr std::string_view kEstimateLine =
    "the 'Estimated number of tasks' line of each source group";

void CheckSlots(const Vertex& v, Chain& chain) {
  const bool known = v.headroom_mb && v.task_memory_mb > 0;
  const int64_t slots = known ? Slots(*v.headroom_mb, *v.task_memory_mb) : 0;
  const bool agrees = known && v.available_slots == slots;
  if (!v.available_slots) {
    chain.Missing("slots", {}, kSlotsLine);
  } else if (v.llap && !agrees) {
    chain.Add("slots", "from the memory of the LLAP daemons, which is not logged",
              v.available_slots, Step::kAssumed);
  } else if (known && !agrees && *v.available_slots == 0 && v.headroom_age_ms.value_or(0) <= 0) {
    chain
        .Add("slots", "none, as the AM had not read its headroom yet", v.available_slots,
             Step::kAssumed)
        .recomputed = 0;
  } else if (known) {
    chain.Equal("slots",
                fmt::format("{} MB ÷ {} MB a task = {}", Commas(*v.headroom_mb),
                            Commas(*v.task_memory_mb), Commas(slots)),
                slots, v.available_slots);
  } else if (v.headroom_mb) {
    chain.Missing("slots", v.available_slots,
                  "the task memory ('Default Resources' or 'Allocation request')");
  } else {
    chain.Missing("slots", v.available_slots,
                  "the headroom ('App total resource memory', in the AM's syslog)");
  }
}

/// True if the groupings are all that the vertex has.
bool SawAllGroupings(const Vertex& v) {
  if (v.source_groups) return *v.source_groups == std::ssize(v.groupings);
  if (v.route == Route::kTezGrouping) return v.groupings.size() == 1;
  int64_t splits = v.pruned_splits.value_or(0);
  for (const Grouping& g : v.groupings) splits += g.input_splits.value_or(0);
  // Without the slots line, `input_splits` is itself this sum.
  return v.available_slots && v.input_splits == splits;
}

/// True if the splits may all be empty, for which Hive estimates 0.
bool MayBeEmpty(const Vertex& v) {
  return v.orc || std::ranges::all_of(v.groupings, [](const Grouping& g) {
           return g.total_length.value_or(0) % kEmptySplitWeight == 0;
         });
}

void CheckHiveEstimate(const Vertex& v, Chain& chain) {
  const auto estimated = [](const Grouping& g) { return g.estimated_tasks.has_value(); };
  if (!v.available_slots || !v.waves) {
    chain.Missing("estimate", v.estimated_tasks, kSlotsLine);
    return;
  }
  if (v.groupings.empty() || !std::ranges::all_of(v.groupings, estimated)) {
    chain.Missing("estimate", v.estimated_tasks, kEstimateLine);
    return;
  }
  const int64_t groups = std::ssize(v.groupings);
  const int64_t whole = SlotsTimesWaves(*v.available_slots, *v.waves);
  const std::string formula =
      fmt::format("{} × {} waves = {}", Commas(*v.available_slots), *v.waves, Commas(whole));
  if (groups == 1 && v.estimated_tasks == whole) {
    chain.Equal("estimate", formula, whole, v.estimated_tasks);
  } else if (groups == 1 && v.total_length > 0 &&
             v.estimated_tasks ==
                 HiveEstimate(*v.available_slots, *v.waves, *v.total_length, *v.total_length)) {
    chain.Equal(
        "estimate",
        fmt::format("{}, which float32 weighting makes {}", formula, Commas(*v.estimated_tasks)),
        *v.estimated_tasks, v.estimated_tasks);
  } else if (v.estimated_tasks == 0 && groups == 1 && MayBeEmpty(v)) {
    chain.Add("estimate", "0, as all splits are empty", v.estimated_tasks, Step::kAssumed)
        .recomputed = 0;
  } else {
    // Hive weights by bytes that it does not log. Two float32 roundings stay within this error.
    const double product = static_cast<double>(*v.available_slots) * *v.waves;
    const auto one = java::Cast<int32_t>(product * (1 - 5e-7));
    const auto other = java::Cast<int32_t>(product * (1 + 5e-7));
    const int64_t lost = groups - 1;
    const int64_t low = int64_t{std::min(one, other)} - (product > 0 ? lost : 0);
    const int64_t high = int64_t{std::max(one, other)} + (product < 0 ? lost : 0);
    Step& step =
        groups == 1 && low == high
            ? chain.Equal("estimate", formula, whole, v.estimated_tasks)
            : chain.Within("estimate",
                           groups == 1
                               ? formula + ", give or take rounding"
                               : fmt::format("{}, shared by {} source groups", formula, groups),
                           product > 0 && MayBeEmpty(v) && v.estimated_tasks == 0 ? 0 : low, high,
                           v.estimated_tasks);
    if (!SawAllGroupings(v) && std::abs(v.estimated_tasks.value_or(0)) < std::abs(whole))
      chain.Excuse(step, kEstimateLine);
  }
}

void CheckTezEstimate(const Vertex& v, Chain& chain) {
  if (!v.headroom_mb || v.task_memory_mb.value_or(0) <= 0 || !v.waves || !v.estimated_tasks) {
    chain.Missing("estimate", v.estimated_tasks, "the AM's 'asking for N tasks' line");
    return;
  }
  const int64_t estimate = TezEstimate(*v.headroom_mb, *v.waves, *v.task_memory_mb);
  chain.Equal("estimate",
              fmt::format("{} MB × {} waves ÷ {} MB a task = {}", Commas(*v.headroom_mb), *v.waves,
                          Commas(*v.task_memory_mb), Commas(estimate)),
              estimate, v.estimated_tasks);
}

/// Compares the last count that the split generator or the grouper gave with the vertex's own.
void CheckCount(const Vertex& v, Chain& chain) {
  std::optional<int64_t> made = 0;
  for (const Grouping& g : v.groupings)
    made = made && g.Made() ? std::optional(*made + *g.Made()) : std::nullopt;
  if (v.groupings.empty() && v.input_splits != 0) made.reset();
  const bool own_count = v.parallelism && !v.custom_manager;
  const Number& total = v.split_groups || !own_count ? v.split_groups : v.parallelism;
  if (!made || !total) {
    chain.Missing("tasks", v.tasks, made ? kCountLine : "the grouper's lines");
  } else {
    const std::string formula = v.groupings.empty()
                                    ? "no splits, so none"
                                    : fmt::format("one for each group = {}", Commas(*made));
    Step& step = chain.Equal("tasks", formula, *made,
                             own_count && *v.parallelism == *total ? v.parallelism : total);
    if (!SawAllGroupings(v) && *made < *total)
      chain.Excuse(step, "the grouper's lines for each source group");
  }
  if (own_count) chain.Confirm("tasks", "the generator's count", v.split_groups, v.parallelism);
}

void CheckUngrouped(const Vertex& v, Chain& chain) {
  const Number& splits = v.route == Route::kClientSplits ? v.planned_tasks : v.input_splits;
  if (v.route == Route::kClientSplits && !v.parallelism) return chain.StatedOnce();
  if (!splits || !v.parallelism) {
    chain.Missing("tasks", v.tasks, splits ? kCountLine : "the input format's count of splits");
    return;
  }
  Step& step = chain.Equal(
      "tasks", fmt::format("no grouping: one for each of {}", Counted(*splits, "split")), *splits,
      v.parallelism);
  chain.Excuse(step, "the lines of the vertex's other inputs");
}

Limit LimitOf(const Vertex& v) {
  if (v.route == Route::kBucketJoin) return Limit::kBucketJoin;
  if (v.route == Route::kUngrouped) return Limit::kInputFormat;
  if (v.route == Route::kClientSplits) return Limit::kClientSplits;
  if (v.groupings.empty()) return v.input_splits == 0 ? Limit::kInputSplits : Limit::kUnknown;
  const Grouping& g = *std::ranges::max_element(
      v.groupings, {}, [](const Grouping& each) { return each.Made().value_or(0); });
  if (g.unreached) return Limit::kInputSplits;
  if (g.adjustment == Adjustment::kSplitCount) return Limit::kSplitCount;
  if (g.adjustment == Adjustment::kMaxSize) return Limit::kMaxSize;
  if (g.adjustment == Adjustment::kMinSize)
    return g.all_localhost.value_or(false) ? Limit::kSlots : Limit::kMinSize;
  return g.Wanted() && *g.Wanted() == RequestOf(v, g) ? Limit::kSlots : Limit::kUnknown;
}

}  // namespace

std::optional<int64_t> RequestOf(const Vertex& vertex, const Grouping& grouping) {
  if (!grouping.estimated_tasks) return std::nullopt;
  return vertex.route == Route::kTezGrouping ? *grouping.estimated_tasks
                                             : HiveRequest(*grouping.estimated_tasks);
}

void CheckMapVertex(Vertex& vertex) {
  Chain chain(vertex);
  vertex.limited_by = LimitOf(vertex);
  if (vertex.route == Route::kBucketJoin) {
    if (vertex.available_slots) CheckSlots(vertex, chain);
    return CheckBucketJoin(vertex, chain);
  }
  if (vertex.route == Route::kUngrouped || vertex.route == Route::kClientSplits)
    return CheckUngrouped(vertex, chain);
  if (vertex.groupings.empty() && !vertex.available_slots && !vertex.estimated_tasks) {
    chain.Missing(
        "tasks", vertex.tasks,
        vertex.init_failed ? kNoSplits : "the AM's lines on making this vertex's splits",
        vertex.init_failed ? "mend the failure above, and run the query again" : kGetAmLog);
    return;
  }
  if (vertex.route == Route::kTezGrouping) {
    CheckTezEstimate(vertex, chain);
  } else {
    CheckSlots(vertex, chain);
    if (vertex.input_splits != 0) CheckHiveEstimate(vertex, chain);
  }
  if (vertex.init_failed && !vertex.tasks) {
    chain.Missing("tasks", {}, kNoSplits, "mend the failure above, and run the query again");
    return;
  }
  for (const Grouping& grouping : vertex.groupings) {
    chain.EnterBucket(vertex.groupings.size() > 1 ? grouping.bucket : std::nullopt);
    CheckGrouping(grouping, RequestOf(vertex, grouping), chain);
  }
  chain.EnterBucket(std::nullopt);
  CheckCount(vertex, chain);
}

}  // namespace tezlens

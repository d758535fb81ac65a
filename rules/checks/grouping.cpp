// One call of Tez's grouper: the size limits, the length per group, and the groups made.

#include <fmt/core.h>

#include "rules/checks/chain.h"
#include "rules/model/arithmetic.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr std::string_view kAdjustLine = "the grouper's 'Desired splits' line";

void CheckSizeLimit(const Grouping& g, std::optional<int64_t> request, Chain& chain) {
  const bool is_min = g.adjustment == Adjustment::kMinSize;
  const std::string_view name = is_min ? "min_size" : "max_size";
  const Number& limit = is_min ? g.min_size : g.max_size;
  if (limit.value_or(0) <= 0 || !g.adjusted_total_length ||
      g.adjusted_input_splits.value_or(0) <= 0 || !g.requested_length) {
    chain.Missing(name, g.adjusted, kAdjustLine);
    return;
  }
  const int64_t total = *g.adjusted_total_length;
  chain.Confirm("request", "the estimate", request, g.requested);
  if (!request) request = g.requested;
  if (request) {
    chain.Confirm(name, "total length ÷ request",
                  RequestedLength(total, *request, *g.adjusted_input_splits), g.requested_length);
  }
  if (is_min ? *g.requested_length >= *limit : *g.requested_length <= *limit) {
    chain.Within(name, "a length within the limit does not trigger it",
                 is_min ? 0 : *limit + (*limit < INT64_MAX ? 1 : 0),
                 is_min ? *limit - 1 : INT64_MAX, g.requested_length);
  }
  const int64_t count = CountAtLimit(total, *limit);
  if (is_min && g.all_localhost.value_or(false) && request) {
    chain.Confirm(name, "total length ÷ min-size + 1", count, g.proposed);
    chain.Equal(name,
                fmt::format("ignored, as all splits are on localhost: still {}", Commas(*request)),
                *request, g.adjusted);
    return;
  }
  chain.Confirm(name, "the new count", g.proposed, g.adjusted);
  chain.Equal(name,
              fmt::format("{} B a task is {} it: {} B ÷ {} + 1 = {}", Commas(*g.requested_length),
                          is_min ? "below" : "above", Commas(total), Commas(*limit), Commas(count)),
              count, g.proposed ? g.proposed : g.adjusted);
}

void CheckAdjustment(const Grouping& g, std::optional<int64_t> request, Chain& chain) {
  const Number& wanted = g.Wanted();
  if (g.adjustment == Adjustment::kNone) {
    if (!request || !wanted || *request == *wanted) return;
    Step& step =
        chain.Equal("request", fmt::format("no size limit fired, so still {}", Commas(*request)),
                    *request, wanted);
    // One line that grep dropped would account for any count.
    chain.Excuse(step, kAdjustLine);
    return;
  }
  if (g.adjustment == Adjustment::kSplitCount) {
    chain.Equal(
        "split_count",
        fmt::format("set to {}, which skips the size limits", Commas(g.adjusted.value_or(0))),
        g.adjusted.value_or(0), wanted);
    return;
  }
  CheckSizeLimit(g, request, chain);
  chain.Confirm("request", "the adjusted count", g.adjusted, wanted);
  chain.Confirm("request", "the total length", g.adjusted_total_length, g.total_length);
}

void CheckLength(const Grouping& g, Chain& chain) {
  const int64_t wanted = *g.desired_splits;
  if (wanted <= 0 || (g.input_splits && wanted >= *g.input_splits)) {
    chain.Within("per_group", "Tez packs only if it wants fewer groups than splits", 1,
                 g.input_splits.value_or(INT32_MAX) - 1, g.desired_splits);
    return;
  }
  const int64_t length = g.total_length.value_or(0) / wanted;
  chain.Equal("per_group",
              fmt::format("{} B ÷ {} = {}", Commas(g.total_length.value_or(0)), Commas(wanted),
                          Commas(length)),
              length, g.length_per_group);
  if (!g.input_splits) return;
  chain.Confirm("per_group", "splits ÷ groups", std::max<int64_t>(*g.input_splits / wanted, 1),
                g.splits_in_group);
  if (g.locations > 0)
    chain.Confirm("per_group", "splits ÷ locations", *g.input_splits / *g.locations,
                  g.splits_per_location);
}

/// The counts that packing can give, whatever the sizes of the splits.
std::pair<int64_t, int64_t> PackingBounds(const Grouping& g) {
  const int64_t splits = *g.input_splits;
  int64_t low = 1;
  int64_t high = splits;
  for (const PackingPhase* phase : {&g.rack_phase, &g.small_phase}) {
    if (!phase->splits_done || !phase->groups_made || *phase->splits_done >= splits) continue;
    low = std::max(low, *phase->groups_made + 1);
    high = std::min(high, *phase->groups_made + splits - *phase->splits_done);
  }
  const std::optional<int64_t> rack_length = g.rack_phase.length_per_group;
  // A rack-split-reduction above 1 lets late groups grow, and then nothing more is certain.
  if (!g.length_per_group || !g.total_length || !g.by_length || !g.by_count ||
      rack_length > *g.length_per_group)
    return {low, high};
  const int64_t length = *g.length_per_group;
  if (*g.by_length && *g.total_length > length && splits > 1) low = std::max<int64_t>(low, 2);
  if (*g.by_count && g.splits_in_group > 0)
    low = std::max(low, CeilDiv(splits, *g.splits_in_group));
  if (g.locations == 1 && *g.by_length && !*g.by_count &&
      rack_length.value_or(length) >= length / 2 && length < INT64_MAX) {
    // Two neighbouring groups together exceed the length.
    high = std::min(high, 2 * std::min(*g.total_length / (length + 1), splits) + 1);
    if (rack_length && g.rack_phase.splits_done < splits)
      high = std::min(high, g.rack_phase.groups_made.value_or(high) + 1);
  }
  return {low, high};
}

}  // namespace

void CheckGrouping(const Grouping& g, std::optional<int64_t> request, Chain& chain) {
  CheckAdjustment(g, request, chain);
  if (g.unreached) {
    const int64_t splits = g.input_splits.value_or(0);
    if (!SkipsPacking(*g.unreached, splits)) {
      chain.Within("packing", "Tez skips it only if it wants a group for each split", splits,
                   INT32_MAX, g.unreached);
    }
    chain.Equal(
        "packing",
        fmt::format("none: {} wanted, but only {}", Commas(*g.unreached), Counted(splits, "split")),
        splits, g.hive_groups ? g.hive_groups : g.created);
    return;
  }
  if (!g.desired_splits || !g.total_length) {
    chain.Missing("per_group", {}, "the grouper's 'Desired numSplits' line");
    return;
  }
  CheckLength(g, chain);
  chain.Confirm("packing", "the count wanted", g.desired_splits, g.closing_desired);
  chain.Confirm("tasks", "the groups made", g.created, g.hive_groups);
  if (!g.Made() || !g.input_splits) {
    chain.Missing("packing", g.Made(), "the grouper's 'Number of splits desired' line");
    return;
  }
  const auto [low, high] = PackingBounds(g);
  if (low == high) {
    chain.Equal("packing", fmt::format("the logged sizes and rounds leave only {}", Commas(low)),
                low, g.Made());
  } else {
    chain.Within("packing",
                 fmt::format("needs the file sizes; {} to {}", Commas(low), Commas(high)), low,
                 high, g.Made());
  }
}

}  // namespace tezlens

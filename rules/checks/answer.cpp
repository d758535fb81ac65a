#include "rules/checks/answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/failures/diagnostics.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens {
namespace {

std::string Asked(const Vertex& v) {
  if (!v.estimated_tasks) return "";
  const std::string estimate = Commas(*v.estimated_tasks);
  if (v.available_slots && v.waves) {
    return fmt::format("{} × {} waves asked for {}", Counted(*v.available_slots, "slot"), *v.waves,
                       estimate);
  }
  return (v.route == Route::kTezGrouping ? "the headroom asked for " : "Hive asked for ") +
         estimate;
}

std::string Packed(const Vertex& v) {
  return v.tasks ? fmt::format(", and packing made {}.", Commas(*v.tasks)) : ".";
}

std::string BySlots(const Vertex& v) {
  return fmt::format("{} set this count: {}{}",
                     v.llap ? "The scheduler's capacity" : "Free queue memory",
                     Asked(v).empty() ? "min-size was ignored" : Asked(v), Packed(v));
}

std::string SizeLimit(const Vertex& v, Adjustment adjustment) {
  const bool is_min = adjustment == Adjustment::kMinSize;
  const Grouping& g = *std::ranges::find(v.groupings, adjustment, &Grouping::adjustment);
  const std::string asked = Asked(v);
  if (g.adjusted && v.estimated_tasks == *g.adjusted) return BySlots(v);
  return fmt::format("{} set this count: {}{} of {} {} {} to {}{}",
                     is_min ? "The minimum group size" : "The maximum group size",
                     asked.empty() ? "" : asked + ", ", is_min ? "min-size" : "max-size",
                     HumanBytes((is_min ? g.min_size : g.max_size).value_or(0)),
                     is_min ? "cut" : "raised", asked.empty() ? "the request" : "that",
                     Commas((v.desired_splits ? v.desired_splits : g.adjusted).value_or(0)),
                     Packed(v));
}

std::string Planned(const Vertex& v) {
  const Reduction& r = v.reduction;
  const int64_t planned = v.planned_tasks.value_or(0);
  if (r.origin == Reduction::Origin::kUser)
    return fmt::format("mapreduce.job.reduces set this count to {}.", Commas(*r.estimate));
  if (r.origin == Reduction::Origin::kPlan)
    return "The query's plan fixed this count, as for a global aggregate, an ORDER BY or a "
           "bucketed write.";
  const std::string cap =
      planned == kDefaultMaxReducers ? ", the default limit of hive.exec.reducers.max" : "";
  if (r.origin == Reduction::Origin::kUnknown)
    return fmt::format("Hive planned {} when it compiled the query{}.", Counted(planned, "reducer"),
                       cap);
  const std::string scaled =
      *r.estimate == planned ? "" : fmt::format(" and planned {}", Commas(planned));
  return fmt::format("Table statistics set this count: Hive estimated {}{}{}.",
                     Counted(*r.estimate, "reducer"), scaled, cap);
}

std::string Reduced(const Vertex& v) {
  const Reduction& r = v.reduction;
  const std::string cut =
      fmt::format("{} planned reducers to {}", Commas(v.planned_tasks.value_or(0)),
                  Commas(v.tasks.value_or(0)));
  if (!r.expected_bytes || !r.target_bytes)
    return fmt::format("Auto-reduce set this count: Tez cut {}.", cut);
  return fmt::format("Auto-reduce set this count: Tez expected {} at {} a task, and cut {}.",
                     HumanBytes(*r.expected_bytes), HumanBytes(*r.target_bytes), cut);
}

std::string FewSplits(const Vertex& v) {
  if (v.input_splits == 0) return "There was nothing to read: no splits, so no tasks.";
  const auto g = std::ranges::find_if(
      v.groupings, [](const Grouping& each) { return each.unreached.has_value(); });
  const std::string splits = Counted(g->input_splits.value_or(0), "split");
  const std::string_view verb = g->input_splits == 1 ? "was" : "were";
  const std::string wanted = Counted(*g->unreached, "group");
  std::string answer =
      g->input_splits == *g->unreached
          ? fmt::format("The input set this count: there {} only {}, and Tez never cuts one.", verb,
                        splits)
          : fmt::format(
                "The input set this count: Tez wanted {}, but there {} only {}, and it never cuts "
                "one.",
                wanted, verb, splits);
  if (g->adjustment != Adjustment::kMinSize || g->all_localhost.value_or(false) || !g->min_size ||
      g->estimated_tasks == *g->unreached) {
    return answer;
  }
  return fmt::format("{} Also, min-size of {} cut the request to {}.", answer,
                     HumanBytes(*g->min_size), wanted);
}

}  // namespace

std::string Answer(const Vertex& v) {
  if (v.verdict == Verdict::kMismatch)
    return "The logged numbers contradict each other, so none of them explains the count.";
  switch (v.limited_by) {
    case Limit::kSlots:
      return BySlots(v);
    case Limit::kMinSize:
      return SizeLimit(v, Adjustment::kMinSize);
    case Limit::kMaxSize:
      return SizeLimit(v, Adjustment::kMaxSize);
    case Limit::kSplitCount:
      return fmt::format(
          "A fixed split-count set this count: it asked for {} and skipped the size limits{}",
          Commas(std::ranges::find(v.groupings, Adjustment::kSplitCount, &Grouping::adjustment)
                     ->adjusted.value_or(0)),
          Packed(v));
    case Limit::kInputSplits:
      return FewSplits(v);
    case Limit::kPlan:
      return Planned(v);
    case Limit::kAutoReduce:
      return Reduced(v);
    case Limit::kBucketJoin:
      if (std::ranges::count(v.groupings, Grouping::kSecond, &Grouping::pass) > 0) {
        return "A sort-merge bucket join set this count: each bucket of the first table is grouped "
               "alone, then again by hive.tez.smb.number.waves, and gets at least one task. The "
               "other tables add none.";
      }
      return "A bucket join set this count: each table bucket is grouped alone, with all the "
             "slots, and gets at least one task.";
    case Limit::kInputFormat:
      return "The input format set this count: Tez's grouper did not run, so each split is a task.";
    case Limit::kClientSplits:
      return "The client set this count: it made the splits before submitting the DAG, so the AM "
             "did no grouping.";
    case Limit::kUnknown:
      break;
  }
  if (v.init_failed) return "It never got a count, as its input initializer failed.";
  const auto waiting = std::ranges::find_if(v.pruning, [](const Pruning& p) {
    return p.kind == Pruning::kDynamic && !p.directories_pruned;
  });
  if (!v.tasks && !v.available_slots && waiting != v.pruning.end())
    return "It has no count yet: its initializer is waiting for another vertex's values, to prune "
           "partitions by.";
  return v.tasks ? "What set this count is unknown: the lines that would show it are missing."
                 : "Its count is unknown: these lines do not reach it.";
}

std::string_view GoverningSetting(const Vertex& v) {
  const Reduction::Origin origin = v.reduction.origin;
  switch (v.limited_by) {
    case Limit::kSlots:
      return kWavesKey;
    case Limit::kMinSize:
      return kMinSizeKey;
    case Limit::kMaxSize:
      return kMaxSizeKey;
    case Limit::kSplitCount:
      return kSplitCountKey;
    case Limit::kAutoReduce:
      return kBytesPerReducerKey;
    case Limit::kPlan:
      if (origin == Reduction::Origin::kUser) return kReducersKey;
      if (origin != Reduction::Origin::kEstimated) return "";
      return v.planned_tasks == kDefaultMaxReducers ? kMaxReducersKey : kBytesPerReducerKey;
    default:
      return "";
  }
}

std::string RootCause(std::string_view diagnostics) { return ReadDiagnostics(diagnostics).message; }

}  // namespace tezlens

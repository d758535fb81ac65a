#include "rules/advice/compare.h"

#include <fmt/core.h>

#include <cmath>

#include "rules/advice/map_model.h"
#include "rules/advice/predict.h"
#include "rules/advice/reducer_model.h"
#include "rules/model/arithmetic.h"
#include "rules/number.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// A differing input, and how to carry its value from one run's inputs into the other's.
template <typename Inputs>
struct Difference {
  Cause cause;
  std::function<void(Inputs& into, const Inputs& from, bool forward)> carry;
  bool held_before = false;  ///< It is a limit that set the earlier count and not the later.
};

template <typename T>
InputValue Known(T value) {
  return {fmt::format("{}", value)};
}

std::string Shown(const InputValue& value) {
  if (value.text.empty()) {
    if (value.low && value.high) return Commas(*value.low) + " to " + Commas(*value.high);
    if (value.low) return "at least " + Commas(*value.low);
    return value.high ? "at most " + Commas(*value.high) : "unknown";
  }
  const auto number = AsNumber<int64_t>(value.text);
  return number ? Commas(*number) : value.text;
}

double Effect(const Cause& cause) {
  return std::abs(std::log((cause.tasks_to + 0.5) / (cause.tasks_from + 0.5)));
}

/// Collects the differences between the inputs of two models of one kind.
template <typename Inputs>
struct Differences {
  const Inputs& before;
  const Inputs& after;
  std::vector<Difference<Inputs>> found;

  /// `field` gives a reference to one member of the inputs.
  template <typename Field>
  void Add(std::string_view input, Field field, bool held_before = false) {
    if (field(before) == field(after)) return;
    found.push_back({{input, Known(field(before)), Known(field(after))},
                     [=](Inputs& into, const Inputs& from, bool) { field(into) = field(from); },
                     held_before});
  }
};

InputValue LimitValue(const SizeLimit& limit, int64_t value) {
  if (limit.basis == SizeLimit::kKnown) return Known(value);
  return {"", limit.low > 1 ? std::optional(limit.low) : std::nullopt,
          limit.high < INT64_MAX ? std::optional(limit.high) : std::nullopt};
}

void AddSlots(const Vertex& before, const Vertex& after, Differences<MapInputs>& differences) {
  const MapInputs& a = differences.before;
  const MapInputs& b = differences.after;
  if (a.headroom_mb && b.headroom_mb && a.task_memory_mb && b.task_memory_mb) {
    for (const auto member : {&MapInputs::headroom_mb, &MapInputs::task_memory_mb}) {
      if (a.*member == b.*member) continue;
      differences.found.push_back(
          {{member == &MapInputs::headroom_mb ? "headroom_mb" : "task_memory_mb",
            Known((a.*member).value_or(0)), Known((b.*member).value_or(0))},
           [=](MapInputs& into, const MapInputs& from, bool) {
             into.*member = from.*member;
             into.slots = Slots(into.headroom_mb.value_or(0), into.task_memory_mb.value_or(1));
           }});
    }
  } else if (a.slots && b.slots && a.slots != b.slots) {
    // Without a line of their own, slots were inferred from the count that was asked for.
    const bool logged = before.available_slots && after.available_slots;
    const auto asked = [](const MapInputs& inputs) {
      return SlotsTimesWaves(inputs.slots.value_or(0), inputs.config.waves);
    };
    differences.found.push_back(
        {logged ? Cause{"available_slots", Known(*a.slots), Known(*b.slots)}
                : Cause{"estimated_tasks", Known(asked(a)), Known(asked(b))},
         [](MapInputs& into, const MapInputs& from, bool) { into.slots = from.slots; }});
  }
}

InputValue TotalValue(const MapModel& model) {
  const std::vector<int64_t>& possible = model.possible_totals();
  if (possible.empty()) return Known(model.logged().total_length.value_or(0));
  return {"", possible.front(), possible.back()};
}

void AddTotal(const MapModel& a, const MapModel& b, Differences<MapInputs>& differences) {
  const auto& before = a.logged().total_length;
  const auto& after = b.logged().total_length;
  if (!a.total_known() || !b.total_known() || !before || !after) return;
  const InputValue x = TotalValue(a);
  const InputValue y = TotalValue(b);
  // As with a limit, it has changed only if no one value fits both logs.
  if (x.low.value_or(*before) <= y.high.value_or(*after) &&
      y.low.value_or(*after) <= x.high.value_or(*before))
    return;
  differences.found.push_back(
      {{"total_length", x, y}, [](MapInputs& into, const MapInputs& from, bool) {
         into.total_length = from.total_length;
       }});
}

void AddFiles(const Vertex& before, const Vertex& after, Differences<MapInputs>& differences) {
  // ORC's splits are not modelled from its files, so there the splits are the input.
  const bool by_files = before.input_files && after.input_files && !before.orc && !after.orc;
  const int64_t a = (by_files ? before.input_files : before.input_splits).value_or(0);
  const int64_t b = (by_files ? after.input_files : after.input_splits).value_or(0);
  if (a <= 0 || b <= 0 || a == b) return;
  differences.found.push_back({{by_files ? "input_files" : "input_splits", Known(a), Known(b)},
                               [=](MapInputs& into, const MapInputs&, bool forward) {
                                 into.files_scale = forward ? 1.0 * b / a : 1.0 * a / b;
                               }});
}

std::vector<Difference<MapInputs>> Differ(const Vertex& before, const Vertex& after,
                                          const MapModel& a, const MapModel& b) {
  Differences<MapInputs> differences{a.logged(), b.logged()};
  const auto released = [&](Limit limit) {
    return before.limited_by == limit && after.limited_by != limit;
  };
  AddSlots(before, after, differences);
  if (before.waves && after.waves) {
    differences.Add(
        "waves", [](auto& in) -> auto& { return in.config.waves; });
  }
  differences.Add(
      kSplitCountKey, [](auto& in) -> auto& { return in.config.split_count; },
      released(Limit::kSplitCount));
  if (before.length_per_group && after.length_per_group) {
    differences.Add(
        kByLengthKey, [](auto& in) -> auto& { return in.config.by_length; });
    differences.Add(
        kByCountKey, [](auto& in) -> auto& { return in.config.by_count; });
    differences.Add(
        kNodeLocalOnlyKey, [](auto& in) -> auto& { return in.config.node_local_only; });
  }
  if (a.honours_min_size() && b.honours_min_size()) {
    differences.Add(
        "honours_min_size", [](auto& in) -> auto& { return in.honours_min_size; });
  }
  for (const bool is_min : {true, false}) {
    const SizeLimit& x = is_min ? a.min_size() : a.max_size();
    const SizeLimit& y = is_min ? b.min_size() : b.max_size();
    // A limit has changed only if no one value fits both logs.
    if (x.low <= y.high && y.low <= x.high) continue;
    const auto member = is_min ? &GroupingConfig::min_size : &GroupingConfig::max_size;
    differences.found.push_back(
        {{is_min ? kMinSizeKey : kMaxSizeKey, LimitValue(x, a.logged().config.*member),
          LimitValue(y, b.logged().config.*member)},
         [=](MapInputs& into, const MapInputs& from, bool) {
           into.config.*member = from.config.*member;
         },
         released(is_min ? Limit::kMinSize : Limit::kMaxSize)});
  }
  AddTotal(a, b, differences);
  AddFiles(before, after, differences);
  return differences.found;
}

std::vector<Difference<ReducerInputs>> Differ(const Vertex& before, const Vertex& after,
                                              const ReducerModel& a, const ReducerModel& b) {
  Differences<ReducerInputs> differences{a.logged(), b.logged()};
  differences.Add(
      kReducersKey, [](auto& in) -> auto& { return in.forced; });
  if (a.logged().forced > 0 || b.logged().forced > 0) return differences.found;
  differences.Add(
      kAutoReduceKey, [](auto& in) -> auto& { return in.auto_parallel; });
  if (LoggedBytesPerReducer(before) && LoggedBytesPerReducer(after)) {
    differences.Add(
        kBytesPerReducerKey, [](auto& in) -> auto& { return in.bytes_per_reducer; });
  }
  const auto& x = before.reduction.expected_bytes;
  const auto& y = after.reduction.expected_bytes;
  if (x && y && *x != *y) {
    differences.found.push_back({{"expected_bytes", Known(*x), Known(*y)},
                                 [](ReducerInputs& into, const ReducerInputs& from, bool) {
                                   into.expected_bytes = from.expected_bytes;
                                 }});
  }
  const auto& p = a.logged().planned_bytes;
  const auto& q = b.logged().planned_bytes;
  if (p && q && (p->high < q->low || q->high < p->low)) {
    const auto planned = [](const Vertex& vertex) {
      return Known(vertex.planned_tasks.value_or(vertex.tasks.value_or(0)));
    };
    differences.found.push_back({{"planned_tasks", planned(before), planned(after)},
                                 [](ReducerInputs& into, const ReducerInputs& from, bool) {
                                   into.planned_bytes = from.planned_bytes;
                                   into.max_reducers = from.max_reducers;
                                 }});
  }
  return differences.found;
}

/// Mends a mix of two runs' inputs, made from `own`'s with some of `other`'s.
void Mend(MapInputs& mixed, const MapInputs& own, Limit held_by, const MapInputs& other) {
  GroupingConfig& config = mixed.config;
  // A run under a split count shows nothing of max-size, so the other run's stands for both.
  if (own.config.split_count > 0 && config.split_count == 0)
    config.max_size = other.config.max_size;
  if (config.min_size <= config.max_size) return;
  // Tez would fail. The limit that held the run stays, or else the one that was brought in.
  const bool min_brought = config.min_size != own.config.min_size;
  if (held_by == Limit::kMinSize || (held_by != Limit::kMaxSize && min_brought)) {
    config.max_size = config.min_size;
  } else {
    config.min_size = config.max_size;
  }
}

/// The earlier run's files cannot show how the later run's are cut. If the later splits are far
/// from the model's, this puts them into `all` and returns what that does to the count.
std::optional<Cause> CarryCutting(const Vertex& before, const Vertex& after, const MapModel& model,
                                  MapInputs& all) {
  for (const Vertex* vertex : {&before, &after}) {
    if (vertex->orc || vertex->input_files.value_or(0) <= 0 ||
        vertex->input_splits.value_or(0) <= 0) {
      return std::nullopt;
    }
  }
  const auto per_file = [](const Vertex& vertex) {
    const double splits = 1.0 * vertex.input_splits.value_or(0) / vertex.input_files.value_or(1);
    return Known(std::round(100 * splits) / 100);
  };
  const Prediction uncut = model.Count(all);
  if (!uncut.tasks || per_file(before).text == per_file(after).text) return std::nullopt;
  const double ratio =
      1.0 * after.input_splits.value_or(0) / std::max<int64_t>(uncut.splits.value_or(1), 1);
  if (ratio > 0.8 && ratio < 1.25) return std::nullopt;
  MapInputs inputs = all;
  inputs.files_scale *= ratio;
  const std::optional<Estimate> cut = model.Count(inputs).tasks;
  const int64_t tasks = after.tasks.value_or(0);
  if (!cut || std::abs(cut->best - tasks) >= std::abs(uncut.tasks->best - tasks)) {
    return std::nullopt;
  }
  all = inputs;
  return Cause{"splits_per_file", per_file(before), per_file(after), uncut.tasks->best, cut->best};
}

template <typename Model>
Comparison CompareWith(const Vertex& before, const Vertex& after) {
  // A reducer size that only one log states is taken to hold for both.
  SettingValues shared;
  for (const Vertex* vertex : {&before, &after}) {
    if (const auto bytes = LoggedBytesPerReducer(*vertex)) shared.Set(kBytesPerReducerKey, *bytes);
  }
  // So is auto-reduce.
  if (ShownAutoReduce(before).value_or(ShownAutoReduce(after) == true) &&
      ShownAutoReduce(after).value_or(true)) {
    shared.Set(kAutoReduceKey, "true");
  }
  const Model a(before, shared);
  const Model b(after, shared);
  const int64_t tasks_before = before.tasks.value_or(0);
  const int64_t tasks_after = after.tasks.value_or(0);
  Comparison result;
  const auto count = [&](const Model& model, auto inputs, const Model& other) {
    if constexpr (std::is_same_v<Model, MapModel>) {
      Mend(inputs, model.logged(), (&model == &a ? before : after).limited_by, other.logged());
    }
    const Prediction prediction = model.Count(inputs);
    if (!prediction.missing.empty()) result.missing = prediction.missing;
    return prediction.tasks;
  };

  auto all = a.logged();
  std::vector<Cause> masked;
  std::vector<Cause> lifted;
  for (const auto& difference : Differ(before, after, a, b)) {
    difference.carry(all, b.logged(), true);
    auto applied = a.logged();
    auto undone = b.logged();
    difference.carry(applied, b.logged(), true);
    difference.carry(undone, a.logged(), false);
    const auto with = count(a, applied, b);
    const auto without = count(b, undone, a);
    Cause alone = difference.cause;
    alone.tasks_from = tasks_before;
    alone.tasks_to = with ? with->best : tasks_before;
    Cause cause = difference.cause;
    cause.tasks_from = without ? without->best : tasks_after;
    cause.tasks_to = tasks_after;
    // An input counts for what undoing it would do to the later run. A limit that was lifted only
    // lets other inputs decide, so it counts for no more than lifting it alone did.
    if (!without || (difference.held_before && with && Effect(alone) < Effect(cause)))
      cause = alone;
    if (Effect(cause) > 0 && tasks_before != tasks_after) {
      result.causes.push_back(cause);
    } else if (difference.held_before &&
               (alone.tasks_to - tasks_before) * (tasks_after - tasks_before) > 0) {
      // It held the earlier count, though the later run's own limit hides that.
      lifted.push_back(alone);
    } else {
      result.no_effect.push_back(cause);
      if (Effect(alone) > 0) masked.push_back(alone);
    }
  }
  // Changes of which each would have been enough hide one another.
  if (result.causes.empty() && tasks_before != tasks_after) {
    result.causes = masked;
    for (const Cause& cause : masked) {
      std::erase_if(result.no_effect, [&](const Cause& c) { return c.input == cause.input; });
    }
  }
  bool has_model = true;
  if constexpr (std::is_same_v<Model, MapModel>) {
    Mend(all, a.logged(), before.limited_by, b.logged());
    const auto cutting =
        tasks_before == tasks_after ? std::nullopt : CarryCutting(before, after, a, all);
    if (cutting) result.causes.push_back(*cutting);
    has_model = a.missing().empty();
    if (tasks_before != tasks_after && result.missing.empty()) {
      result.missing = has_model ? b.missing() : a.missing();
    }
  }
  std::ranges::stable_sort(result.causes, std::greater(), Effect);
  result.causes.insert(result.causes.end(), lifted.begin(), lifted.end());
  if (has_model) result.modelled = count(a, all, b);
  result.unaccounted = tasks_after - (result.modelled ? result.modelled->best : tasks_before);
  if (tasks_before == tasks_after) result.unaccounted = 0;
  return result;
}

}  // namespace

std::string Cause::Values() const { return Shown(before) + " → " + Shown(after); }

bool LacksAmLog(const Vertex& vertex) {
  return (vertex.route == Route::kUnknown || IsReducer(vertex)) && !vertex.parallelism &&
         !vertex.planned_tasks && !vertex.available_slots && vertex.groupings.empty() &&
         vertex.reduction.decision == Reduction::Decision::kNone;
}

Comparison Compare(const Vertex& before, const Vertex& after) {
  const auto counted = [](const Vertex& vertex) {
    return vertex.tasks >= 0 && vertex.tasks <= INT32_MAX;
  };
  if (!counted(before) || !counted(after)) return {.missing = "a log lacks the task count"};
  if (LacksAmLog(before) || LacksAmLog(after)) {
    return {.unaccounted = after.tasks.value_or(0) - before.tasks.value_or(0),
            .missing = "the AM's log, without which the cause cannot be told"};
  }
  if (IsReducer(before) != IsReducer(after)) {
    return {.unaccounted = after.tasks.value_or(0) - before.tasks.value_or(0),
            .missing = "only one of the two is known to be a reducer"};
  }
  return IsReducer(before) ? CompareWith<ReducerModel>(before, after)
                           : CompareWith<MapModel>(before, after);
}

}  // namespace tezlens

#include "rules/advice/target.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "rules/advice/map_model.h"
#include "rules/advice/reducer_model.h"
#include "rules/model/arithmetic.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// Enough for Tez to pack splits of an unknown size into about as many groups as it is asked for.
constexpr int64_t kSplitsPerTask = 4;

/// One way to set a count.
struct Lever {
  /// Adds the settings that ask Tez for `wanted` groups.
  std::function<void(int64_t wanted, SettingValues&)> pull;
  std::string reason;
  bool cuts_finer = false;
};

int64_t Miss(const TargetAdvice& advice, int64_t target) {
  return advice.prediction.tasks ? std::abs(advice.prediction.tasks->best - target) : INT64_MAX;
}

/// A round size limit at which Tez wants about `wanted` groups.
int64_t SizeFor(int64_t total_length, int64_t wanted) {
  const auto size = static_cast<int64_t>(static_cast<double>(total_length) / (wanted - 0.5)) + 1;
  const auto unit = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size)) / 256);
  return unit > 1 ? size / unit * unit : size;
}

/// The levers of a map vertex, those first that hold when the headroom or the data changes.
std::vector<Lever> MapLevers(const Vertex& vertex, const MapModel& model, const Change& base,
                             const Prediction& now) {
  const int64_t total = model.logged().total_length.value_or(0);
  const int64_t slots = now.slots.value_or(0);
  GroupingConfig config = model.logged().config;
  base.set.Read(kSplitCountKey, config.split_count);
  const bool min_known =
      base.set.Read(kMinSizeKey, config.min_size) || model.min_size().basis == SizeLimit::kKnown;
  const int64_t min_at_most = min_known ? config.min_size : model.min_size().high;
  const auto limit_size = [=](int64_t size, SettingValues& set) {
    set.Set(kMaxSizeKey, size);
    // Tez fails if min-size is above max-size, even where it would not apply it.
    if (size < min_at_most) set.Set(kMinSizeKey, std::min(size, config.min_size));
    if (config.split_count > 0) set.Set(kSplitCountKey, 0);
  };

  std::vector<Lever> levers;
  const bool sized = total > 0 && model.total_known();
  // ORC keeps its waves: they choose its split strategy, and with it the sizes that Tez is given.
  if (sized && model.honours_min_size() == true) {
    levers.push_back({[=](int64_t wanted, SettingValues& set) {
                        limit_size(SizeFor(total, wanted), set);
                        set.Set(kMinSizeKey, SizeFor(total, wanted));
                      },
                      "The count holds however busy the queue is, and grows with the data."});
  } else if (sized && slots > 0 && !vertex.orc) {
    levers.push_back({[=](int64_t wanted, SettingValues& set) {
                        limit_size(SizeFor(total, wanted), set);
                        const int digits =
                            std::max(1.0, std::ceil(std::log10(10.0 * slots / wanted)));
                        set.Set(kWavesKey, fmt::format("{:.{}f}", std::pow(10.0, -digits), digits));
                      },
                      "The count holds however busy the queue is, and grows with the data."});
  }
  levers.push_back({[](int64_t wanted, SettingValues& set) { set.Set(kSplitCountKey, wanted); },
                    "The count holds however busy the queue is, but it applies to every table of "
                    "the query and does not grow with the data."});
  if (slots <= 0 || vertex.orc) return levers;

  // Whole waves ask every release of Hive for the same number of splits.
  const int64_t directories = model.logged().directories;
  const auto ask_for_splits = [=](int64_t splits, SettingValues& set) {
    set.Set(kWavesKey, CeilDiv(CeilDiv(splits, directories) * directories, slots));
  };
  if (sized) {
    levers.push_back({[=](int64_t wanted, SettingValues& set) {
                        const int64_t size = SizeFor(total, wanted);
                        limit_size(size, set);
                        set.Set(kMinSizeKey, size).Set(kSplitMinSizeKey, size);
                        ask_for_splits(2 * wanted, set);
                      },
                      "Hive then cuts the files to the size of a task. The count holds while at "
                      "least half as much of the queue is free.",
                      true});
  } else if (const int64_t least_total = model.least_total(); least_total > 0) {
    levers.push_back({[=](int64_t wanted, SettingValues& set) {
                        const int64_t splits = kSplitsPerTask * wanted;
                        const uint64_t size = std::max<int64_t>(least_total / splits, 2);
                        set.Set(kSplitMinSizeKey, std::bit_floor(size)).Set(kSplitCountKey, wanted);
                        ask_for_splits(splits, set);
                      },
                      "Hive then cuts the files finer, and Tez packs the splits into this many "
                      "tasks for every table of the query.",
                      true});
  }
  return levers;
}

/// Bisects on the count asked for. The count made rises with it, though in steps.
TargetAdvice Search(const Lever& lever, int64_t target, const Change& base,
                    const Predictor& predict) {
  TargetAdvice best;
  int64_t low = 1;
  int64_t high = std::min<int64_t>(4 * target, INT32_MAX);
  for (int64_t wanted = target; low <= high; wanted = (low + high) / 2) {
    Change change = base;
    lever.pull(wanted, change.set);
    TargetAdvice tried{change.set, predict(change), false, lever.reason};
    if (!tried.prediction.tasks) return best.prediction.tasks ? best : tried;
    const int64_t tasks = tried.prediction.tasks->best;
    if (Miss(tried, target) < Miss(best, target)) best = std::move(tried);
    if (std::abs(tasks - target) <= target / 200) break;
    if (tasks < target) {
      low = wanted + 1;
    } else {
      high = wanted - 1;
    }
  }
  return best;
}

std::string HowToGetMoreSplits(const Vertex& vertex, const MapModel& model, int64_t target) {
  if (vertex.orc) {
    return fmt::format(
        "ORC is cut at stripes: lower mapreduce.input.fileinputformat.split.maxsize under the ETL "
        "strategy, or rewrite the table as {} files or more.",
        Commas(target));
  }
  if (model.shows_cutting()) {
    return "Its files can be split: for more splits, lower tez.grouping.min-size and raise "
           "tez.grouping.split-waves.";
  }
  return fmt::format(
      "Nothing shows that its files can be split, and gzip text cannot: rewrite the data as {} "
      "files or more, or in a splittable format.",
      Commas(target));
}

std::string WhyOutOfReach(const Vertex& vertex, const MapModel& model, int64_t target,
                          const Prediction& closest) {
  const int64_t tasks = closest.tasks ? closest.tasks->best : 0;
  if (tasks < target && tasks >= closest.splits.value_or(0)) {
    return fmt::format("A task needs at least one split, and this input gives {}. {}",
                       Counted(tasks, "split"), HowToGetMoreSplits(vertex, model, target));
  }
  if (tasks > target && vertex.groupings.size() > 1) {
    return fmt::format(
        "Each of the {} source groups takes at least one task. Store the partitions in one format "
        "to get fewer.",
        Commas(static_cast<int64_t>(vertex.groupings.size())));
  }
  return "Groups are made of whole splits, host by host, so the count moves in steps and this is "
         "the nearest. Smaller splits would make the steps finer.";
}

int64_t Tolerance(int64_t target) { return std::max<int64_t>(target / 10, 1); }

/// More tasks than there were files hang on whether those can be split, which small files do not
/// show. Returns the settings that get there if so, unless the log speaks against it.
std::optional<TargetAdvice> IfSplittable(const Lever& finer, TargetAdvice best, int64_t target,
                                         const Change& base, const Predictor& predict) {
  if (best.prediction.exact) return std::nullopt;
  if (Miss(best, target) > target / 10) {
    Change change = base;
    finer.pull(target, change.set);
    best = {change.set, predict(change), false, finer.reason};
  }
  if (!best.prediction.tasks || best.prediction.tasks->high < target - target / 10)
    return std::nullopt;
  best.if_splittable = true;
  return best;
}

TargetAdvice AdviseReducer(const ReducerModel& model, int64_t target, const Change& base,
                           const Predictor& predict) {
  if (model.fixed_by_plan()) {
    return {base.set, predict(base), false,
            "The plan fixes this count, as for a global aggregate, ORDER BY or a bucketed write. "
            "Only another query, such as one with SORT BY or DISTRIBUTE BY, changes it."};
  }
  Change change = base;
  change.set.Set(kReducersKey, target);
  return {change.set, predict(change), false,
          "This sets every reducer of the query and turns auto-reduce off, except for a global "
          "aggregate, ORDER BY or a bucketed write."};
}

TargetAdvice AdviseMap(const Vertex& vertex, const MapModel& model, int64_t target,
                       const Change& base, const Predictor& predict) {
  const Prediction now = predict(base);
  TargetAdvice best;
  const std::vector<Lever> levers = MapLevers(vertex, model, base, now);
  for (const Lever& lever : levers) {
    TargetAdvice found = Search(lever, target, base, predict);
    // A later lever must do clearly better.
    if (best.set.empty() || Miss(found, target) < Miss(best, target) - target / 50) {
      best = std::move(found);
    }
    if (Miss(best, target) <= target / 20) break;
  }
  if (!best.prediction.tasks) {
    const std::string& why = best.prediction.missing + best.prediction.failure;
    return {base.set, best.prediction, false, "No settings can be advised: " + why + "."};
  }
  if (levers.back().cuts_finer && !model.shows_cutting() &&
      target - target / 10 > model.LoggedSplits()) {
    if (auto advice = IfSplittable(levers.back(), best, target, base, predict)) return *advice;
  }
  if (Miss(best, target) > Tolerance(target)) {
    best.reason = WhyOutOfReach(vertex, model, target, best.prediction);
    if (now.tasks && now.tasks->best == best.prediction.tasks->best) {
      return {base.set, now, false, best.reason};
    }
  }
  return best;
}

TargetAdvice Judged(TargetAdvice advice, int64_t target) {
  advice.reached = Miss(advice, target) <= Tolerance(target);
  return advice;
}

}  // namespace

TargetAdvice AdviseTarget(const Vertex& vertex, int64_t target) {
  return AdviseTarget(vertex, target, {}, {}, {});
}

TargetAdvice AdviseTarget(const Vertex& vertex, int64_t target, const Change& base,
                          const SettingValues& known, const Predictor& predict) {
  target = std::clamp<int64_t>(target, 1, INT32_MAX);
  const auto predictor = [&](const auto& model) -> Predictor {
    if (predict) return predict;
    return [&model](const Change& change) { return model.Predict(change); };
  };
  if (IsReducer(vertex)) {
    const ReducerModel model(vertex, known);
    return Judged(AdviseReducer(model, target, base, predictor(model)), target);
  }
  const MapModel model(vertex, known);
  return Judged(AdviseMap(vertex, model, target, base, predictor(model)), target);
}

}  // namespace tezlens

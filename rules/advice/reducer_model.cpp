#include "rules/advice/reducer_model.h"

#include <fmt/core.h>

#include "rules/model/arithmetic.h"
#include "rules/model/java.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// The count that runs, given Hive's estimate.
Estimate FromEstimate(int64_t estimate, const ReducerInputs& inputs) {
  if (!inputs.auto_parallel) return Estimate::Exactly(estimate);
  const int64_t least = ScaledReducers(estimate, inputs.min_factor, inputs.max_reducers);
  const int64_t planned = ScaledReducers(estimate, inputs.max_factor, inputs.max_reducers);
  // From Hive 2.3, a count that could not shrink far is fixed.
  if (least >= planned || static_cast<float>(estimate) * inputs.min_factor < 1) {
    return Estimate::Exactly(std::max(estimate, planned));
  }
  if (!inputs.expected_bytes) {
    return {AutoReduced(planned, std::max(estimate, least)), least, planned};
  }
  return Estimate::Exactly(AutoReduced(
      planned, WantedReducers(*inputs.expected_bytes, inputs.bytes_per_reducer, least)));
}

bool TezHadAutoReduceOn(const Reduction& reduction) {
  return reduction.auto_parallel == true || reduction.decision != Reduction::Decision::kNone;
}

int64_t Times(double reducers, int64_t bytes) {
  return java::Cast<int64_t>(reducers * static_cast<double>(bytes));
}

}  // namespace

std::optional<int64_t> LoggedBytesPerReducer(const Vertex& vertex) {
  const Reduction& reduction = vertex.reduction;
  // With auto-reduce off, Tez logs its own default, which Hive never used.
  if (!TezHadAutoReduceOn(reduction) || reduction.target_bytes <= 0) return std::nullopt;
  return reduction.target_bytes;
}

std::optional<bool> ShownAutoReduce(const Vertex& vertex) {
  const Reduction& reduction = vertex.reduction;
  if (TezHadAutoReduceOn(reduction)) return true;
  if (!vertex.planned_tasks) return std::nullopt;
  // Only auto-reduce makes Hive plan more than it estimated.
  if (reduction.origin == Reduction::Origin::kEstimated && reduction.estimate &&
      *vertex.planned_tasks > *reduction.estimate) {
    return true;
  }
  // From Hive 2.3 it is turned off for a vertex that could not shrink far.
  const bool small = *vertex.planned_tasks < kDefaultMaxFactor / kDefaultMinFactor;
  if (!reduction.auto_parallel.has_value() || (small && !reduction.estimate)) return std::nullopt;
  return false;
}

ReducerModel::ReducerModel(const Vertex& vertex, const SettingValues& known)
    : tasks_(vertex.tasks), limited_by_(vertex.limited_by) {
  const Reduction& reduction = vertex.reduction;
  const SettingValues settings = KnownSettings(vertex, known);
  settings.Read(kBytesPerReducerKey, logged_.bytes_per_reducer);
  settings.Read(kMaxReducersKey, logged_.max_reducers);
  settings.Read(kAutoReduceKey, logged_.auto_parallel);
  settings.Read(kMinFactorKey, logged_.min_factor);
  settings.Read(kMaxFactorKey, logged_.max_factor);
  const std::optional<bool> shown_auto = ShownAutoReduce(vertex);
  logged_.auto_parallel |= shown_auto == true;
  if (const auto bytes = LoggedBytesPerReducer(vertex)) {
    logged_.bytes_per_reducer = *bytes;
  }
  const auto assume = [&](std::string_view key, const std::string& value) {
    if (settings.States(key)) return;
    baselines_.emplace_back(
        key, fmt::format("The log does not show {} for this query. The answer assumes that it was "
                         "{}, {}, and stands or falls with that; --conf can give the real value.",
                         key, value,
                         settings.Presumed(key) ? "as in the AM's configuration" : "the default"));
  };
  if (!LoggedBytesPerReducer(vertex)) {
    assume(kBytesPerReducerKey, Commas(logged_.bytes_per_reducer));
  }
  if (!shown_auto.has_value()) {
    assume(kAutoReduceKey, logged_.auto_parallel ? "true" : "false");
  }
  logged_.expected_bytes =
      reduction.expected_bytes ? reduction.expected_bytes : vertex.counters.shuffle_bytes;
  if (logged_.expected_bytes < 0) logged_.expected_bytes.reset();

  const int64_t planned =
      vertex.planned_tasks.value_or(reduction.before.value_or(tasks_.value_or(0)));
  if (planned < 1 || planned > INT32_MAX) return;
  fixed_by_plan_ = reduction.origin == Reduction::Origin::kPlan;
  maybe_fixed_ = reduction.origin == Reduction::Origin::kUnknown && !logged_.auto_parallel;
  if (reduction.origin == Reduction::Origin::kUser) {
    logged_.forced = planned;
    return;
  }
  logged_.max_reducers = std::max(logged_.max_reducers, planned);
  const bool capped = planned == logged_.max_reducers;
  const double factor = logged_.auto_parallel && logged_.max_factor > 0 ? logged_.max_factor : 1;
  const double estimate =
      std::max(1.0, reduction.estimate ? *reduction.estimate : std::ceil(planned / factor));
  const int64_t bytes = logged_.bytes_per_reducer;
  const bool unbounded = capped && reduction.estimate.value_or(planned) >= planned;
  logged_.planned_bytes = {Times(estimate - 0.5, bytes), java::Add(Times(estimate - 1, bytes), 1),
                           unbounded ? INT64_MAX : Times(estimate, bytes)};
  // One reducer is planned for any smaller size, so what really came is the better guess.
  if (estimate == 1 && logged_.expected_bytes)
    logged_.planned_bytes->best = std::clamp<int64_t>(*logged_.expected_bytes, 1, bytes);
}

Prediction ReducerModel::Count(const ReducerInputs& inputs) const {
  if ((inputs == logged_ || fixed_by_plan_) && tasks_) {
    return {.tasks = Estimate::Exactly(*tasks_), .limited_by = limited_by_};
  }
  if (inputs == logged_) return {.missing = "the log lacks the task count"};
  Prediction result{.limited_by = Limit::kPlan};
  if (inputs.forced > 0) {
    result.tasks = Estimate::Exactly(inputs.forced);
    return result;
  }
  if (!inputs.planned_bytes) {
    return {.missing = "the log does not show how much data Hive planned this reducer for"};
  }
  const auto estimate = [&](int64_t bytes) {
    return std::clamp<int64_t>(CeilDiv(bytes, inputs.bytes_per_reducer), 1, inputs.max_reducers);
  };
  const int64_t best = estimate(inputs.planned_bytes->best);
  const int64_t low = estimate(inputs.planned_bytes->low);
  const int64_t high = estimate(inputs.planned_bytes->high);
  Estimate tasks = FromEstimate(best, inputs);
  tasks.Cover(FromEstimate(high, inputs));
  // Tez merges whole partitions, so the count does not rise steadily with the estimate.
  const int64_t step = std::max<int64_t>((high - low) / 256, 1);
  for (int64_t between = low; between < high; between += step) {
    tasks.Cover(FromEstimate(between, inputs));
  }
  if (inputs.auto_parallel &&
      tasks.best < ScaledReducers(best, inputs.max_factor, inputs.max_reducers)) {
    result.limited_by = Limit::kAutoReduce;
  }
  result.tasks = tasks;
  return result;
}

Prediction ReducerModel::Predict(const Change& change) const {
  ReducerInputs inputs = logged_;
  change.set.Read(kReducersKey, inputs.forced);
  change.set.Read(kBytesPerReducerKey, inputs.bytes_per_reducer);
  change.set.Read(kMaxReducersKey, inputs.max_reducers);
  change.set.Read(kAutoReduceKey, inputs.auto_parallel);
  change.set.Read(kMinFactorKey, inputs.min_factor);
  change.set.Read(kMaxFactorKey, inputs.max_factor);
  if (inputs.forced <= 0) inputs.forced = -1;
  Prediction result = Count(inputs);
  if (!result.tasks || !tasks_) return result;
  // Even "unchanged" rests on the baseline.
  for (const auto& [key, note] : baselines_) {
    if (!fixed_by_plan_ && inputs.forced <= 0 && change.set.contains(key)) {
      result.notes.push_back(note);
    }
  }
  if (inputs == logged_) return result;
  if (fixed_by_plan_) {
    result.notes.emplace_back("The query's plan fixes this count, whatever the settings.");
    return result;
  }
  if (maybe_fixed_ && result.tasks->best != *tasks_) {
    // One reducer is most often a global aggregate or sort.
    if (*tasks_ == 1) result.tasks->Cover(Estimate::Exactly(1));
    result.notes.emplace_back(
        "This holds unless the plan fixes the count, as for a global aggregate, ORDER BY or a "
        "bucketed write; the log does not show which.");
  }
  return result;
}

}  // namespace tezlens

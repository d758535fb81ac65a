#include "src/render/explain_reducers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "rules/model/java.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// The query's own value comes before its session's.
const StatedSetting* Stated(const Dag& dag, std::string_view key) {
  const auto found = std::ranges::find(dag.stated_settings, key, &StatedSetting::key);
  return found == dag.stated_settings.end() ? nullptr : &*found;
}

int64_t NumberIn(const StatedSetting* setting, int64_t otherwise) {
  return setting == nullptr ? otherwise : std::strtoll(setting->value.c_str(), nullptr, 10);
}

/// Hive estimates the rows' size before any compression.
std::optional<int64_t> InputThatCame(const Vertex& v) {
  if (v.state != "SUCCEEDED") return std::nullopt;
  const std::optional<int64_t> plain = v.counters.all["SHUFFLE_BYTES_DECOMPRESSED"];
  return plain > 0 ? plain : std::optional<int64_t>(v.counters.shuffle_bytes);
}

}  // namespace

std::string DescribeExpectedInput(const Dag& dag, const Vertex& v) {
  using Origin = Reduction::Origin;
  const Reduction& r = v.reduction;
  const bool estimated = r.origin == Origin::kEstimated;
  const int64_t planned = v.planned_tasks.value_or(0);
  const StatedSetting* fixed = Stated(dag, kReducersKey);
  // One reducer is as often the plan's, for an ORDER BY or a global aggregate.
  if (v.route != Route::kReducer || v.verdict == Verdict::kMismatch ||
      (!estimated && (r.origin != Origin::kUnknown || planned < 2 || NumberIn(fixed, -1) > 0)))
    return "";
  const StatedSetting* size = Stated(dag, kBytesPerReducerKey);
  const int64_t each = NumberIn(size, kDefaultBytesPerReducer);
  // Auto-reduce plans more reducers than the estimate, so the bound holds there too.
  const int64_t count = estimated ? r.estimate.value_or(planned) : planned;
  if (each <= 0 || count <= 0) return "";
  const bool capped = count >= NumberIn(Stated(dag, kMaxReducersKey), kDefaultMaxReducers);
  const int64_t bound = java::Cast<int64_t>(static_cast<double>(each) *
                                            static_cast<double>(capped ? count - 1 : count));
  const std::optional<int64_t> came = InputThatCame(v);
  const bool surprise = came && (capped ? *came < bound : *came > bound);
  const bool certain = estimated || (fixed != nullptr && fixed->of_dag);
  const std::string_view basis =
      size == nullptr ? "the default" : (size->of_dag ? "the query's" : "the session's");
  return fmt::format(
      "{} expected {} {}{}.\nThat is {} a reducer, by {} {}.",
      certain ? "So Hive" : "Unless a SET or a bucketed table fixed that, Hive",
      capped ? "more than" : "at most", HumanBytes(bound),
      came ? fmt::format(", {} {} came", surprise ? "but" : "and", HumanBytes(*came)) : "",
      HumanBytes(each), basis, kBytesPerReducerKey);
}

}  // namespace tezlens

// A reducer: the optimiser's estimate, the factor and cap on it, and Tez's cut at run time.

#include <fmt/core.h>

#include "rules/checks/chain.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens {
namespace {

using Decision = Reduction::Decision;

/// Nothing ties a reduce sink to a vertex for certain, so this step is never a mismatch.
void CheckPlan(const Vertex& v, Chain& chain) {
  const Reduction& r = v.reduction;
  if (!r.estimate || !v.planned_tasks) return;
  const std::string count = Commas(*r.estimate);
  const int64_t planned = *v.planned_tasks;
  if (planned == *r.estimate) {
    const std::string_view origin =
        r.origin == Reduction::Origin::kUser   ? "set by mapreduce.job.reduces"
        : r.origin == Reduction::Origin::kPlan ? "fixed by the plan"
                                               : "estimated from statistics";
    chain.Equal("plan", fmt::format("{} = {}", origin, count), planned, v.planned_tasks);
    return;
  }
  const int64_t scaled = ScaledReducers(*r.estimate, kDefaultMaxFactor, INT32_MAX);
  const bool estimated = r.origin == Reduction::Origin::kEstimated;
  std::string formula = fmt::format("{} estimated × {} for auto-reduce", count, kDefaultMaxFactor);
  if (estimated && planned == std::min(scaled, kDefaultMaxReducers)) {
    formula += fmt::format("{} {}", planned < scaled ? ", capped at" : " =", Commas(planned));
    chain.Add("plan", formula, v.planned_tasks, Step::kAssumed).recomputed = planned;
  } else {
    chain.Add("plan",
              fmt::format("{} for the reduce sink; another factor, cap or step made {}", count,
                          Commas(planned)),
              v.planned_tasks, Step::kAssumed);
  }
}

/// Returns the count that Tez's decision leaves.
std::optional<int64_t> CheckCut(const Vertex& v, Chain& chain) {
  const Reduction& r = v.reduction;
  const Number& planned = r.before ? r.before : v.planned_tasks;
  const Number& left = r.decision == Decision::kReduced ? r.after : planned;
  if (!r.expected_bytes || r.target_bytes.value_or(0) <= 0 || planned.value_or(0) <= 0 || !left) {
    chain.Missing("auto_reduce", left, "the AM's 'Expected output' line");
    return left;
  }
  const int64_t wanted =
      WantedReducers(*r.expected_bytes, *r.target_bytes, r.min_tasks.value_or(1));
  const int64_t count = AutoReduced(*planned, wanted);
  std::string formula =
      fmt::format("{} B ÷ {} B a task", Commas(*r.expected_bytes), Commas(*r.target_bytes));
  if (r.min_tasks > 1) formula += fmt::format(", at least {},", Commas(*r.min_tasks));
  formula +=
      count == *planned
          ? fmt::format(" wants {}: more than half of {}, so no cut", Commas(wanted), Commas(count))
          : fmt::format(" wants {}: {} merged {} to a task = {}", Commas(wanted), Commas(*planned),
                        Commas(*planned / wanted), Commas(count));
  Step& step = chain.Equal("auto_reduce", formula, count, left);
  if (!r.min_tasks && *left > count) chain.Excuse(step, "the AM's 'minTaskParallelism' line");
  if (r.min_tasks) chain.Confirm("auto_reduce", "the count wanted", wanted, r.wanted);
  chain.Confirm("auto_reduce", "the planned count", v.planned_tasks, r.before);
  return left;
}

}  // namespace

void CheckReducer(Vertex& vertex) {
  Chain chain(vertex);
  const Reduction& r = vertex.reduction;
  const bool cut =
      r.decision == Decision::kReduced || (vertex.tasks && vertex.planned_tasks > *vertex.tasks);
  if (cut || vertex.planned_tasks) vertex.limited_by = cut ? Limit::kAutoReduce : Limit::kPlan;
  CheckPlan(vertex, chain);
  const std::optional<int64_t> expected =
      r.decision == Decision::kNone ? vertex.planned_tasks : CheckCut(vertex, chain);
  if (r.decision == Decision::kNone &&
      (cut || (expected && vertex.parallelism.value_or(*expected) != *expected))) {
    chain.Missing("auto_reduce", vertex.tasks, "the AM's 'Reducing auto parallelism' line");
    return;
  }
  if (!expected || !vertex.parallelism) return chain.StatedOnce();
  chain.Equal("tasks", fmt::format("{} = {}", cut ? "as cut" : "as planned", Commas(*expected)),
              *expected, vertex.parallelism);
}

}  // namespace tezlens

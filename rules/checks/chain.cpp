#include "rules/checks/chain.h"

#include <fmt/core.h>

#include "rules/units.h"

namespace tezlens {

Step& Chain::Add(std::string_view name, std::string formula, const Number& logged,
                 Step::Result result) {
  return vertex_.steps.emplace_back(Step{.name = name,
                                         .bucket = bucket_,
                                         .formula = std::move(formula),
                                         .logged = logged,
                                         .result = result});
}

Step& Chain::Equal(std::string_view name, std::string formula, int64_t recomputed,
                   const Number& logged) {
  Step& step = Within(name, std::move(formula), recomputed, recomputed, logged);
  step.recomputed = recomputed;
  step.low = step.high = std::nullopt;
  if (step.result == Step::kInRange) step.result = Step::kOk;
  return step;
}

Step& Chain::Within(std::string_view name, std::string formula, int64_t low, int64_t high,
                    const Number& logged) {
  const bool holds = logged && *logged >= low && *logged <= high;
  Step& step = Add(name, std::move(formula), logged, holds ? Step::kInRange : Step::kMismatch);
  step.low = low;
  step.high = high;
  if (!logged) {
    Excuse(step, "the lines after the last one shown");
  } else if (!holds && vertex_.ambiguous) {
    Excuse(step, "thread names, which tell one vertex's lines from another's");
  }
  return step;
}

void Chain::Confirm(std::string_view name, std::string_view what, std::optional<int64_t> expected,
                    const Number& logged) {
  if (!expected || !logged || *expected == *logged) return;
  Equal(name, fmt::format("{} = {}", what, Commas(*expected)), *expected, logged);
}

Step& Chain::Missing(std::string_view name, const Number& logged, std::string_view line,
                     std::string_view remedy) {
  if (std::ranges::count(vertex_.gaps, line, &Gap::line) == 0)
    vertex_.gaps.push_back({line, remedy});
  return Add(name, fmt::format("unknown: needs {}", line), logged, Step::kUnknown);
}

void Chain::StatedOnce() {
  if (vertex_.planned_tasks && vertex_.state) {
    Add("tasks", "as planned; no change is logged up to its end", vertex_.tasks, Step::kAssumed);
  } else {
    Missing("tasks", vertex_.tasks, "the AM's lines on creating and finishing this vertex");
  }
}

void Chain::Excuse(Step& step, std::string_view line) {
  if (step.result != Step::kMismatch) return;
  step.result = Step::kUnknown;
  if (std::ranges::count(vertex_.gaps, line, &Gap::line) == 0)
    vertex_.gaps.push_back({line, kGetAmLog});
}

}  // namespace tezlens

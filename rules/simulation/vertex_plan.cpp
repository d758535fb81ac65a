#include "rules/simulation/vertex_plan.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "rules/simulation/averages.h"

namespace tezlens::simulation {
namespace {

/// What spilling does to the time of tasks that are planned anew.
class Spilling {
 public:
  Spilling(const MeasuredVertex& vertex, const VertexChange& change) {
    const std::optional<double> seen = SpilledBufferMb(vertex);
    before_mb_ = seen.value_or(change.sort_mb_before.value_or(INT32_MAX));
    after_mb_ = before_mb_;
    // If Tez gave less than was set, to share the heap, setting more does nothing.
    const bool capped = seen && change.sort_mb_before > 2 * *seen;
    if (change.sort_mb)
      after_mb_ = capped ? std::min<double>(*change.sort_mb, *seen) : *change.sort_mb;
    spilled_ = seen.has_value();

    // Each pass of the final merge writes the output once more, and joins this many spills.
    const double spills =
        1 +
        SumOf(vertex.tasks, &MeasuredTask::spills) /
            std::max(SumOf(vertex.tasks, [](const MeasuredTask& task) { return task.spills > 0; }),
                     1.0);
    if (vertex.extra_writes > 1.2)
      merge_factor_ = std::max(std::pow(spills, 1 / vertex.extra_writes), 2.0);

    // No counter times a write. It counts as a share of the task's other work, but never as very
    // slow.
    constexpr double kUsualCost = 0.6;
    constexpr double kSlowestMsForMb = 500;
    cost_ = kUsualCost * std::pow(2.5, change.luck) * (seen ? 1 : vertex.cpu_share);
    const double slowest_ms = kSlowestMsForMb * SumOf(vertex.tasks, &MeasuredTask::output_mb);
    const double other_ms =
        SumOf(vertex.tasks, [](const MeasuredTask& task) { return task.ms - task.waited_ms; }) -
        vertex.extra_writes * slowest_ms;
    if (other_ms > 0) cost_ = std::min(cost_, slowest_ms / other_ms);
  }

  /// Each is how many times as long a task takes as without spills.
  double Before(const MeasuredTask& task) const { return With(task.spills + 1); }
  double After(double output_mb) const {
    const bool known = spilled_ || before_mb_ < INT32_MAX || after_mb_ < before_mb_;
    return known ? With(std::ceil(output_mb / after_mb_)) : 1;
  }

 private:
  double With(double spills) const {
    return spills <= 1 ? 1 : 1 + cost_ * std::max(std::log(spills) / std::log(merge_factor_), 1.0);
  }

  double before_mb_;
  double after_mb_;
  double merge_factor_ = 100;
  double cost_;
  bool spilled_;
};

/// A used container fetches its next task at once, unless Tez keeps it waiting for a task whose
/// data is nearer. That befalls the last tasks, when few are left to choose from.
struct Handovers {
  Handovers(const MeasuredVertex& vertex, int luck) : prompt_ms(120 * std::pow(3.0, luck)) {
    constexpr double kPromptMs = 350;
    constexpr double kLongestMs = 2000;
    double prompt = 1;
    double delayed = 0;
    for (const MeasuredTask& task : vertex.tasks) {
      if (task.launch >= 0) continue;
      const bool waited = task.handover_ms > kPromptMs;
      (waited ? delayed_ms : prompt_ms) += std::min(task.handover_ms, kLongestMs);
      ++(waited ? delayed : prompt);
    }
    prompt_ms /= prompt;
    delayed_ms /= std::max(delayed, 1.0);
    // A few tasks are all among the last.
    delayed_share = delayed / (prompt + delayed + 10);
  }

  double Of(size_t task, size_t tasks) const {
    return task + std::ceil(delayed_share * tasks) >= tasks ? delayed_ms : prompt_ms;
  }

  double prompt_ms;
  double delayed_ms = 0;
  double delayed_share = 0;
};

}  // namespace

std::optional<double> SpilledBufferMb(const MeasuredVertex& vertex) {
  std::vector<double> sizes;
  for (const MeasuredTask& task : vertex.tasks) {
    if (task.spills > 0) sizes.push_back(task.output_mb / (task.spills + 0.5));
  }
  return sizes.empty() ? std::nullopt : std::optional(Median(sizes));
}

VertexPlan PlanVertex(const MeasuredVertex& vertex, const VertexCosts& costs,
                      const VertexChange& change) {
  VertexPlan plan{.after = vertex.after, .load_ms = costs.load_ms * change.stretch};
  const size_t logged = vertex.tasks.size();
  const Handovers handovers(vertex, change.luck);
  const Spilling spilling(vertex, change);
  const double total_size = std::max(SumOf(vertex.tasks, &MeasuredTask::size), 1.0);
  if (change.shares.empty()) {
    plan.tasks.reserve(logged);
    for (size_t i = 0; i < logged; ++i) {
      const MeasuredTask& task = vertex.tasks[i];
      const double spills =
          change.sort_mb ? spilling.After(task.output_mb) / spilling.Before(task) : 1;
      const double ms = (costs.fixed_ms + costs.variable_ms[i] * change.stretch) * spills +
                        change.added_ms * task.size / total_size;
      // A long wait was for the end of another task, on the host that Tez wanted.
      const double handover_ms = task.handover_ms * (task.handover_ms > 1000 ? spills : 1);
      plan.tasks.push_back(
          {std::max(ms, 0.0) + task.lost_ms, task.launch < 0 ? handover_ms : handovers.prompt_ms});
    }
    return plan;
  }

  std::vector<double> work(logged);
  for (size_t i = 0; i < logged; ++i)
    work[i] = costs.variable_ms[i] / spilling.Before(vertex.tasks[i]);
  const double total_ms = std::max(SumOf(work, std::identity()), 1.0);
  const double output_mb = SumOf(vertex.tasks, &MeasuredTask::output_mb);
  // New tasks differ in speed as the logged ones did. Larger ones average some of that out.
  const size_t tasks = change.shares.size();
  const double spread = std::min(1.0, 1.0 * tasks / logged);
  std::vector<double> weights(tasks);
  for (size_t i = 0; i < tasks; ++i) {
    const size_t like = i * logged / tasks;
    const double expected_ms = total_ms * vertex.tasks[like].size / total_size;
    const double pace = (work[like] + costs.fixed_ms + 1) / (expected_ms + costs.fixed_ms + 1);
    weights[i] = change.shares[i] * (1 + spread * (std::clamp(pace, 0.5, 2.0) - 1));
  }
  const double ms_for_weight = change.stretch * total_ms / SumOf(weights, std::identity());
  plan.tasks.reserve(tasks);
  for (size_t i = 0; i < tasks; ++i) {
    const double spills = spilling.After(output_mb * change.shares[i]);
    plan.tasks.push_back(
        {costs.fixed_ms + weights[i] * ms_for_weight * spills + change.added_ms * change.shares[i],
         handovers.Of(i, tasks)});
  }
  // An attempt that failed is taken to fail again, as far into its task.
  for (size_t i = 0; i < logged; ++i)
    plan.tasks[i * tasks / logged].work_ms += vertex.tasks[i].lost_ms * logged / tasks;
  return plan;
}

}  // namespace tezlens::simulation

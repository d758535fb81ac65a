#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"

namespace tezlens::long_tasks_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A vertex's median task takes `median_minutes` or more. Time spent waiting for upstream vertices does
not count.

### Why it matters

A preempted or failed attempt loses all that time, and the last wave leaves most slots idle for long.

### What to change

The finding gives the settings for tasks of about `target_minutes`, or half of `median_minutes` if
that is less.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  const TaskTimes& times = subject.times;
  if (vertex.tasks.value_or(1) == 0) return Judgement::NotApplicable();
  const double slow = rule["median_minutes"] * kMinute;
  if (!times.known) {
    const bool brief = vertex.duration_ms && *vertex.duration_ms < slow;
    return brief ? Judgement::Quiet() : Judgement::Unknown(kNoTaskTimes);
  }
  if (times.median_ms < slow) return Judgement::Quiet();

  Finding finding{
      .message = fmt::format("The median task took {}.", TaskTimeText(times, times.median_ms)),
      .evidence = {MedianTime(times)},
      .advice = "Give each task less work."};
  if (vertex.tasks) finding.evidence.push_back(Logged("tasks", vertex.tasks));
  AdviseTasks(finding,
              TasksTaking(std::min(rule["target_minutes"] * kMinute, slow / 2), vertex, times));
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "long-tasks",
    .severity = Severity::kWarning,
    .summary = "Tasks that run for a very long time",
    .doc = kDoc,
    .thresholds = {{"median_minutes", 30, "The shortest median task that fires"},
                   {"target_minutes", 5, "The task time that the advice aims at"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::long_tasks_rule

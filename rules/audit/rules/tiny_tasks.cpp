#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/units.h"

namespace tezlens::tiny_tasks_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A vertex has `min_tasks` or more, and its median task takes under `median_seconds`.

### Why it matters

Scheduling and starting a task then costs about as much as its work, and each task adds an output
that the next vertex must fetch.

### What to change

The finding gives the settings for tasks of about `target_seconds`, or twice `median_seconds` if
that is more.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (!vertex.tasks) return Judgement::Unknown(kNoTaskCount);
  if (*vertex.tasks < rule["min_tasks"]) return Judgement::Quiet();
  // With the wait for upstream vertices, in which a reducer may have fetched much of its input.
  const TaskTimes times(vertex);
  if (!times.known) return Judgement::Unknown(kNoTaskTimes);
  if (times.median_ms >= rule["median_seconds"] * kSecond) return Judgement::Quiet();

  Finding finding{
      .message = fmt::format("The median of {} took only {}.", Counted(*vertex.tasks, "task"),
                             HumanDuration(times.median_ms)),
      .evidence = {Logged("tasks", vertex.tasks), MedianTime(times)},
      .advice = "Give each task more work."};
  const double target = std::max(rule["target_seconds"], 2 * rule["median_seconds"]);
  AdviseTasks(finding, TasksTaking(target * kSecond, vertex, times));
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "tiny-tasks",
    .severity = Severity::kWarning,
    .summary = "Very many tasks that each do almost nothing",
    .doc = kDoc,
    .thresholds = {{"min_tasks", 500, "The fewest tasks that fire"},
                   {"median_seconds", 10, "Fires below this median"},
                   {"target_seconds", 30, "The task time that the advice aims at"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::tiny_tasks_rule

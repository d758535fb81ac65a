#include <fmt/core.h>

#include "rules/audit/measures.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Among `min_tasks` or more, the slowest task takes `ratio` times the median and at least `seconds`.
Time spent waiting for upstream vertices does not count. Where the tasks' counters are logged, the
finding says whether the slow task had more input than the median one.

### Why it matters

The vertex, and all that follows it, waits for that task while the other containers are idle.

### What to change

If a reducer had more input, find the heavy key (often NULL or a default) and filter or salt it. If a
scan had, look for a large unsplittable file. With like input, suspect the node, or rows that
multiply in a join.
)";

/// Says whether the slow task's input explains its time.
void WeighInputs(Finding& finding, const Vertex& vertex, const TaskTimes& times) {
  constexpr double kMuchMore = 2;
  const auto input = !ReadsFiles(vertex)         ? &Task::shuffle_bytes
                     : times.slowest->bytes_read ? &Task::bytes_read
                                                 : &Task::split_bytes;
  const std::optional<int64_t> slowest = times.slowest->*input;
  const std::optional<int64_t> median = times.median->*input;
  if (!slowest || !median) return;
  finding.evidence.push_back(
      Logged("input of the slowest", {*slowest, times.slowest->at}, Evidence::kBytes));
  finding.evidence.push_back(
      Logged("input of the median", {*median, times.median->at}, Evidence::kBytes));
  if (*slowest > kMuchMore * *median) {
    finding.message +=
        fmt::format(" It had {} of input against {}.", HumanBytes(*slowest), HumanBytes(*median));
    return;
  }
  finding.message += " The size of its input does not explain that.";
  finding.advice =
      "Look at the task's node, its retries and its GC time, or for rows that multiply "
      "in a join. tez.am.speculation.enabled gets round a slow node.";
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const auto& [dag, vertex, times, shape_id, advised_by] = subject;
  const double slow = rule["seconds"] * kSecond;
  if (vertex.tasks && *vertex.tasks < rule["min_tasks"]) return Judgement::NotApplicable();
  if (!times.known || times.timed < rule["min_tasks"]) {
    const bool brief = vertex.duration_ms && *vertex.duration_ms < slow;
    return brief ? Judgement::Quiet() : Judgement::Unknown(kNoTaskTimes);
  }
  if (times.slowest_ms < slow || times.slowest_ms < rule["ratio"] * times.median_ms) {
    return Judgement::Quiet();
  }

  Finding finding{
      .message =
          fmt::format("Task {} took {}, {} the median of {}.", times.slowest->index,
                      TaskTimeText(times, times.slowest_ms),
                      Times(times.slowest_ms, times.median_ms), Counted(times.timed, "task")),
      .evidence = {Recomputed("slowest task", times.slowest_ms, Evidence::kMilliseconds,
                              times.slowest->at),
                   MedianTime(times)},
      .advice = ReadsFiles(vertex)
                    ? "Look for a file that is far larger than the rest, or not splittable."
                    : "Count the rows for each join or grouping key. Filter or salt the heavy one, "
                      "which is "
                      "often NULL; more reducers will not split a key."};
  WeighInputs(finding, vertex, times);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "skew",
    .severity = Severity::kWarning,
    .summary = "One task far slower than the rest",
    .doc = kDoc,
    .thresholds = {{"ratio", 4, "The least ratio of the slowest task to the median that fires"},
                   {"seconds", 60, "The shortest slowest task that fires"},
                   {"min_tasks", 10, "The fewest tasks that are compared"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens

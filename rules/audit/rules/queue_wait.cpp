#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

The median task of a vertex's first wave waited `seconds` or more for a container, and longer than
the median task of that wave ran. The first wave is the tasks that started before any had ended; later
ones wait by design. Time in which other vertices of the same DAG ran tasks does not count.

### Why it matters

The query was slow because the queue was full, and no tuning of its task counts would help.

### What to change

Run it at a quieter time or in another queue (`tez.queue.name`), or raise the queue's capacity or user
limit. A smaller `hive.tez.container.size` fits into smaller gaps.
)";

std::vector<const Task*> FirstWave(const Vertex& vertex) {
  std::vector<const Task*> wave;
  int64_t first_end = std::numeric_limits<int64_t>::max();
  for (const Task& task : vertex.task_list) {
    if (task.duration_ms()) first_end = std::min(first_end, *task.finished_at);
  }
  for (const Task& task : vertex.task_list) {
    if (!task.duration_ms() || task.scheduled_at < 0 || task.scheduled_at > task.started_at)
      continue;
    if (task.started_at < first_end || task.finished_at == first_end) wave.push_back(&task);
  }
  return wave;
}

int64_t Wait(const Task* task) { return *task->started_at - *task->scheduled_at; }
int64_t RunTime(const Task* task) { return *task->duration_ms(); }

const Task* MedianBy(std::vector<const Task*>& tasks, int64_t (*measure)(const Task*)) {
  const auto middle = tasks.begin() + std::ssize(tasks) / 2;
  std::ranges::nth_element(tasks, middle, {}, measure);
  return *middle;
}

/// For how much of a task's wait the DAG's other vertices held containers.
int64_t BehindOwnDag(const Subject& subject, const Task& waiting) {
  std::vector<std::pair<int64_t, int64_t>> spans;
  for (const Vertex& other : subject.dag.vertices) {
    if (&other == &subject.vertex) continue;
    for (const Task& task : other.task_list) {
      if (task.duration_ms()) spans.emplace_back(*task.started_at, *task.finished_at);
    }
  }
  std::ranges::sort(spans);
  int64_t busy = 0;
  int64_t counted_to = *waiting.scheduled_at;
  for (const auto& [start, end] : spans) {
    const int64_t from = std::max(start, counted_to);
    const int64_t to = std::min(end, *waiting.started_at);
    if (from >= to) continue;
    busy += to - from;
    counted_to = to;
  }
  return busy;
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (vertex.tasks.value_or(1) == 0) return Judgement::NotApplicable();
  const double long_wait = rule["seconds"] * kSecond;
  std::vector<const Task*> wave = FirstWave(vertex);
  if (wave.empty() || !subject.times.known) {
    const bool brief = subject.dag.duration_ms && *subject.dag.duration_ms < long_wait;
    return brief ? Judgement::Quiet() : Judgement::Unknown("container wait times");
  }
  const Task* waiting = MedianBy(wave, Wait);
  if (Wait(waiting) < long_wait) return Judgement::Quiet();
  const int64_t waited = Wait(waiting) - BehindOwnDag(subject, *waiting);
  const Task* running = MedianBy(wave, RunTime);
  if (waited < long_wait || waited <= RunTime(running)) return Judgement::Quiet();

  return Judgement::Fired(
      {.message =
           fmt::format("The first wave, of {}, waited {} for containers and then ran for {}.",
                       Counted(std::ssize(wave), "task"), HumanDuration(waited),
                       HumanDuration(RunTime(running))),
       .evidence = {Recomputed("median wait", waited, Evidence::kMilliseconds, waiting->at),
                    Recomputed("median run", RunTime(running), Evidence::kMilliseconds,
                               running->at)},
       .advice =
           fmt::format("Run the query at a quieter time or in another queue, or raise the "
                       "capacity or user limit of {}.",
                       subject.dag.queue.empty() ? "its queue" : "queue " + subject.dag.queue)});
}

const RegisterRule kRule{{
    .id = "queue-wait",
    .severity = Severity::kWarning,
    .summary = "Tasks that waited longer for containers than they ran",
    .doc = kDoc,
    .thresholds = {{"seconds", 60, "The shortest wait that fires"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens

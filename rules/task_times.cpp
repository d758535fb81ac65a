#include "rules/task_times.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tezlens {
namespace {

/// Later times come from a damaged log, and their sums could overflow.
constexpr int64_t kLatestTime = int64_t{1} << 50;

std::optional<int64_t> EndOf(const Vertex& vertex) {
  // The vertex's own end is logged a moment after its last task's, maybe after a reader's.
  std::optional<int64_t> ended_at;
  for (const Task& task : vertex.task_list) ended_at = std::max(ended_at, task.finished_at);
  if (ended_at || !vertex.started_at || !vertex.duration_ms) return ended_at;
  return AddKnown(vertex.started_at, vertex.duration_ms);
}

}  // namespace

std::string_view TimedTask::host() const {
  const Attempt* attempt = task->FinalAttempt();
  return attempt == nullptr ? std::string_view() : attempt->host;
}

std::optional<int64_t> TimedTask::Counter(std::string_view name) const {
  const Attempt* attempt = task->FinalAttempt();
  if (attempt == nullptr || !attempt->counters) return std::nullopt;
  return std::max<int64_t>(attempt->counters[name].value_or(0), 0);
}

TaskTimes::TaskTimes(const Vertex& vertex, std::optional<int64_t> inputs_ready_at) {
  tasks.reserve(vertex.task_list.size());
  for (const Task& task : vertex.task_list) {
    const std::optional<int64_t> duration = task.duration_ms();
    container_ms = AddKnown(container_ms, duration);
    if (!duration || task.started_at < 0 || task.finished_at > kLatestTime ||
        task.state == "FAILED" || task.state == "KILLED")
      continue;
    const bool waited = inputs_ready_at > task.started_at && inputs_ready_at <= task.finished_at;
    net_of_waiting |= waited;
    const int64_t from = waited ? *inputs_ready_at : *task.started_at;
    tasks.push_back({&task, from, *task.finished_at - from});
    work_ms += static_cast<double>(tasks.back().ms);
  }
  std::ranges::stable_sort(tasks, {}, &TimedTask::ms);
  timed = std::ssize(tasks);
  const int64_t count = vertex.tasks.value_or(std::ssize(vertex.task_list));
  known = timed > 0 && timed > count / 2;
  if (timed > 0) {
    median = tasks[timed / 2].task;
    median_ms = tasks[timed / 2].ms;
    usual_ms = tasks[(timed - 1) / 2].ms;
    slowest_ms = tasks.back().ms;
  }
  if (!container_ms && vertex.duration_ms && vertex.tasks) {
    const int64_t slots = vertex.available_slots.value_or(0);
    const int64_t at_once = slots > 0 ? std::min(slots, count) : count;
    int64_t product = 0;
    const bool overflows = __builtin_mul_overflow(at_once, *vertex.duration_ms, &product);
    container_ms = overflows ? std::numeric_limits<int64_t>::max() : product;
  }
}

std::vector<const TimedTask*> TaskTimes::SlowTasks(double ratio) const {
  constexpr int64_t kLeastExcessMs = 1000;
  std::vector<const TimedTask*> slow;
  for (auto each = tasks.rbegin(); each != tasks.rend(); ++each) {
    if (each->ms < ratio * usual_ms || each->ms < usual_ms + kLeastExcessMs) break;
    slow.push_back(&*each);
  }
  return slow;
}

std::optional<int64_t> InputsReadyAt(const Dag& dag, const Vertex& vertex) {
  std::optional<int64_t> ready_at;
  for (const std::string& name : vertex.upstream) {
    const auto source = std::ranges::find(dag.vertices, name, &Vertex::name);
    if (source != dag.vertices.end()) ready_at = std::max(ready_at, EndOf(*source));
  }
  const bool has_sources = vertex.route == Route::kReducer || vertex.counters.shuffle_bytes > 0;
  if (!vertex.upstream.empty() || !has_sources) return ready_at;

  std::optional<int64_t> first_end;
  for (const Task& task : vertex.task_list) {
    if (task.finished_at && (!first_end || task.finished_at < first_end))
      first_end = task.finished_at;
  }
  for (const Vertex& other : dag.vertices) {
    if (&other == &vertex) continue;
    if (const auto end = EndOf(other); end <= first_end) ready_at = std::max(ready_at, end);
  }
  return ready_at;
}

int64_t PeakOverlap(const std::vector<std::pair<int64_t, int64_t>>& spans) {
  // An end sorts before a start at the same time: a reused container is not two.
  std::vector<std::pair<int64_t, int>> steps;
  steps.reserve(2 * spans.size());
  for (const auto& [start, end] : spans) {
    steps.emplace_back(start, 1);
    steps.emplace_back(end, -1);
  }
  std::ranges::sort(steps);
  int64_t most = 1;
  int64_t running = 0;
  for (const auto& [time, step] : steps) most = std::max(most, running += step);
  return most;
}

std::optional<int64_t> AddKnown(std::optional<int64_t> a, std::optional<int64_t> b) {
  if (!a || !b) return a ? a : b;
  int64_t sum = 0;
  return __builtin_add_overflow(*a, *b, &sum) ? std::numeric_limits<int64_t>::max() : sum;
}

}  // namespace tezlens

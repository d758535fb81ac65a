#include "rules/task_times.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace tezlens {

TaskTimes::TaskTimes(const Vertex& vertex, std::optional<int64_t> inputs_ready_at) {
  std::vector<std::pair<int64_t, const Task*>> times;
  for (const Task& task : vertex.task_list) {
    const std::optional<int64_t> duration = task.duration_ms();
    container_ms = AddKnown(container_ms, duration);
    if (!duration || task.state == "FAILED" || task.state == "KILLED") continue;
    const bool waited = inputs_ready_at > task.started_at && inputs_ready_at <= task.finished_at;
    net_of_waiting |= waited;
    times.emplace_back(waited ? *task.finished_at - *inputs_ready_at : *duration, &task);
  }
  timed = std::ssize(times);
  const int64_t tasks = vertex.tasks.value_or(std::ssize(vertex.task_list));
  known = timed > 0 && timed > tasks / 2;
  if (known) {
    const auto middle = times.begin() + timed / 2;
    std::nth_element(times.begin(), middle, times.end());
    std::tie(median_ms, median) = *middle;
    std::tie(slowest_ms, slowest) = *std::max_element(middle, times.end());
  }
  if (!container_ms && vertex.duration_ms && vertex.tasks) {
    const int64_t slots = vertex.available_slots.value_or(0);
    const int64_t at_once = slots > 0 ? std::min(slots, tasks) : tasks;
    int64_t product = 0;
    const bool overflows = __builtin_mul_overflow(at_once, *vertex.duration_ms, &product);
    container_ms = overflows ? std::numeric_limits<int64_t>::max() : product;
  }
}

std::optional<int64_t> InputsReadyAt(const Dag& dag, const Vertex& vertex) {
  std::optional<int64_t> ready_at;
  for (const std::string& name : vertex.upstream) {
    const auto source = std::ranges::find(dag.vertices, name, &Vertex::name);
    if (source == dag.vertices.end()) continue;
    // The vertex's own end is logged a moment after its last task's, maybe after a reader's.
    std::optional<int64_t> ended_at;
    for (const Task& task : source->task_list) ended_at = std::max(ended_at, task.finished_at);
    ready_at = std::max(ready_at, ended_at);
  }
  return ready_at;
}

std::optional<int64_t> AddKnown(std::optional<int64_t> a, std::optional<int64_t> b) {
  if (!a || !b) return a ? a : b;
  int64_t sum = 0;
  return __builtin_add_overflow(*a, *b, &sum) ? std::numeric_limits<int64_t>::max() : sum;
}

}  // namespace tezlens

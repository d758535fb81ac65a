#include "rules/advice/waves.h"

#include <algorithm>

#include "rules/model/arithmetic.h"
#include "rules/task_times.h"

namespace tezlens {
namespace {

constexpr int64_t kLatestTime = int64_t{1} << 50;

struct TaskSpan {
  int64_t start;
  int64_t end;
};

void MeasureConcurrency(const std::vector<TaskSpan>& runs, Waves& waves) {
  // An end sorts before a start at the same time: a reused container is not two.
  std::vector<std::pair<int64_t, int>> events;
  for (const TaskSpan& run : runs) {
    events.emplace_back(run.start, 1);
    events.emplace_back(run.end, -1);
  }
  std::ranges::sort(events);
  int64_t running = 0;
  for (const auto& [time, step] : events) waves.peak = std::max(waves.peak, running += step);
  const int64_t end = events.back().first;
  waves.span_ms = end - events.front().first;
  for (const auto& [time, step] : events) {
    if (2 * running > waves.peak) waves.tail_ms = end - time;
    running += step;
  }
}

}  // namespace

int64_t Waves::count() const { return CeilDiv(tasks, peak); }

std::optional<Waves> WavesAsRun(const Vertex& vertex, std::optional<int64_t> inputs_ready_at) {
  std::vector<TaskSpan> runs;
  for (const Task& task : vertex.task_list) {
    const TaskSpan run{task.started_at.value_or(-1), task.finished_at.value_or(-1)};
    if (run.start >= 0 && run.end >= run.start && run.end < kLatestTime) runs.push_back(run);
  }
  if (runs.empty()) return std::nullopt;
  Waves waves{.tasks = static_cast<int64_t>(runs.size()),
              .slots = vertex.available_slots,
              .includes_queued = vertex.llap};
  MeasureConcurrency(runs, waves);

  std::ranges::sort(runs, {}, &TaskSpan::start);
  for (const TaskSpan& run : runs) {
    waves.mean_running += 1.0 * (run.end - run.start) / std::max<int64_t>(waves.span_ms, 1);
  }

  const auto duration = [](const TaskSpan& run) { return run.end - run.start; };
  std::ranges::stable_sort(runs, std::greater(), duration);
  waves.longest_ms = duration(runs.front());
  waves.median_ms = duration(runs[runs.size() / 2]);
  waves.shortest_ms = duration(runs.back());
  const TaskTimes times(vertex, inputs_ready_at);
  for (const TimedTask* slow : times.SlowTasks())
    waves.stragglers.push_back({slow->task->index, slow->ms});
  return waves;
}

}  // namespace tezlens

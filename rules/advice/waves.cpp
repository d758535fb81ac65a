#include "rules/advice/waves.h"

#include <cmath>

#include "rules/model/arithmetic.h"
#include "rules/model/java.h"

namespace tezlens {
namespace {

constexpr int64_t kStragglerFactor = 3;
constexpr int64_t kLatestTime = int64_t{1} << 50;

struct Run {
  int64_t start;
  int64_t end;
  int64_t index;
};

void MeasureConcurrency(const std::vector<Run>& runs, Waves& waves) {
  // An end sorts before a start at the same time: a reused container is not two.
  std::vector<std::pair<int64_t, int>> events;
  for (const Run& run : runs) {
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

std::optional<Waves> WavesAsRun(const Vertex& vertex) {
  std::vector<Run> runs;
  for (const Task& task : vertex.task_list) {
    const Run run{task.started_at.value_or(-1), task.finished_at.value_or(-1), task.index};
    if (run.start >= 0 && run.end >= run.start && run.end < kLatestTime) runs.push_back(run);
  }
  if (runs.empty()) return std::nullopt;
  Waves waves{.tasks = static_cast<int64_t>(runs.size()), .slots = vertex.available_slots};
  MeasureConcurrency(runs, waves);

  std::ranges::sort(runs, {}, &Run::start);
  for (const Run& run : runs) {
    waves.mean_running += 1.0 * (run.end - run.start) / std::max<int64_t>(waves.span_ms, 1);
  }

  const auto duration = [](const Run& run) { return run.end - run.start; };
  std::ranges::stable_sort(runs, std::greater(), duration);
  waves.longest_ms = duration(runs.front());
  waves.median_ms = duration(runs[runs.size() / 2]);
  waves.shortest_ms = duration(runs.back());
  for (const Run& run : runs) {
    if (duration(run) < kStragglerFactor * std::max<int64_t>(waves.median_ms, 1)) break;
    waves.stragglers.push_back({run.index, duration(run)});
  }
  return waves;
}

Estimate EstimateSpan(const Waves& waves, int64_t tasks, std::optional<int64_t> slots) {
  const auto before = static_cast<double>(waves.tasks);
  const auto after = static_cast<double>(std::max<int64_t>(tasks, 1));
  const double mean = waves.mean_running * waves.span_ms / before;
  // If tasks had to wait, the peak is what the cluster really gave; if not, the slots may be.
  double width = waves.peak;
  if (waves.peak == waves.tasks) width = std::max<double>(width, waves.slots.value_or(0));
  if (slots > 0 && waves.slots > 0) width *= 1.0 * slots.value_or(1) / waves.slots.value_or(1);
  width = std::max(1.0, std::round(width));

  // Part of a task's time is the same however little it reads: at most the shortest task's.
  const auto span = [&](double fixed_share) {
    const double fixed = fixed_share * waves.shortest_ms;
    const auto modelled = [&](double count, double at_once) {
      const auto resized = [&](double time) { return fixed + (time - fixed) * before / count; };
      return (std::ceil(count / at_once) - 1) * resized(mean) + resized(waves.longest_ms) + 1;
    };
    return java::Cast<int64_t>(
        std::round(waves.span_ms * modelled(after, width) / modelled(before, waves.peak)));
  };
  Estimate estimate = Estimate::Exactly(span(0.5));
  estimate.Cover(Estimate::Exactly(span(0)));
  estimate.Cover(Estimate::Exactly(span(1)));
  return estimate;
}

}  // namespace tezlens

#include "src/render/waves.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/task_times.h"
#include "rules/units.h"
#include "src/format/json.h"

namespace tezlens {
namespace {

constexpr size_t kStragglersShown = 3;

std::string Turns(const Waves& waves) {
  const std::string tasks = Counted(waves.tasks, "task");
  const std::string span = HumanDuration(waves.span_ms);
  if (waves.peak >= waves.tasks) return fmt::format("All {} ran at once, in {}.", tasks, span);
  return fmt::format("{} took turns, at most {} at a time, for {}.", tasks, Commas(waves.peak),
                     span);
}

}  // namespace

std::vector<std::string> DescribeWaves(const Waves& waves) {
  if (waves.includes_queued) {
    return {"Unknown: LLAP's task times include the wait for an executor inside its daemons.",
            fmt::format("They had up to {} at once, running or waiting, and all were done in {}.",
                        Counted(waves.peak, "task"), HumanDuration(waves.span_ms))};
  }
  std::vector<std::string> lines = {
      Turns(waves), fmt::format("Tasks took {} to {}, median {}.", HumanDuration(waves.shortest_ms),
                                HumanDuration(waves.longest_ms), HumanDuration(waves.median_ms))};
  if (10 * waves.tail_ms > waves.span_ms) {
    lines.back() +=
        fmt::format(" For the last {}, at most half as many ran.", HumanDuration(waves.tail_ms));
  }
  if (waves.stragglers.empty()) return lines;
  std::string line = Counted(std::ssize(waves.stragglers), "straggler") + ":";
  for (size_t i = 0; i < std::min(waves.stragglers.size(), kStragglersShown); ++i) {
    line += fmt::format("{} task {} ({})", i == 0 ? "" : ",", waves.stragglers[i].index,
                        HumanDuration(waves.stragglers[i].duration_ms));
  }
  lines.push_back(line + (waves.stragglers.size() > kStragglersShown ? ", …" : "."));
  return lines;
}

std::vector<std::string> DescribeWaves(const Dag& dag, const Vertex& vertex) {
  if (const auto waves = WavesAsRun(vertex, InputsReadyAt(dag, vertex));
      waves && waves->tasks > 1) {
    std::vector<std::string> lines = DescribeWaves(*waves);
    if (vertex.tasks > waves->tasks) {
      lines.push_back(
          fmt::format("That is of the {} whose times the log has.", Counted(waves->tasks, "task")));
    }
    if (const auto retried = std::ranges::count(vertex.task_list, true, &Task::retried)) {
      lines.push_back(fmt::format("{} ran more than once. Only final attempts are counted here.",
                                  Counted(retried, "task")));
    }
    return lines;
  }
  const int64_t slots = vertex.available_slots.value_or(0);
  const int64_t tasks = vertex.tasks.value_or(0);
  if (slots <= 0 || tasks <= slots) return {};
  const int64_t full = (tasks - 1) / slots;
  return {fmt::format("{}{}, then {}, if all slots stay free.",
                      full > 1 ? Commas(full) + " × " : "", Commas(slots),
                      Commas(tasks - full * slots))};
}

void WriteWaves(JsonWriter& json, const std::optional<Waves>& waves) {
  if (!waves) {
    json.Null();
    return;
  }
  json.BeginObject()
      .Member("timed_tasks", waves->tasks)
      .Member("waves", waves->count())
      .Member("slots", waves->slots)
      .Member("includes_queued", waves->includes_queued)
      .Member("peak_running", waves->peak)
      .Member("mean_running", waves->mean_running)
      .Member("span_ms", waves->span_ms)
      .Member("tail_ms", waves->tail_ms)
      .Member("median_task_ms", waves->median_ms)
      .Key("stragglers")
      .BeginArray();
  for (const Straggler& straggler : waves->stragglers) {
    json.BeginObject()
        .Member("task", straggler.index)
        .Member("duration_ms", straggler.duration_ms)
        .EndObject();
  }
  json.EndArray().EndObject();
}

}  // namespace tezlens

#include "src/render/waves.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/units.h"
#include "src/format/json.h"

namespace tezlens {
namespace {

constexpr size_t kStragglersShown = 3;

std::string Sizes(const Waves& waves) {
  const int64_t count = waves.count();
  const int64_t last = waves.tasks_in_last();
  if (last == waves.peak) return fmt::format("{} of {}", Counted(count, "wave"), Commas(last));
  return fmt::format("{} of {}, then {}", Counted(count - 1, "wave"), Commas(waves.peak),
                     Commas(last));
}

}  // namespace

std::vector<std::string> DescribeWaves(const Waves& waves) {
  if (waves.includes_queued) {
    return {"Unknown: LLAP's task times include the wait for an executor inside its daemons.",
            fmt::format("They had up to {} at once, running or waiting, and all were done in {}.",
                        Counted(waves.peak, "task"), HumanDuration(waves.span_ms))};
  }
  const std::string slots = waves.slots ? " on " + Counted(*waves.slots, "slot") : "";
  std::vector<std::string> lines = {
      fmt::format("Ran as {}, in {}: {} at once at most{}, {:.1f} on average.", Sizes(waves),
                  HumanDuration(waves.span_ms), Commas(waves.peak), slots, waves.mean_running),
      fmt::format("Tasks took {} to {}, median {}.", HumanDuration(waves.shortest_ms),
                  HumanDuration(waves.longest_ms), HumanDuration(waves.median_ms))};
  if (waves.tail_ms > 0) {
    lines.back() +=
        fmt::format(" The tail, at half the peak or less, took {}.", HumanDuration(waves.tail_ms));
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

std::vector<std::string> DescribeWaves(const Vertex& vertex) {
  if (const auto waves = WavesAsRun(vertex); waves && waves->tasks > 1) {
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

#include "src/render/waves.h"

#include <fmt/core.h>

#include "rules/units.h"
#include "src/render/json.h"

namespace tezlens {
namespace {

constexpr size_t kStragglersShown = 3;

std::string Sizes(const Waves& waves) {
  const int64_t count = std::ssize(waves.waves);
  const int64_t last = waves.waves.back().tasks;
  if (last == waves.peak) return fmt::format("{} of {}", Counted(count, "wave"), Commas(last));
  return fmt::format("{} of {}, then {}", Counted(count - 1, "wave"), Commas(waves.peak),
                     Commas(last));
}

}  // namespace

std::vector<std::string> DescribeWaves(const Waves& waves) {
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

void WriteWaves(JsonWriter& json, const std::optional<Waves>& waves) {
  if (!waves) {
    json.Null();
    return;
  }
  json.BeginObject()
      .Member("timed_tasks", waves->tasks)
      .Member("waves", waves->waves.size())
      .Member("slots", waves->slots)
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

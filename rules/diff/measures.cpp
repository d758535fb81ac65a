#include "rules/diff/measures.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rules/path/summary.h"
#include "rules/task_times.h"
#include "rules/units.h"

namespace tezlens {
namespace {

using Quantity = std::optional<int64_t>;

std::string Amount(Quantity value, Measure::Unit unit) {
  if (!value) return "unknown";
  switch (unit) {
    case Measure::kBytes:
      return HumanBytes(*value);
    case Measure::kMegabytes:
      return Commas(*value) + " MB";
    case Measure::kMegabyteSeconds:
      return Commas(*value / 1024) + " GiB-seconds";
    case Measure::kMilliseconds:
      return HumanDuration(*value);
    case Measure::kCount:
      break;
  }
  return Commas(*value);
}

Quantity InputFiles(const Dag& dag) {
  Quantity files;
  for (const Vertex& vertex : dag.vertices) {
    if (!vertex.input_files && !vertex.inputs.empty()) return std::nullopt;
    files = AddKnown(files, vertex.input_files);
  }
  return files;
}

/// Calls `visit` with each attempt that ran in a container of YARN's.
template <typename Visit>
void ForEachAttempt(const Dag& dag, const Visit& visit) {
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.llap) continue;
    for (const Task& task : vertex.task_list) std::ranges::for_each(task.attempts, visit);
  }
}

Quantity Containers(const Dag& dag) {
  std::set<std::string_view> used;
  ForEachAttempt(dag, [&](const Attempt& attempt) { used.insert(attempt.container_id); });
  used.erase("");
  return used.empty() ? Quantity() : std::ssize(used);
}

Quantity MostAtOnce(const Dag& dag) {
  std::vector<std::pair<int64_t, int>> steps;
  ForEachAttempt(dag, [&](const Attempt& attempt) {
    if (!attempt.started_at || attempt.finished_at <= attempt.started_at) return;
    steps.emplace_back(*attempt.started_at, 1);
    steps.emplace_back(*attempt.finished_at, -1);
  });
  std::ranges::sort(steps);
  Quantity most;
  int64_t running = 0;
  for (const auto& step : steps) most = std::max<Quantity>(most, running += step.second);
  return most;
}

Quantity LargestContainer(const Dag& dag) {
  Quantity largest;
  for (const YarnContainer& container : dag.containers)
    largest = std::max(largest, container.memory_mb);
  return largest;
}

Quantity FailedAttempts(const Dag& dag) {
  Quantity failed;
  for (const Vertex& vertex : dag.vertices) failed = AddKnown(failed, vertex.failed_attempts);
  return failed;
}

Quantity WaitForAm(const Dag& dag) {
  for (const OuterPhase& phase : TimeAround(dag).phases) {
    if (phase.name == kAmWait) return phase.duration_ms;
  }
  return std::nullopt;
}

struct Definition {
  std::string_view key;
  std::string_view label;
  Measure::Unit unit;
  Quantity (*of)(const Dag&);
};

template <Number Counters::*counter>
Quantity Counter(const Dag& dag) {
  return dag.counters.*counter;
}

constexpr Definition kData[] = {
    {"input_files", "Files", Measure::kCount, InputFiles},
    {"bytes_read", "Read", Measure::kBytes, Counter<&Counters::bytes_read>},
    {"input_records", "Rows read", Measure::kCount, Counter<&Counters::input_records>},
    {"shuffle_bytes", "Shuffled", Measure::kBytes, Counter<&Counters::shuffle_bytes>}};

constexpr Definition kContainers[] = {
    {"containers", "Used", Measure::kCount, Containers},
    {"most_at_once", "Most busy at once", Measure::kCount, MostAtOnce},
    {"container_mb", "Size", Measure::kMegabytes, LargestContainer},
    {"memory_mb_seconds", "Memory over time", Measure::kMegabyteSeconds,
     [](const Dag& dag) -> Quantity { return dag.memory_mb_seconds; }},
    {"failed_attempts", "Failed attempts", Measure::kCount, FailedAttempts},
    {"am_wait_ms", "Wait for the AM", Measure::kMilliseconds, WaitForAm}};

template <size_t N>
std::vector<Measure> Measured(const Definition (&definitions)[N], const Dag& a, const Dag& b) {
  std::vector<Measure> measures;
  measures.reserve(N);
  for (const Definition& d : definitions)
    measures.push_back({d.key, std::string(d.label), d.unit, d.of(a), d.of(b)});
  return measures;
}

}  // namespace

bool Measure::Grew(double ratio) const {
  return before && after > before && static_cast<double>(*after) >= ratio * *before;
}

bool Measure::Shrank(double ratio) const {
  return after && before > after && static_cast<double>(*before) >= ratio * *after;
}

std::string Measure::Text() const {
  const std::string first = Amount(before, unit);
  const std::string second = Amount(after, unit);
  return first == second ? first + " in both" : fmt::format("{} → {}", first, second);
}

std::vector<Measure> CompareData(const Dag& before, const Dag& after) {
  return Measured(kData, before, after);
}

std::vector<Measure> CompareContainers(const Dag& before, const Dag& after) {
  return Measured(kContainers, before, after);
}

Measure CompareInput(const Vertex& before, const Vertex& after) {
  const bool scans = after.route != Route::kReducer && after.counters.bytes_read > 0;
  const auto counter = scans ? &Counters::bytes_read : &Counters::shuffle_bytes;
  return {"input_bytes", after.name, Measure::kBytes, before.counters.*counter,
          after.counters.*counter};
}

const Measure& MeasureNamed(const std::vector<Measure>& measures, std::string_view key) {
  return measures.at(std::ranges::find(measures, key, &Measure::key) - measures.begin());
}

}  // namespace tezlens

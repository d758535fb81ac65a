#include "tests/rules/audit/run_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "rules/path/critical_path.h"

namespace tezlens::test {
namespace {

int64_t Ms(double seconds) { return static_cast<int64_t>(seconds * 1000); }

}  // namespace

CounterList CountersOf(const CounterValues& values) {
  TextPairs names;
  std::vector<int64_t> numbers;
  for (const auto& [name, value] : values) {
    names.emplace_back("", name);
    numbers.push_back(value);
  }
  return {1, std::make_shared<const TextPairs>(names),
          fmt::format("[{}]", fmt::join(numbers, ","))};
}

RunBuilder::RunBuilder(Cluster cluster)
    : cluster_(std::move(cluster)),
      free_at_(cluster_.containers, kEpoch + Ms(cluster_.first_wait)),
      container_ids_(cluster_.containers) {}

Attempt RunBuilder::RunAttempt(const TaskSpec& spec, int64_t scheduled_at, int64_t ready_at,
                               const std::string& avoid) {
  const auto host_of = [&](int slot) { return fmt::format("host{}", slot % cluster_.hosts); };
  int slot = -1;
  for (int i = 0; i < cluster_.containers; ++i) {
    if (host_of(i) != avoid && (slot < 0 || free_at_[i] < free_at_[slot])) slot = i;
  }
  const int64_t allocated_at = std::max(free_at_[slot], scheduled_at);
  const bool is_new = container_ids_[slot].empty() || !cluster_.reuse;
  if (is_new) {
    container_ids_[slot] = fmt::format("container_{:04}", dag_.containers.size());
    dag_.containers.push_back({.id = container_ids_[slot],
                               .memory_mb = 4096,
                               .launched_at = cluster_.launch > 0 ? allocated_at : kEpoch - 1});
  }
  const auto slow = cluster_.slowdown.find(slot % cluster_.hosts);
  const double seconds = spec.seconds * (slow == cluster_.slowdown.end() ? 1 : slow->second) +
                         (is_new ? cluster_.warm_up : 0);
  const int64_t started_at = allocated_at + (is_new ? Ms(cluster_.launch) : 0);
  free_at_[slot] = std::max(started_at, ready_at) + Ms(seconds);
  CounterValues counters = spec.counters;
  counters.emplace("CPU_MILLISECONDS", Ms(seconds));
  return {.state = "SUCCEEDED",
          .host = host_of(slot),
          .container_id = container_ids_[slot],
          .scheduled_at = scheduled_at,
          .allocated_at = allocated_at,
          .started_at = started_at,
          .finished_at = free_at_[slot],
          .counters = CountersOf(counters)};
}

RunBuilder& RunBuilder::Add(const std::string& name, const std::vector<TaskSpec>& tasks,
                            const std::vector<std::string>& upstream) {
  const bool scans = name.starts_with("Map");
  const int64_t count = std::ssize(tasks);
  Vertex vertex = scans ? Scan(cluster_.containers) : Reducer(count, count);
  vertex.name = name;
  vertex.index = std::ssize(dag_.vertices);
  vertex.state = {"SUCCEEDED"};
  vertex.upstream = upstream;
  vertex.started_at = kEpoch;
  vertex.init_ms = 0;
  for (const std::string& source : upstream)
    dag_.edges.push_back({source, name, scans ? "BROADCAST" : "SCATTER_GATHER"});
  const int64_t ready_at = InputsReadyAt(dag_, vertex).value_or(0);

  CounterValues sums;
  int64_t bytes = 0;
  for (const TaskSpec& spec : tasks) {
    Task task{.index = std::ssize(vertex.task_list), .state = "SUCCEEDED", .scheduled_at = kEpoch};
    for (size_t number = 0; number <= spec.failures.size(); ++number) {
      Attempt attempt = number == 0 ? RunAttempt(spec, kEpoch, ready_at, "")
                                    : RunAttempt(spec, task.finished_at.value_or(0), ready_at,
                                                 std::string(task.attempts.back().host));
      attempt.id = {static_cast<int32_t>(std::ssize(dag_.vertices)),
                    static_cast<int32_t>(task.index), static_cast<int32_t>(number)};
      if (number < spec.failures.size()) {
        attempt.termination_cause = spec.failures[number];
        attempt.state =
            attempt.termination_cause.view().ends_with("PREEMPTION") ? "KILLED" : "FAILED";
      }
      task.started_at = attempt.started_at;
      task.finished_at = attempt.finished_at;
      task.attempts.push_back(std::move(attempt));
    }
    (scans ? task.bytes_read : task.shuffle_bytes) = spec.bytes;
    if (scans) task.shuffle_bytes = task.attempts.back().counters["SHUFFLE_BYTES"];
    for (const auto& [counter, value] : spec.counters) sums[counter] += value;
    bytes += spec.bytes;
    vertex.task_list.push_back(std::move(task));
  }
  if (scans) {
    SetInput(vertex, 20 * count, bytes, count);
    vertex.groupings[0].length_per_group = At(bytes / count);
  }
  (scans ? vertex.counters.bytes_read : vertex.counters.shuffle_bytes) = At(bytes);
  vertex.counters.all = CountersOf(sums);
  vertex.counters.output_bytes = At(sums["OUTPUT_BYTES"]);
  vertex.counters.input_records = At(sums["RECORDS_IN_Map_1"]);
  dag_.vertices.push_back(std::move(vertex));
  return *this;
}

Dag RunBuilder::Build(int application) const {
  Dag dag = DagOf(dag_.vertices, application);
  dag.edges = dag_.edges;
  dag.containers = dag_.containers;
  dag.state = {"SUCCEEDED"};
  dag.stands_for_query = true;
  dag.started_at = kEpoch;
  dag.duration_ms = std::ranges::max(free_at_) - kEpoch;
  TraceDag(dag);
  return dag;
}

}  // namespace tezlens::test

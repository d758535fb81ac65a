#pragma once

// What a simulation takes from a DAG's logs: a few numbers for each task, container and vertex.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rules/facts.h"
#include "rules/simulation/capacity.h"
#include "rules/simulation/run_settings.h"
#include "rules/simulation/scheduler.h"

namespace tezlens::simulation {

/// The attempt that succeeded.
struct MeasuredTask {
  double ms = 0;
  double waited_ms = 0;  ///< The part of `ms` before its sources had ended.
  double lost_ms = 0;    ///< In attempts that failed.
  double handover_ms = 0;
  double size = 1;       ///< Rows, or else bytes: whatever all of the vertex's tasks have.
  double bytes = 0;      ///< Of a scan's splits.
  double output_mb = 0;  ///< The sort buffer that would hold its output.
  int64_t spills = 0;    ///< Beyond the first.
  int64_t launch = -1;   ///< Its place in Cluster::launches, if it was its JVM's first.
  bool loads = true;     ///< Its container had not just run a task of the same vertex.
};

struct MeasuredVertex {
  const Vertex* vertex = nullptr;
  Dependencies after;
  std::vector<MeasuredTask> tasks;  ///< In the order in which they got containers.
  bool sized = false;               ///< False if all sizes are 1, for lack of counters.
  double rows = 0;
  std::optional<double> keys;  ///< Of a reducer's sorted input.
  double broadcast_rows = 0;
  double extra_writes = 0;  ///< How often an output row was spilled beyond the first time.
  double cpu_share = 1;     ///< Of its tasks' time.
  double span_ms = 0;       ///< From when it had a running task and all its input, to its end.
};

struct MeasuredRun {
  /// Why the DAG cannot be simulated. If set, the rest is not.
  std::string missing;
  std::vector<MeasuredVertex> vertices;  ///< In order of priority.
  Cluster cluster;                       ///< Without warm-up, which no log states.
  Capacity capacity;
  bool hive4 = false;
  double commit_ms = 0;          ///< After the last task.
  int64_t reserved_heap_mb = 0;  ///< The most of any task. 0 if unknown.
};

MeasuredRun Measure(const Dag& dag, const RunSettings& settings);

}  // namespace tezlens::simulation

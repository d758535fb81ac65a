#pragma once

// Tez's scheduling of one DAG, event by event. Times are milliseconds from the DAG's start.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tezlens::simulation {

/// When Tez asks for containers for a vertex's tasks. Numbers are positions of earlier vertices.
struct Dependencies {
  std::vector<size_t> sources;   ///< No task can end before all of these have.
  std::vector<size_t> shuffled;  ///< Those of them that slow start watches.
  std::vector<size_t> awaited;   ///< Split generation waits for these.
  double delay_ms = 0;           ///< From then, or from the DAG's start, to the first request.
  double min_fraction = 0;
  double max_fraction = 0;
};

struct TaskPlan {
  double work_ms = 0;      ///< In a warm JVM, once its input is ready.
  double handover_ms = 0;  ///< Until a container that is used again has fetched it.
};

struct VertexPlan {
  Dependencies after;
  double load_ms = 0;  ///< Of its broadcasts, in a container whose last task was of another vertex.
  std::vector<TaskPlan> tasks;
};

struct Launch {
  double wait_ms = 0;     ///< For YARN.
  double start_ms = 0;    ///< Of the JVM.
  double warm_up_ms = 0;  ///< What its first task takes longer.
  double at_once = 1;     ///< The JVMs that were starting when these times held.
};

struct Cluster {
  int64_t containers = 1;
  bool reuse = true;
  double idle_ms = 7500;           ///< Then an idle container is released,
  int64_t kept = 0;                ///< unless the session has no more than these.
  double preemption_ms = 3000;     ///< Between two rounds of it.
  std::vector<double> held_until;  ///< For each container that the session has, if it stays idle.
  std::vector<Launch> launches;    ///< The first new containers, in order.
  Launch later_launch;
  /// JVMs that start together slow each other: not at all with 0, and with 1 as if on one core.
  double launch_contention = 0;
};

struct VertexSchedule {
  double from_ms = 0;  ///< When it had both a running task and all its input.
  double end_ms = 0;
};

struct Schedule {
  double end_ms = 0;
  double container_ms = 0;  ///< How long the containers that ran a task were held, busy or not.
  std::vector<double> launches;  ///< For each, the JVMs that were starting with it.
  std::vector<VertexSchedule> vertices;
};

/// `vertices` are in order of priority, which puts each after those that it depends on. It takes
/// O(n log n) for n tasks.
Schedule Simulate(const std::vector<VertexPlan>& vertices, const Cluster& cluster);

}  // namespace tezlens::simulation

#pragma once

// A DAG with attempts, hosts, containers and counters, run by a small scheduler.

#include <map>
#include <string>
#include <vector>

#include "tests/rules/audit/fixture.h"

namespace tezlens::test {

using CounterValues = std::map<std::string, int64_t>;

struct TaskSpec {
  double seconds = 1;  ///< Of work, once its input is ready.
  int64_t bytes = 100 * kMiB;
  CounterValues counters;
  /// Attempts that run as long, end for these causes, and come before the one that succeeds.
  std::vector<std::string> failures;
};

/// Container `i` is on host `i` modulo `hosts`. A task takes the container that is free first.
class RunBuilder {
 public:
  struct Cluster {
    int containers = 6;
    int hosts = 3;
    double first_wait = 0;  ///< For the first containers.
    double launch = 0;      ///< Of a JVM. With 0, the session has its containers already.
    double warm_up = 0;     ///< Added to a JVM's first task.
    bool reuse = true;
    std::map<int, double> slowdown;  ///< By host.
  };

  explicit RunBuilder(Cluster cluster);

  /// Its tasks are scheduled at once, so a reducer's wait in their containers for its sources.
  RunBuilder& Add(const std::string& name, const std::vector<TaskSpec>& tasks,
                  const std::vector<std::string>& upstream = {});
  Vertex& last() { return dag_.vertices.back(); }
  /// With its critical path.
  Dag Build(int application = 1) const;

 private:
  Attempt RunAttempt(const TaskSpec& spec, int64_t scheduled_at, int64_t ready_at,
                     const std::string& avoid);

  Cluster cluster_;
  Dag dag_;
  std::vector<int64_t> free_at_;
  std::vector<std::string> container_ids_;
};

CounterList CountersOf(const CounterValues& values);

}  // namespace tezlens::test

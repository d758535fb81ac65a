#pragma once

// Made-up tables, run through the exact replay to get the facts that a log would hold.

#include <cstdint>
#include <vector>

#include "rules/advice/change.h"
#include "rules/model/grouper.h"

namespace tezlens::test {

struct SimulatedTable {
  std::vector<int64_t> files;
  bool splittable = false;
  int64_t block_size = kDefaultBlockSize;
  int64_t hosts = 1;  ///< One host is an object store.
  int64_t racks = 1;
  int64_t replicas = 3;
  bool sorted = true;
  bool sees_localhost = false;
  uint32_t seed = 0;  ///< Of the blocks' hosts.
};

struct SimulatedSettings {
  int64_t headroom_mb = 690'176;
  int64_t task_memory_mb = 1440;
  GroupingConfig config;
  int64_t split_minsize = 0;
};

Replay Simulate(const SimulatedTable& table, const SimulatedSettings& settings);

/// The checked vertex that the run's log would give. The run must not fail.
Vertex LoggedVertex(const SimulatedTable& table, const SimulatedSettings& settings);

SimulatedSettings Changed(SimulatedSettings settings, const Change& change);

}  // namespace tezlens::test

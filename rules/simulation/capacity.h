#pragma once

// How many containers YARN would really give a DAG. That is seldom Hive's number of slots, because
// YARN rounds each request up and must fit it on one node.

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/advice/prediction.h"
#include "rules/path/timeline.h"
#include "rules/simulation/run_settings.h"
#include "rules/simulation/scheduler.h"

namespace tezlens::simulation {

class Capacity {
 public:
  Capacity() = default;
  Capacity(const Dag& dag, const RunSettings& settings, const Timeline& timeline,
           const Cluster& cluster, double heartbeat_ms);

  /// At the logged size and headroom.
  Estimate Containers() const { return containers_; }
  /// At another of either. Nothing if the logs lack the size of the run's own containers.
  std::optional<Estimate> Containers(std::optional<int64_t> request_mb,
                                     std::optional<int64_t> headroom_mb) const;
  int64_t GrantedMb(int64_t request_mb) const;

  std::optional<int64_t> request_mb() const { return request_mb_; }
  std::optional<int64_t> granted_mb() const { return granted_mb_; }
  /// True if tasks waited, and no more containers came.
  bool full() const { return full_; }
  /// The most containers that the DAG held at once.
  int64_t peak() const { return peak_; }
  /// False if neither a wait nor the headroom shows how many more it could have had.
  bool known() const { return full_ || (headroom_mb_ && granted_mb_); }

 private:
  void ReadSizes(const Dag& dag, const RunSettings& settings);
  Estimate ByHeadroom(int64_t headroom_mb, int64_t granted_mb) const;

  std::optional<int64_t> request_mb_;
  std::optional<int64_t> granted_mb_;
  std::optional<int64_t> headroom_mb_;
  std::optional<int64_t> node_mb_;
  int64_t step_mb_ = 1024;
  bool step_stated_ = false;
  int64_t peak_ = 1;
  std::vector<int64_t> host_peaks_;
  bool full_ = false;
  Estimate containers_ = Estimate::Exactly(1);
};

}  // namespace tezlens::simulation

#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>

#include "rules/facts.h"

namespace tezlens {

/// Sums up the queries and DAGs of an audit, for Prometheus.
class WorkloadMetrics {
 public:
  WorkloadMetrics();

  /// It should have its tasks.
  void Add(const Dag& dag);
  /// A query that has no DAG.
  void Add(const Query& query);

  void Print(std::ostream& out) const;

 private:
  static constexpr std::array<int64_t, 10> kBucketSeconds = {1,   5,    15,   60,   300,
                                                             900, 1800, 3600, 7200, 21600};
  /// A value for each set of labels, as they are printed, so that no series can come twice.
  using Series = std::map<std::string, double>;

  void CountQuery(std::string_view state, std::string_view cause,
                  const std::vector<QueryPhase>& phases);

  Series queries_;
  Series phase_seconds_;
  Series dag_seconds_;
  Series byte_seconds_;
  Series dags_without_memory_;
  std::array<int64_t, kBucketSeconds.size()> dags_within_{};
  int64_t timed_dags_ = 0;
  double total_seconds_ = 0;
  std::optional<int64_t> newest_;
  bool newest_has_zone_ = false;
};

}  // namespace tezlens

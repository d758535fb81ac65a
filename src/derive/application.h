#pragma once

#include "src/derive/scopes.h"
#include "src/derive/splits.h"

namespace tezlens {

/// What an application's AM attempts logged about themselves.
class Application {
 public:
  Application(Scopes& scopes, Observations observations);

  const std::vector<HeadroomReading>& readings() const { return readings_; }

  /// The attempt that was running at a time by the log's clock.
  std::optional<int64_t> AttemptAt(std::optional<int64_t> time) const;

  /// Gives `vertex` the reading that its slots came from, unless that is in doubt. `restarted` says
  /// that the AM was not the application's first.
  void FillHeadroom(const SplitTimes& times, bool restarted, Vertex& vertex) const;

  /// Fills what the DAG's own lines left unknown.
  void FillDag(Scopes& scopes, Dag& dag) const;

 private:
  std::vector<HeadroomReading> readings_;
  std::vector<std::pair<int64_t, int32_t>> starts_;  ///< Time and attempt.
  const Observation* scheduler_settings_ = nullptr;
  const Observation* configuration_ = nullptr;
  Number submitted_at_;
  Number launched_at_;
  std::string version_;
  std::string user_;
  bool custom_scheduler_ = false;
};

}  // namespace tezlens

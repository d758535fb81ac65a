#pragma once

#include <cstdint>
#include <string>

#include "rules/advice/predict.h"

namespace tezlens {

struct TargetAdvice {
  SettingValues set;  ///< Empty if no setting helps. `set.Statements()` is ready to paste.
  Prediction prediction;
  bool reached = false;  ///< The best estimate is within a tenth of the target, or one task.
  /// Why these settings; or, if the target is out of reach, why, and what would reach it.
  std::string reason;
  /// The settings reach the target only if files that the log shows whole can be cut.
  bool if_splittable = false;
};

/// The settings that bring a checked vertex closest to `target` tasks, from its log alone.
TargetAdvice AdviseTarget(const Vertex& vertex, int64_t target);

/// The same on top of `base`, with counts from `predict`. The advice includes `base.set`.
TargetAdvice AdviseTarget(const Vertex& vertex, int64_t target, const Change& base,
                          const SettingValues& known, const Predictor& predict);

}  // namespace tezlens

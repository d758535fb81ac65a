#pragma once

// Searches the settings for a faster or cheaper run of a DAG.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/simulation/forecast.h"
#include "rules/tuning/lasting_fixes.h"

namespace tezlens::tuning {

enum class Goal { kTime, kCost };

struct AdvisedChange {
  std::string_view kind;  ///< The lever's name.
  SettingValues set;
  SettingValues undo;                 ///< Those that the logs do not state are presumed.
  std::vector<std::string> vertices;  ///< Whose time it changes, the largest gain first.
  std::string reason;
  /// On top of the changes before it, so that they add up to the script's gain.
  int64_t saved_ms = 0;
  std::optional<int64_t> saved_mb_seconds;
};

struct Tuning {
  simulation::Forecast forecast;       ///< For all changes together.
  std::vector<AdvisedChange> changes;  ///< Best first. Empty if nothing would gain a tenth.
  std::vector<LastingFix> lasting_fixes;
  std::vector<std::string> notes;

  SettingValues Set() const;
  SettingValues Undo() const;
  /// In milliseconds or MB-seconds.
  int64_t Gain(Goal goal) const;
};

/// If `only_kind` names a kind of change, no other is tried.
Tuning Tune(simulation::Forecaster& forecaster, Goal goal, std::string_view only_kind = "");

}  // namespace tezlens::tuning

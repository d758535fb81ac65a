#pragma once

// The kinds of change that tune tries. Each has its own keys, and offers the values that someone
// who knows Tez would try.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/simulation/forecast.h"

namespace tezlens::tuning {

using simulation::Forecast;
using simulation::Forecaster;

struct Lever {
  std::string_view name;
  /// Its values on top of `others`, under which the DAG has `containers`. Plainer ones come first.
  std::vector<SettingValues> (*candidates)(const Forecaster&, const SettingValues& others,
                                           int64_t containers);
  /// Whole sentences: what to do, and what in the run calls for it.
  std::string (*reason)(const Forecaster&, const SettingValues& set, const Forecast& before,
                        const Forecast& after);
  bool changes_counts = false;
};

/// Those that change the number of containers come before those that fit task counts to it.
std::span<const Lever> Levers();

/// The values that `set` replaces. One that the logs do not state is presumed.
SettingValues UndoOf(const Forecaster& forecaster, const SettingValues& set);

/// The container size that the tasks' heaps call for, if that is at most 3/4 of the run's.
std::optional<int64_t> SmallerContainerMb(const Forecaster& forecaster);

}  // namespace tezlens::tuning

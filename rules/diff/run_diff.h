#pragma once

#include <string>
#include <vector>

#include "rules/diff/measures.h"
#include "rules/diff/settings.h"
#include "rules/diff/time.h"

namespace tezlens {

/// Something that moved the wall time the way that it went.
struct TimeCause {
  std::string phase;
  std::string vertex;  ///< Empty if it is not one vertex's.
  int64_t ms = 0;      ///< How much of the change it accounts for. Always positive.
  std::string text;    ///< A clause, such as "Map 1 ran 20.0 s longer on the same data".
};

/// How a later run of a DAG differs from an earlier one, but for its task counts.
struct RunDiff {
  /// Both DAGs should have their tasks.
  RunDiff(const Dag& before, const Dag& after);

  /// The one or two main causes, as a clause that can follow a colon.
  std::string Why() const;

  TimeChange time;
  SettingChanges settings;
  std::vector<Measure> data;
  std::vector<Measure> inputs;  ///< Of each vertex that is in both runs.
  std::vector<Measure> containers;
  std::vector<TimeCause> causes;  ///< Largest first.
};

}  // namespace tezlens

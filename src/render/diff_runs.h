#pragma once

// The part of `diff` that is about whole runs: their time, settings, data and containers.

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "rules/diff/run_diff.h"

namespace tezlens {

class JsonWriter;

/// Two runs of one DAG.
struct RunPair {
  const Dag* before;
  const Dag* after;
  RunDiff diff;
  /// If `before` was chosen as the usual run: of how many earlier runs it is the median. Else 0.
  size_t earlier_runs = 0;
  bool shared = false;  ///< Both are the copies that --share shows.

  /// "first" and "second", or "earlier" and "later" where the user gave only one.
  std::string_view NameOf(const Dag& dag) const;
};

/// How the time changed, and why. It is not escaped.
std::string FirstSentence(const RunPair& pair);

/// Everything above the task counts.
void PrintRuns(std::ostream& out, const RunPair& pair);

/// The members of the JSON document other than `vertices`.
void WriteRuns(JsonWriter& json, const std::vector<RunPair>& pairs);

}  // namespace tezlens

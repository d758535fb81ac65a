#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// A quantity in two runs.
struct Measure {
  enum Unit { kCount, kBytes, kMegabytes, kMegabyteSeconds, kMilliseconds };

  std::string_view key;  ///< Its name in JSON.
  std::string label;
  Unit unit = kCount;
  std::optional<int64_t> before;
  std::optional<int64_t> after;

  /// True if both are known, and the later is at least `ratio` times the earlier and not equal.
  bool Grew(double ratio) const;
  bool Shrank(double ratio) const;
  bool Moved(double ratio) const { return Grew(ratio) || Shrank(ratio); }
  /// "1.0 GiB → 2.5 GiB", or "1.0 GiB in both".
  std::string Text() const;
};

/// What two DAGs read and shuffled.
std::vector<Measure> CompareData(const Dag& before, const Dag& after);
/// The containers that they ran in. Both should have their tasks.
std::vector<Measure> CompareContainers(const Dag& before, const Dag& after);

/// The bytes that a vertex read from its tables, or else from other vertices.
Measure CompareInput(const Vertex& before, const Vertex& after);
/// The member of `measures` with this key.
const Measure& MeasureNamed(const std::vector<Measure>& measures, std::string_view key);

}  // namespace tezlens

#pragma once

#include "src/derive/vertex_lines.h"

namespace tezlens {

/// When, by the log's clock, a vertex's splits were made.
struct SplitTimes {
  std::optional<int64_t> began;
  std::optional<int64_t> sized;  ///< When the slots were logged, or failing that the last line.
  int32_t attempt = -1;
  bool repeated = false;  ///< An earlier AM attempt had made them too.
};

/// Fills in what the initializers logged: inputs, dynamic pruning, slots and groupings.
SplitTimes DeriveSplits(Scopes& scopes, const std::vector<SplitPass>& passes, Vertex& vertex);

/// The last folder of `path` above its partitions.
std::string TableOf(std::string_view path);

}  // namespace tezlens

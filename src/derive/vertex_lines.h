#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// One initializer's work on one input, or one pass of a bucket join's manager over it.
struct SplitPass {
  std::string_view input;
  const Observation* started = nullptr;
  const Observation* ended = nullptr;
  Lines lines;
  bool ambiguous = false;

  bool Has(EventKind kind) const;
};

/// The observations that are about one vertex.
struct VertexLines {
  std::string_view name;
  int32_t index = -1;
  Lines lines;  ///< Those that name it, and those that its thread or its neighbours tie to it.
  std::vector<SplitPass> passes;
  bool adopted = false;
};

/// Sorts a DAG's observations by vertex. Lines that belong to no named vertex get vertices with no
/// name. In an `anonymous` run, one name may stand for vertices of several DAGs.
std::vector<VertexLines> LinesByVertex(const Lines& lines, bool anonymous);

}  // namespace tezlens

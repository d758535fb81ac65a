#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// One initializer's work on one input, or one pass of a bucket join's manager over it.
struct Run {
  std::string_view input;
  const Observation* started = nullptr;
  const Observation* ended = nullptr;
  Lines lines;
  bool ambiguous = false;

  bool Has(Kind kind) const;
};

/// The observations that are about one vertex.
struct Draft {
  std::string_view name;
  int32_t index = -1;
  Lines lines;  ///< Those that name it, and those that its thread or its neighbours tie to it.
  std::vector<Run> runs;
  bool adopted = false;
};

/// Sorts a DAG's observations by vertex. Lines that belong to no named vertex get drafts with no
/// name. In an `anonymous` run, one name may stand for vertices of several DAGs.
std::vector<Draft> DraftVertices(const Lines& lines, bool anonymous);

}  // namespace tezlens

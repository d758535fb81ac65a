#pragma once

// Joins what Hive's compiler logged, which names no vertex, to the vertices of a DAG.

#include "src/derive/scopes.h"

namespace tezlens {

/// Gives each input its directories and partition filter, through its alias. If the DAG's inputs
/// are unknown, the scans go to a vertex with no name.
void JoinScans(Scopes& scopes, const Lines& compilation, std::vector<Vertex>& vertices);

/// Gives each reducer the count of its reduce sink, where the log leaves only one.
void JoinSinks(Scopes& scopes, const Lines& compilation, std::vector<Vertex>& vertices);

}  // namespace tezlens

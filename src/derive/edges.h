#pragma once

#include "src/derive/vertex_lines.h"

namespace tezlens {

/// Fills the DAG's edges, and each vertex's `upstream`. `by_vertex` is in the order of its
/// vertices, and `own` are the observations of its scope.
void JoinEdges(const std::vector<VertexLines>& by_vertex, Observations own, Dag& dag);

}  // namespace tezlens

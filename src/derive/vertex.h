#pragma once

#include "src/derive/application.h"
#include "src/derive/vertex_lines.h"

namespace tezlens {

/// The facts of one vertex, as far as its own lines give them. `recovered_at` is when a restarted
/// AM took its DAG over.
Vertex DeriveVertex(Scopes& scopes, const VertexLines& own, const Application& application,
                    std::optional<int64_t> recovered_at);

}  // namespace tezlens

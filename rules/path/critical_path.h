#pragma once

#include "rules/facts.h"

namespace tezlens {

/// Fills a checked DAG's critical path, its bottleneck and its memory-seconds, from as much as the
/// logs have: attempts, tasks, vertex times or a console's summary. It takes O(n log n).
void TraceDag(Dag& dag);

/// A vertex's part of the critical path, in all phases.
int64_t PathMsOf(const Dag& dag, std::string_view vertex);
/// A phase's part of it, in all vertices.
int64_t PathMsOf(const Dag& dag, PathSegment::Phase phase);

}  // namespace tezlens

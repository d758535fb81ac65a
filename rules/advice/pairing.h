#pragma once

#include <string>
#include <utility>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// A vertex of the earlier run and its counterpart in the later. Either may be null.
using VertexPair = std::pair<const Vertex*, const Vertex*>;

/// Pairs by table first, since Hive numbers vertices anew for each plan, and then by name.
std::vector<VertexPair> PairVertices(const Dag& before, const Dag& after);

/// Pairs DAGs by their query, or in order if both runs have as many. DAGs with no counterpart are
/// left out.
std::vector<std::pair<const Dag*, const Dag*>> PairDags(const std::vector<Dag>& before,
                                                        const std::vector<Dag>& after);

/// Why two DAGs may not be runs of one job: other queries, or paired vertices on other tables.
std::vector<std::string> Unlikenesses(const Dag& before, const Dag& after);

}  // namespace tezlens

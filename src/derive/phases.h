#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// What a query did outside its DAGs: by the times of its log's lines, or else by the durations
/// that Hive's hook or the console gives.
std::vector<QueryPhase> DerivePhases(Scopes& scopes, const Lines& lines);

}  // namespace tezlens

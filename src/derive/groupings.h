#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// Sorts the grouper's lines of one initializer, and Hive's around them, into calls. Any line may
/// be missing or out of place: one that fits no call makes a call of its own.
std::vector<Grouping> DeriveGroupings(Scopes& scopes, const Lines& lines);

}  // namespace tezlens

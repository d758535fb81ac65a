#pragma once

#include "src/store/sqlite.h"

namespace tezlens {

/// Adds what `from` has read to `into`, as if `into` had read it, one scope at a time. Doing it
/// again changes nothing, so an interrupted merge is mended by a rerun.
void MergeDatabase(Database& into, Database& from);

}  // namespace tezlens

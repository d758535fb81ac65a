#pragma once

#include "src/observation/batch.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Adds the batch to what is stored, and derives again all that it touches. Call it within a
/// transaction. Leaves the batch empty, and returns the bytes of stored observations that it had to
/// read again.
size_t WriteBatch(Database& database, Batch& batch);

/// Fills an empty cache from the observations.
void DeriveEverything(Database& database);

}  // namespace tezlens

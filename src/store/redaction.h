#pragma once

// Earlier releases stored credentials that are now recognised, and took some columns for them.

#include "src/store/sqlite.h"

namespace tezlens {

/// If an earlier release was the last to write, takes the secrets out of the stored tables. Call it
/// in the transaction that makes the cache anew, before that is done.
void RedactStoredTables(Database& database);

/// After RedactStoredTables has been committed, rewrites the file and empties its write-ahead log,
/// so that no replaced page is left. It is due until it has once run to its end.
void EraseReplacedPages(Database& database);

}  // namespace tezlens

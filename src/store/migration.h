#pragma once

#include "src/store/sqlite.h"

namespace tezlens {

/// Makes the stored tables of a format 1 database those of format 2. Call it in the transaction
/// that then makes the cache anew, so that a program that is killed leaves the one format or the
/// other.
void MigrateFromFormat1(Database& database);

/// Release 0.1.0 stored credentials, which the migration takes out. Once that has been committed,
/// this rewrites the file and empties its write-ahead log, so that no replaced page is left. It is
/// due until it has once run to its end.
void EraseReplacedPages(Database& database);

}  // namespace tezlens

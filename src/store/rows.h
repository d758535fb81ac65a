#pragma once

#include <string>

#include "src/store/batch.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Derives one scope, and replaces its rows in the cache. `is_new` says that it has none yet.
void WriteRows(Database& database, const Batch* written, const std::string& key, bool is_new);

/// Removes the rows of a DAG, but not its tasks.
void DeleteDagRows(Database& database, std::string_view dag_id);

}  // namespace tezlens

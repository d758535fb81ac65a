#pragma once

#include <string>
#include <vector>

#include "src/store/sqlite.h"

namespace tezlens {

/// A few other applications that were running a DAG at the epoch time `at`, on the cluster of the
/// DAG `dag_id` and not known to be in another queue.
std::vector<std::string> ApplicationsBeside(Database& database, const std::string& dag_id,
                                            int64_t at);

}  // namespace tezlens

#pragma once

#include <string>
#include <string_view>

#include "src/partitions/plan.h"

namespace tezlens {

/// What to do for a transactional table, which tezlens does not recover.
constexpr const char* kTransactionalRemedy =
    "run MSCK REPAIR TABLE; only Hive 4's also records the write ids, without which a table that "
    "was created anew cannot read the rows";

/// The base_N, delta_N_N or delete_delta_N_N that a path inside a partition starts with, or "".
std::string_view AcidDirectoryOf(std::string_view inside);

/// Throws Error if the table's partitions hold such directories. On a transactional table, ADD
/// PARTITION with a LOCATION loads its files as new data. A live listing stops at the partitions,
/// so a few of those that `plan` adds are opened, and the calls are counted in `discovery`.
void RequireNoAcidDirectory(Discovery& discovery, const Plan& plan,
                            const DiscoveryOptions& options);

}  // namespace tezlens

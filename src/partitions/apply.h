#pragma once

#include "src/partitions/recovery.h"

namespace tezlens {

/// Carries a plan out in batches, each of which is whole or absent if the run is cut short. A batch
/// that the server refuses is halved until the partitions at fault are found. Those become
/// `withheld`, and the result is then false. Throws Error if the server refuses whatever is sent.
bool Apply(Plan& plan, MetastoreTable& table, const RecoveryOptions& options);

}  // namespace tezlens

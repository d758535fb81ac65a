#pragma once

#include "src/partitions/recovery.h"

namespace tezlens {

/// Carries a plan out in batches; a run that is cut short can be repeated. A batch
/// that the server refuses is halved until the partitions at fault are found. Those become
/// `withheld`, and the result is then false. Throws Error if the server refuses whatever is sent.
bool Apply(Plan& plan, CatalogTable& table, const RecoveryOptions& options);

}  // namespace tezlens

#pragma once

#include "src/partitions/plan.h"

namespace tezlens {

/// A metastore creates the directory of a partition that it adds, so a saved listing could bring
/// deleted ones back. This looks each new directory up at `location`, and withholds those that are
/// gone. Where the store cannot be listed, it throws a usage Error unless the listing is fresh.
void WithholdDeletedDirectories(Plan& plan, const Location& location,
                                const DiscoveryOptions& options);

}  // namespace tezlens

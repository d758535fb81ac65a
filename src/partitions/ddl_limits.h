#pragma once

#include "src/partitions/ddl.h"
#include "src/partitions/plan.h"

namespace tezlens {

/// Withholds what would fail its ADD PARTITION, and so stop a script, or be stored as another
/// value.
void WithholdAddsThatFail(Plan& plan, const PartitionColumns& columns, DdlWriter::Dialect dialect);

/// Withholds what would fail its DROP PARTITION, or take a live partition with it: Hive reads the
/// statement as a filter on typed values, not as a name.
void WithholdDropsThatFail(Plan& plan, const PartitionColumns& columns,
                           const KnownPartitions& known, DdlWriter::Dialect dialect);

}  // namespace tezlens

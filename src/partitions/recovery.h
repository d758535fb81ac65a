#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/partitions/catalog_table.h"
#include "src/partitions/ddl.h"
#include "src/partitions/discovery.h"

namespace tezlens {

struct RecoveryOptions {
  std::string location;  ///< With a metastore, a folder where the table's location is mounted.
  DiscoveryOptions discovery;
  bool drop = false;
  bool apply = false;
  bool external = false;  ///< The user's word that the table is EXTERNAL.
  size_t batch = 100;
  size_t connections = 4;  ///< Calls to the metastore at a time.
};

/// What was found, what was known, and what to do about it.
struct Recovery {
  /// Where new partitions are registered. It is not what was listed if that was a mount.
  Location location;
  KnownPartitions known;
  Discovery discovery;
  Plan plan;
};

/// Compares with a saved SHOW PARTITIONS.
Recovery PlanFromFile(const std::string& known_file, const RecoveryOptions& options,
                      DdlWriter::Dialect dialect);

/// Compares with a live table. It writes nothing.
Recovery PlanFromMetastore(CatalogTable& table, const RecoveryOptions& options);

}  // namespace tezlens

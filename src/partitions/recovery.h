#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/partitions/ddl.h"
#include "src/partitions/metastore.h"

namespace tezlens {

struct RecoveryOptions {
  std::string location;  ///< With a metastore, a folder where the table's location is mounted.
  DiscoveryOptions discovery;
  bool drop = false;
  size_t batch = 100;
  size_t connections = 4;  ///< Batches that the metastore adds at a time.
};

/// What was found, what was known, and what to do about it.
struct Recovery {
  /// Where new partitions are registered. It is not what was listed if that was a mount.
  Location location;
  KnownPartitions known;
  Discovery discovery;
  Plan plan;
  /// Partitions that seemed to be missing, but that the metastore has at another place.
  std::vector<Remark> elsewhere;
};

/// Compares with a saved SHOW PARTITIONS.
Recovery PlanFromFile(const std::string& known_file, const RecoveryOptions& options,
                      size_t longest_value);

/// Compares with a live table. It writes nothing.
Recovery PlanFromMetastore(MetastoreTable& table, const RecoveryOptions& options);

/// Carries a plan out in batches, each of which is whole or absent if the run is cut short.
void Apply(const Plan& plan, MetastoreTable& table, const RecoveryOptions& options);

}  // namespace tezlens

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "src/partitions/collector.h"
#include "src/remote/location.h"
#include "src/remote/object_store.h"
#include "src/remote/s3_options.h"

namespace tezlens {

/// What the command line says about finding partitions.
struct DiscoveryOptions {
  std::string listing;
  std::string columns;
  std::string filter;
  std::optional<int64_t> threads;
  bool sizes = false;
  bool walk = false;
  S3Options s3;
};

struct Discovery {
  Location location;
  PartitionColumns columns;  ///< Empty if none were given and nothing was there to infer them from.
  bool columns_inferred = false;
  PartitionKey filter;
  TableContents contents;
  std::optional<int64_t> calls;  ///< Nothing for a saved listing.
  bool rounded_sizes = false;
  /// Why a saved listing may lack directories. Empty if nothing suggests so.
  std::string doubt;
  /// The directory that holds all of a saved listing which does not say what it was made of.
  std::string sole_directory;
};

/// Throws Error if `location` is not on S3, on an HDFS that can be found, or a folder.
std::unique_ptr<ObjectStore> OpenStore(const Location& location, const DiscoveryOptions& options);

/// Finds the partitions at `location`, or in the saved listing of it. Empty `columns` are inferred.
Discovery Discover(const Location& location, PartitionColumns columns,
                   const DiscoveryOptions& options);

/// The same on a store that is open already.
Discovery DiscoverIn(ObjectStore& store, PartitionColumns columns, const DiscoveryOptions& options);

/// Throws Error if the listing may have been made of a part of the table that `missing` lies
/// outside.
void CheckListingCovers(const Discovery& discovery, const std::vector<std::string_view>& missing);

}  // namespace tezlens

#pragma once

#include <optional>

#include "parsers/listing/inventory.h"
#include "parsers/listing/saved_listing.h"

namespace tezlens {

struct JsonListing {
  bool truncated = false;             ///< It points to a next page.
  std::optional<std::string> prefix;  ///< What it was asked for, where it says so.
  std::string start_after;
  std::optional<InventoryManifest> manifest;  ///< Set if the document is one.
};

/// Streams one JSON document of any size, and visits each object that has a "Key", but for old
/// versions and delete markers.
JsonListing ReadJsonListing(TextReader& text, const EntryVisitor& visit);

}  // namespace tezlens

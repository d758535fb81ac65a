#pragma once

#include <optional>

#include "parsers/listing/inventory.h"
#include "parsers/listing/saved_listing.h"

namespace tezlens {

struct JsonListing {
  bool truncated = false;                     ///< It points to a next page.
  std::optional<InventoryManifest> manifest;  ///< Set if the document is one.
};

/// Streams one JSON document of any size, and visits each object that has a "Key".
JsonListing ReadJsonListing(TextReader& text, const EntryVisitor& visit);

}  // namespace tezlens

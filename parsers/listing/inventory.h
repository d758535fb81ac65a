#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parsers/listing/saved_listing.h"

namespace tezlens {

struct InventoryPart {
  std::string key;  ///< In the bucket that the report was delivered to.
  std::optional<uint64_t> size;
  std::string md5;  ///< In hexadecimal. Empty if it is not stated.
};

/// The manifest.json of an S3 Inventory report.
struct InventoryManifest {
  std::string format;  ///< "CSV", "ORC" or "Parquet".
  std::string schema;  ///< "Bucket, Key, Size".
  std::vector<InventoryPart> parts;
};

/// Visits the current objects of every part. Parts lie beside the manifest, or in a data/ or files/
/// folder beside it or, as S3 delivers them, one level up. A missing or altered part is an Error.
void ReadInventory(const std::string& manifest_path, const InventoryManifest& manifest,
                   const EntryVisitor& visit);

/// Reads a row that came without its manifest, telling the columns by their values. Returns false
/// if the line is no such row.
bool ReadLoneInventoryRow(std::string_view line, const EntryVisitor& visit);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parsers/listing/text_reader.h"

namespace tezlens {

/// Takes one entry of a listing. The path is as listed: a URL, a plain path, or a key from its
/// bucket's root. A directory's path ends in '/'. The size is in bytes, if the listing has it.
/// An entry with neither a size nor that '/' may be a file or a directory.
using EntryVisitor = std::function<void(std::string_view path, std::optional<int64_t> size)>;

struct SavedListing {
  int64_t entries = 0;
  bool rounded_sizes = false;  ///< Made with --human-readable.
  bool inventory = false;      ///< An S3 Inventory, which is old by nature and may miss objects.
  bool paths_only = true;      ///< One path a line. These may be relative to what was listed.
  /// What all its paths were asked to start with, where the form tells. Spelt as the entries are.
  std::optional<std::string> prefix;
  std::string start_after;  ///< It was asked to leave out the keys up to this one.
  UnreadLines unread;
};

/// Reads the saved output of `aws s3 ls --recursive`, `aws s3api list-objects-v2`,
/// `hadoop fs -ls -R` or `gsutil ls -l -r`, an S3 Inventory (its manifest.json, or CSV parts),
/// or one path a line.
/// Throws Error if the listing failed, is cut short, covers one level only, or is none of these.
SavedListing ReadSavedListing(const std::string& path, const EntryVisitor& visit);

}  // namespace tezlens

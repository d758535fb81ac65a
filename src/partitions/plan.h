#pragma once

#include <deque>
#include <string>
#include <vector>

#include "src/partitions/discovery.h"

namespace tezlens {

/// The names that a metastore has for a table.
struct KnownPartitions {
  std::deque<std::string_view> names;
  /// They come from a client that may have added or removed blanks at the end of a row.
  bool blanks_unsure = false;
  TextPool text;

  void Add(std::string_view name) { names.push_back(text.Keep(name)); }
};

struct Remark {
  std::string_view subject;
  std::string text;
};

/// How what was found differs from what is known. It points into both.
struct Plan {
  int64_t already_known = 0;
  std::vector<const FoundPartition*> add;
  std::vector<Remark> withheld;           ///< Directories that are new, but would fail or mislead.
  std::vector<Remark> warnings;           ///< About directories in `add`.
  std::vector<std::string_view> missing;  ///< Known, within the filter, and without a directory.
};

/// Compares values exactly, but those of integer columns as numbers. All lists come sorted.
/// `longest_value` is the most characters that the catalog can store.
Plan MakePlan(const Discovery& discovery, const KnownPartitions& known, size_t longest_value);

/// Throws Error if the listing is no proof that a directory is gone.
void CheckMayDrop(const Discovery& discovery);

}  // namespace tezlens

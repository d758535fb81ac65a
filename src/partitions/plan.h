#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "src/partitions/discovery.h"

namespace tezlens {

class StoredLocations;

/// The widths of a value and of a name in the metastore's usual schema, in characters.
constexpr size_t kLongestMetastoreValue = 256;
constexpr size_t kLongestMetastoreName = 767;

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
  std::vector<const FoundPartition*> add;  ///< Each under the name that it is to be stored by.
  std::vector<Remark> withheld;            ///< Changes that would fail or mislead.
  std::vector<Remark> warnings;            ///< About directories in `add`.
  std::vector<std::string_view> missing;   ///< Known, within the filter, and without a directory.
  std::vector<Remark> elsewhere;           ///< Known, and stored at another place: its URL.

  /// Those of `add` whose name is not their directory's.
  std::deque<FoundPartition> renamed;
  TextPool text;

  /// Moves partitions from `add` and `missing` to `withheld`. A subject is a directory or a name.
  void WithholdAdds(std::vector<Remark> remarks);
  void WithholdDrops(std::vector<Remark> remarks);
};

/// Where a plan is to go.
struct Catalog {
  size_t longest_value = kLongestMetastoreValue;
  /// Set for a live metastore, which stores a value as it is sent.
  const StoredLocations* locations = nullptr;
  bool before_hive_3 = false;
};

/// Compares values as their column's type does. Where that is unknown, a directory is new unless it
/// has a known name, and a name is missing only if it equals no directory under any type. All lists
/// come sorted.
Plan MakePlan(const Discovery& discovery, const KnownPartitions& known, const Catalog& catalog);

/// Throws Error if the listing is no proof that a directory is gone.
void CheckMayDrop(const Discovery& discovery);

}  // namespace tezlens

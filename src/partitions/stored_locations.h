#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/partitions/catalog_table.h"

namespace tezlens {

/// Where a metastore has its partitions, beside the directories that were listed. A name does not
/// tell: RENAME PARTITION and SET LOCATION part the two, and month=3 may lie in month=03.
class StoredLocations {
 public:
  /// Reads the locations that can change a plan: none if names and directories are the same, and
  /// all if a directory seems to be unused. It points into `known` and `discovery`.
  StoredLocations(CatalogTable& table, const KnownPartitions& known, const Discovery& discovery,
                  size_t batch, size_t connections);

  /// Whether a known partition is stored at this listed directory.
  bool IsInUse(std::string_view directory) const;
  /// A known partition that is stored further down in this listed directory.
  std::optional<std::string_view> PartitionInside(std::string_view directory) const;

  /// Where a known partition is stored. Empty if it was dropped meanwhile.
  std::string UrlOf(std::string_view name) const;
  /// Whether it is stored at a directory that the listing would have shown, and did not.
  bool IsGone(std::string_view name) const;

 private:
  /// A partition that is not in the directory of its own name.
  struct Moved {
    std::string_view name;
    std::string_view location;  ///< Relative if it starts with the table's own URL.
    bool relative = false;
  };

  void Read(CatalogTable& table, const std::vector<std::string_view>& names, size_t batch,
            size_t connections);
  const Moved* Find(std::string_view name) const;
  std::optional<std::string_view> DirectoryOf(const Moved& moved) const;

  Location root_;
  PartitionLayout layout_;
  std::vector<std::string_view> names_;   ///< Sorted, as are the next two.
  std::vector<std::string_view> listed_;  ///< Directories.
  std::deque<Moved> moved_;
  std::vector<uint32_t> by_directory_;  ///< Positions in `moved_` of those below the table.
  TextPool text_;
};

}  // namespace tezlens

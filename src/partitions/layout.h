#pragma once

#include <string>
#include <string_view>

#include "parsers/listing/partition_name.h"
#include "src/partitions/columns.h"

namespace tezlens {

/// What old Hadoop connectors put after a directory's name to make an object that stands for it.
constexpr std::string_view kFolderMarker = "_$folder$";

/// Whether a listed path stands for a directory, and so holds no data.
inline bool IsMarker(std::string_view path) {
  return path.ends_with('/') || path.ends_with(kFolderMarker);
}

/// Why something below a table is no partition.
enum class SkipReason {
  kHidden,
  kNoKey,
  kWrongColumn,
  kEmptyValue,
  kNoPartitionBelow,
  kMarkerOnly,
  kStrayFile,
  kFileOrDirectory,
};

/// Where a path falls in a table.
struct Place {
  enum Level {
    kAbove,      ///< A directory above the partitions, or a file directly in one.
    kPartition,  ///< A partition's directory, or anything below it.
    kSkipped,    ///< A directory that can hold no partition, or anything below it.
    kFiltered,   ///< Outside the filter.
  };
  Level kind = kAbove;
  /// The start of the path that decided, with its '/'. Empty for the table's own directory.
  std::string_view directory;
  size_t depth = 0;  ///< How many columns were matched.
  SkipReason reason = SkipReason::kHidden;
};

/// Spark's rule for which directories are partitions, narrowed by a filter on the leading columns.
class PartitionLayout {
 public:
  /// Throws a usage Error unless the filter's columns lead `columns`.
  PartitionLayout(PartitionColumns columns, PartitionKey filter);

  /// `path` is relative to the table, and ends in '/' if it is a directory.
  Place Classify(std::string_view path) const;
  bool PassesFilter(const PartitionKey& key) const;

  const PartitionColumns& columns() const { return columns_; }
  const PartitionKey& filter() const { return filter_; }

 private:
  bool Passes(size_t depth, const std::string& value) const;

  PartitionColumns columns_;
  PartitionKey filter_;
};

/// Whether engines pass over a file: it, or a directory in `path`, starts with '.' or '_'.
bool IsHiddenPath(std::string_view path);

}  // namespace tezlens

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

struct PartitionColumn {
  std::string name;  ///< In lower case, as is the type.
  std::string type;  ///< Empty if unknown.
};
using PartitionColumns = std::vector<PartitionColumn>;

/// Reads "region,month:int". Throws a usage Error.
PartitionColumns ParseColumns(std::string_view text);
/// The reverse of ParseColumns.
std::string ColumnsText(const PartitionColumns& columns);

/// The leading `column=value/` directories of a path, with their last '/'.
std::string_view KeyDirectories(std::string_view path);
/// The columns that most of the deepest key directories in `paths` have. Empty if there are none.
PartitionColumns InferColumns(const std::vector<std::string>& paths);

}  // namespace tezlens

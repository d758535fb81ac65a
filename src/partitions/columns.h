#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

struct PartitionColumn {
  std::string name;  ///< In lower case, as is the type.
  std::string type;  ///< Empty if unknown.

  bool is_integer() const;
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

/// "3" for "03" and "+3". Nothing for what is not a whole number.
std::optional<std::string> PlainInteger(std::string_view value);
/// Whether an engine would take `value` for this column.
bool FitsType(const PartitionColumn& column, const std::string& value);

}  // namespace tezlens

#include "src/cli/partition_count.h"

#include <algorithm>

#include "parsers/listing/show_partitions.h"
#include "parsers/text.h"

namespace tezlens {

PartitionCount::PartitionCount(const std::string& path, std::string table)
    : table_(std::move(table)) {
  table_.erase(0, table_.rfind('.') + 1);
  columns_ = ReadShowPartitions(path, [&](std::string_view) { ++count_; }).columns;
}

bool PartitionCount::Fits(const Input& input) const {
  if (!table_.empty()) return (input.table.empty() ? input.alias : input.table) == table_;
  if (input.paths.empty() || columns_.empty()) return false;
  const std::string& path = input.paths.front();
  return std::ranges::count(path, '=') == std::ssize(columns_) &&
         std::ranges::all_of(columns_, [&](const std::string& column) {
           return Contains(path, "/" + column + "=");
         });
}

void PartitionCount::Consider(const Dag& dag) {
  for (const Vertex& vertex : dag.vertices) {
    for (const Input& input : vertex.inputs) {
      if (Fits(input)) tables_.insert(table_.empty() ? input.table : table_);
    }
  }
}

std::string PartitionCount::Doubt() const {
  if (tables_.size() == 1) return "";
  if (!table_.empty()) return "--known is not used: no vertex reads a folder named " + table_;
  return std::string("--known is not used: ") +
         (tables_.empty() ? "no table" : "more than one table") +
         " here has its partition columns; name one with --table";
}

}  // namespace tezlens

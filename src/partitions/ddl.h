#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/partitions/collector.h"
#include "src/remote/location.h"

namespace tezlens {

/// The parts of "db.table", each of which may be in backticks. Throws a usage Error.
std::vector<std::string> ParseTableName(const std::string& text);

/// Writes ALTER TABLE statements, each with up to `batch` partitions and ending in ';'.
class DdlWriter {
 public:
  enum Dialect { kHive, kSpark, kAthena };
  using Sink = std::function<void(const std::string& statement)>;

  /// Throws a usage Error for a table or column whose name cannot be written safely.
  DdlWriter(const std::vector<std::string>& table, PartitionColumns columns, Dialect dialect,
            size_t batch);

  void Add(Location location, const std::vector<const FoundPartition*>& partitions,
           const Sink& sink) const;
  void Drop(const std::vector<std::string_view>& names, const Sink& sink) const;

 private:
  std::string Spec(std::string_view name) const;

  std::string table_;
  PartitionColumns columns_;
  std::vector<std::string> quoted_columns_;
  Dialect dialect_;
  size_t batch_;
};

}  // namespace tezlens

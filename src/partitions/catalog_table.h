#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "parsers/error.h"
#include "src/partitions/plan.h"

namespace tezlens {

/// The catalog has refused a call, and can take the next.
class MetastoreRefusal : public Error {
 public:
  using Error::Error;
};

/// What a catalog says of a table, as far as recovery goes by it.
struct TableDescription {
  std::string name;  ///< DATABASE.TABLE.
  std::string type;
  std::string transactional;  ///< The table's property.
  std::string location;
  /// Spark gives its own tables a placeholder for a location, and keeps the real one in the SerDe.
  bool from_spark = false;
  std::string serde_path;
  PartitionColumns columns;
};

/// One partitioned table in a live Hive metastore, or in Glue. For any thread.
class CatalogTable {
 public:
  using Locations = std::map<std::string, std::string, std::less<>>;

  virtual ~CatalogTable() = default;

  const std::string& name() const { return name_; }
  const Location& location() const { return location_; }
  const PartitionColumns& columns() const { return columns_; }
  virtual bool before_hive_3() const { return false; }
  /// In characters.
  virtual size_t longest_value() const = 0;
  virtual size_t longest_name() const = 0;

  virtual KnownPartitions ReadNames() = 0;
  /// Where each of these partitions is stored. One that no longer exists is left out.
  virtual Locations ReadLocations(std::span<const std::string_view> names) = 0;
  /// Adds each with the table's storage descriptor, and leaves known ones alone. This and Drop
  /// throw a MetastoreRefusal unless all were taken, and are harmless to repeat.
  virtual void Add(std::span<const FoundPartition* const> partitions) = 0;
  /// Removes the entries, and leaves all files where they are.
  virtual void Drop(std::span<const std::string_view> names) = 0;

 protected:
  /// Throws Error for a view, and for a transactional or unpartitioned table.
  void Describe(TableDescription table);
  /// The name of the partition that has these values.
  std::string NameOf(const std::vector<std::string>& values) const;

 private:
  std::string name_;
  Location location_;
  PartitionColumns columns_;
};

}  // namespace tezlens

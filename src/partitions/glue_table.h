#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/format/json.h"
#include "src/partitions/catalog_table.h"
#include "src/remote/glue_client.h"

namespace tezlens {

constexpr size_t kLongestGlueValue = 1024;

/// A table in the AWS Glue Data Catalog.
class GlueTable : public CatalogTable {
 public:
  /// `name` may start with the id of another account's catalog. Partitions are read over as many
  /// `connections` as Glue allows.
  GlueTable(const S3Options& options, const std::vector<std::string>& name, size_t connections);

  size_t longest_value() const override { return kLongestGlueValue; }
  size_t longest_name() const override { return SIZE_MAX; }

  KnownPartitions ReadNames() override;
  /// As ReadNames found them.
  Locations ReadLocations(std::span<const std::string_view> names) override;
  void Add(std::span<const FoundPartition* const> partitions) override;
  void Drop(std::span<const std::string_view> names) override;

 private:
  struct Change {
    std::vector<std::string> values;
    std::string location;  ///< Empty for a drop.
  };
  struct BatchCall;

  /// `write` adds the members besides those that name the database.
  std::string Request(const std::function<void(JsonWriter&)>& write) const;
  void ReadSegment(size_t segment, std::mutex& keeping);
  void WriteChange(JsonWriter& json, const Change& change) const;
  /// Sends one batch, and then again those entries that failed in passing.
  void SendBatch(const BatchCall& call, std::vector<Change> changes);
  void SendAll(const BatchCall& call, const std::vector<Change>& changes);

  GlueClient glue_;
  size_t segments_;
  std::string catalog_;
  std::string database_;
  std::string table_;
  JsonView storage_;
  /// By name. Nothing stands for the directory of that name in the table's.
  std::map<std::string, std::optional<std::string>, std::less<>> known_;
};

}  // namespace tezlens

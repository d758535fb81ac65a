#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "src/partitions/catalog_table.h"
#include "src/partitions/thrift_client.h"

namespace tezlens {

/// A table in a live Hive metastore, which adds or drops a batch whole or not at all. Calls from
/// several threads at once each get a connection of their own.
class MetastoreTable : public CatalogTable {
 public:
  MetastoreTable(MetastoreOptions options, const std::vector<std::string>& name);

  bool before_hive_3() const override { return before_hive_3_; }
  size_t longest_value() const override { return kLongestMetastoreValue; }
  size_t longest_name() const override { return kLongestMetastoreName; }

  KnownPartitions ReadNames() override;
  Locations ReadLocations(std::span<const std::string_view> names) override;
  void Add(std::span<const FoundPartition* const> partitions) override;
  void Drop(std::span<const std::string_view> names) override;

 private:
  std::unique_ptr<ThriftClient> TakeConnection();
  ThriftValue FetchTable(ThriftClient& client) const;
  ThriftValue Call(const std::string& method, const ThriftValue& arguments,
                   const ThriftClient::StringVisitor& each = nullptr);

  MetastoreOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<ThriftClient>> idle_;
  std::string database_;
  std::string table_;
  ThriftValue storage_;
  bool before_hive_3_ = false;
};

}  // namespace tezlens

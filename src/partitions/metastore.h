#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "parsers/error.h"
#include "src/partitions/plan.h"
#include "src/partitions/thrift_client.h"

namespace tezlens {

struct MetastoreOptions {
  std::string uris;  ///< As in hive.metastore.uris. The first that accepts a connection is used.
  std::string user;  ///< Whom the server acts as; by default HADOOP_USER_NAME, else the login.
  int timeout_seconds = 300;
};

/// The server answered a call with an exception, and can take the next call.
class MetastoreRefusal : public Error {
 public:
  using Error::Error;
};

/// One partitioned table in a live Hive metastore. Calls from several threads at once each get a
/// connection of their own.
class MetastoreTable {
 public:
  /// Throws Error for a view, and for a transactional or unpartitioned table.
  MetastoreTable(const MetastoreOptions& options, const std::vector<std::string>& name);

  std::string name() const { return database_ + "." + table_; }
  const Location& location() const { return location_; }
  const PartitionColumns& columns() const { return columns_; }
  bool before_hive_3() const { return before_hive_3_; }

  KnownPartitions ReadNames();
  /// Where each of these partitions is stored. One that no longer exists is left out.
  std::map<std::string, std::string, std::less<>> ReadLocations(
      std::span<const std::string_view> names);
  /// Adds all of them or none, each with the table's storage descriptor. Known ones are left alone.
  void Add(std::span<const FoundPartition* const> partitions);
  /// Removes the entries, and leaves all files where they are.
  void Drop(std::span<const std::string_view> names);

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
  Location location_;
  PartitionColumns columns_;
  ThriftValue storage_;
  bool before_hive_3_ = false;
};

}  // namespace tezlens

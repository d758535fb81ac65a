#include "src/partitions/metastore.h"

#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include <cstdlib>

#include "src/partitions/transactional.h"

namespace tezlens {
namespace {

using Value = ThriftValue;

// The field ids of hive_metastore.thrift that are read. Those written are named where they are.
enum TableField : int16_t {
  kTableName = 1,
  kTableDatabase = 2,
  kTableStorage = 7,
  kTablePartitionKeys = 8,
  kTableParameters = 9,
  kTableType = 12,
  kTableCatalog = 17,
};
enum StorageField : int16_t { kStorageLocation = 2, kStorageSerDe = 7 };
enum PartitionField : int16_t { kPartitionValues = 1, kPartitionStorage = 6 };
enum ColumnField : int16_t { kColumnName = 1, kColumnType = 2 };
constexpr int16_t kSerDeParameters = 3;
constexpr int16_t kNoSuchTable = 2;
constexpr int32_t kInsertOnlyTablesCapability = 2;

std::unique_ptr<ThriftClient> Connect(const MetastoreOptions& options) {
  static const RE2 kUri(
      R"(\s*(?:thrift://)?(?:([\w.-]+)|\[([\da-fA-F:.]+)\])(?::(\d{1,5}))?/?\s*(?:,|$))");
  for (re2::StringPiece rest(options.uris);;) {
    std::string host;
    std::string ipv6;
    std::string port;
    if (!RE2::Consume(&rest, kUri, &host, &ipv6, &port)) {
      throw Error("cannot use --metastore " + options.uris, "it is not thrift://HOST:PORT",
                  "copy hive.metastore.uris; for Glue, write DDL with --known instead", kExitUsage);
    }
    try {
      return std::make_unique<ThriftClient>(host + ipv6, port.empty() ? 9083 : std::stoi(port),
                                            options.timeout_seconds);
    } catch (const Error&) {
      if (rest.empty()) throw;
    }
  }
}

std::string UserOf(const MetastoreOptions& options) {
  if (!options.user.empty()) return options.user;
  if (const char* user = std::getenv("HADOOP_USER_NAME"); user != nullptr && *user != '\0')
    return user;
  const passwd* login = getpwuid(geteuid());
  return login == nullptr ? std::to_string(geteuid()) : login->pw_name;
}

void CheckRecoverable(const std::string& name, const Value& table) {
  if (table[kTableType].text().ends_with("VIEW")) {
    throw Error("will not recover " + name, "it is a view", "name the table that it reads");
  }
  if (AsciiLower(table[kTableParameters].Lookup("transactional")) == "true") {
    throw Error("will not recover " + name,
                "it is transactional: its files count only with write ids that Hive has recorded",
                kTransactionalRemedy);
  }
  if (table[kTablePartitionKeys].items().empty()) {
    throw Error("cannot recover " + name, "it has no partition columns", "check --table");
  }
}

/// Spark gives its own tables a placeholder for a location, and keeps the real one in the SerDe.
std::string LocationOf(const Value& table) {
  const Value& storage = table[kTableStorage];
  std::string path = storage[kStorageSerDe][kSerDeParameters].Lookup("path");
  const bool from_spark = !table[kTableParameters].Lookup("spark.sql.sources.provider").empty();
  return from_spark && !path.empty() ? path : storage[kStorageLocation].text();
}

Value StringList(std::span<const std::string_view> texts) {
  std::vector<Value> values;
  for (const std::string_view text : texts) values.push_back(Value::String(text));
  return Value::List(values);
}

}  // namespace

MetastoreTable::MetastoreTable(const MetastoreOptions& options,
                               const std::vector<std::string>& name)
    : options_(options),
      database_(name.size() > 1 ? name.front() : "default"),
      table_(name.back()) {
  if (name.size() > 2) {
    throw Error("cannot use a catalog in --table", "only the metastore's default one is reached",
                "give DATABASE.TABLE, or write DDL with --known", kExitUsage);
  }
  options_.user = UserOf(options);
  idle_.push_back(TakeConnection());
  const Value table = FetchTable(*idle_.back());
  // An add fails unless it spells these as the server does.
  database_ = table[kTableDatabase].text();
  table_ = table[kTableName].text();
  CheckRecoverable(this->name(), table);
  before_hive_3_ = table[kTableCatalog].text().empty();
  storage_ = table[kTableStorage];
  location_ = Location::Parse(LocationOf(table));
  for (const auto& [index, column] : table[kTablePartitionKeys].items()) {
    columns_.push_back(
        {AsciiLower(column[kColumnName].text()), AsciiLower(column[kColumnType].text())});
  }
}

std::unique_ptr<ThriftClient> MetastoreTable::TakeConnection() {
  const std::lock_guard lock(mutex_);
  if (!idle_.empty()) {
    std::unique_ptr<ThriftClient> client = std::move(idle_.back());
    idle_.pop_back();
    return client;
  }
  std::unique_ptr<ThriftClient> client = Connect(options_);
  // As with Hive's own client, a server that does not take a user is no failure.
  client->Call("set_ugi", Value::Struct({{1, Value::String(options_.user)}, {2, Value::List({})}}));
  return client;
}

Value MetastoreTable::FetchTable(ThriftClient& client) const {
  const Value names = Value::Struct({{1, Value::String(database_)}, {2, Value::String(table_)}});
  // Without the capability, an insert-only table fails the call instead of saying what it is.
  const Value capabilities =
      Value::Struct({{1, Value::List({Value::I32(kInsertOnlyTablesCapability)})}});
  ThriftReply reply =
      client.Call("get_table_req", Value::Struct({{1, names.With(3, capabilities)}}));
  const bool before_hive_2 = reply.unknown_method;
  if (before_hive_2) reply = client.Call("get_table", names);
  if (reply.exception) {
    throw Error("cannot read the table " + name(), reply.message,
                reply.exception == kNoSuchTable ? "check --table; it takes DATABASE.TABLE"
                                                : "check --metastore, and --user's rights");
  }
  return before_hive_2 ? reply.result : reply.result[1];
}

Value MetastoreTable::Call(const std::string& method, const Value& arguments,
                           const ThriftClient::StringVisitor& each) {
  std::unique_ptr<ThriftClient> client = TakeConnection();
  const ThriftReply reply = client->Call(method, arguments, each);
  {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(client));
  }
  if (!reply.exception) return reply.result;
  throw MetastoreRefusal("the metastore refused " + method + " on " + name(), reply.message,
                         "see its log; it must itself reach " + location_.url() +
                             ", and --user must have the right to alter the table");
}

KnownPartitions MetastoreTable::ReadNames() {
  KnownPartitions known;
  Call("get_partition_names",
       Value::Struct(
           {{1, Value::String(database_)}, {2, Value::String(table_)}, {3, Value::I16(-1)}}),
       [&](std::string_view name) { known.Add(name); });
  return known;
}

std::map<std::string, std::string, std::less<>> MetastoreTable::ReadLocations(
    std::span<const std::string_view> names) {
  const Value partitions = Call(
      "get_partitions_by_names",
      Value::Struct(
          {{1, Value::String(database_)}, {2, Value::String(table_)}, {3, StringList(names)}}));
  std::map<std::string, std::string, std::less<>> locations;
  for (const auto& [index, partition] : partitions.items()) {
    const auto& values = partition[kPartitionValues].items();
    PartitionKey key;
    for (size_t i = 0; i < std::min(values.size(), columns_.size()); ++i) {
      key.push_back({columns_[i].name, values[i].second.text()});
    }
    locations[PartitionName(key)] = partition[kPartitionStorage][kStorageLocation].text();
  }
  return locations;
}

void MetastoreTable::Add(std::span<const FoundPartition* const> partitions) {
  const std::string root = location_.url() + "/";
  std::vector<Value> added;
  for (const FoundPartition* partition : partitions) {
    const PartitionKey key = ParsePartitionKey(partition->name).value();
    std::vector<Value> values;
    for (const KeyPart& part : key) values.push_back(Value::String(part.value));
    const Value location = Value::String(root + std::string(partition->directory));
    added.push_back(Value::Struct({{kPartitionValues, Value::List(values)},
                                   {2, Value::String(database_)},
                                   {3, Value::String(table_)},
                                   {/*createTime*/ 4, Value::I32(0)},
                                   {/*lastAccessTime*/ 5, Value::I32(0)},
                                   {kPartitionStorage, storage_.With(kStorageLocation, location)},
                                   {/*parameters*/ 7, Value::EmptyStringMap()}}));
  }
  const Value request = Value::Struct({{1, Value::String(database_)},
                                       {2, Value::String(table_)},
                                       {3, Value::List(added)},
                                       {/*ifNotExists*/ 4, Value::Bool(true)},
                                       {/*needResult*/ 5, Value::Bool(false)}});
  Call("add_partitions_req", Value::Struct({{1, request}}));
}

void MetastoreTable::Drop(std::span<const std::string_view> names) {
  const Value request = Value::Struct({{1, Value::String(database_)},
                                       {2, Value::String(table_)},
                                       {3, Value::Struct({{1, StringList(names)}})},
                                       {/*deleteData*/ 4, Value::Bool(false)},
                                       {/*ifExists*/ 5, Value::Bool(true)},
                                       {/*needResult*/ 8, Value::Bool(false)}});
  Call("drop_partitions_req", Value::Struct({{1, request}}));
}

}  // namespace tezlens

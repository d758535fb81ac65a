#include "src/partitions/metastore.h"

#include <re2/re2.h>

#include "src/remote/environment.h"
#include "src/remote/http_client.h"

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
  if (const std::string origin = OriginOf(options.uris); !origin.empty()) {
    const bool has_path = options.uris.size() > origin.size() + 1;
    return std::make_unique<ThriftClient>(has_path ? options.uris : origin + "/metastore", options);
  }
  static const RE2 kUri(
      R"(\s*(?:thrift://)?(?:([\w.-]+)|\[([\da-fA-F:.]+)\])(?::(\d{1,5}))?/?\s*(?:,|$))");
  for (re2::StringPiece rest(options.uris);;) {
    std::string host;
    std::string ipv6;
    std::string port;
    if (!RE2::Consume(&rest, kUri, &host, &ipv6, &port)) {
      // It is not repeated, as it may hold a password.
      throw Error("cannot use --metastore", "it is not thrift://HOST:PORT, or one http(s):// URL",
                  "copy hive.metastore.uris; for Glue, give --glue instead", kExitUsage);
    }
    try {
      return std::make_unique<ThriftClient>(host + ipv6, port.empty() ? 9083 : std::stoi(port),
                                            options);
    } catch (const Error&) {
      if (rest.empty()) throw;
    }
  }
}

TableDescription DescriptionOf(const Value& table) {
  const Value& storage = table[kTableStorage];
  TableDescription description{
      .name = table[kTableDatabase].text() + "." + table[kTableName].text(),
      .type = table[kTableType].text(),
      .transactional = table[kTableParameters].Lookup("transactional"),
      .location = storage[kStorageLocation].text(),
      .from_spark = !table[kTableParameters].Lookup("spark.sql.sources.provider").empty(),
      .serde_path = storage[kStorageSerDe][kSerDeParameters].Lookup("path")};
  for (const auto& [index, column] : table[kTablePartitionKeys].items())
    description.columns.push_back({column[kColumnName].text(), column[kColumnType].text()});
  return description;
}

Value StringList(std::span<const std::string_view> texts) {
  std::vector<Value> values;
  for (const std::string_view text : texts) values.push_back(Value::String(text));
  return Value::List(values);
}

}  // namespace

MetastoreTable::MetastoreTable(MetastoreOptions options, const std::vector<std::string>& name)
    : options_(std::move(options)),
      database_(name.size() > 1 ? name.front() : "default"),
      table_(name.back()) {
  if (name.size() > 2) {
    throw Error("cannot use a catalog in --table", "only the metastore's default one is reached",
                "give DATABASE.TABLE, or write DDL with --known", kExitUsage);
  }
  if (options_.user.empty()) options_.user = HadoopUser();
  idle_.push_back(TakeConnection());
  const Value table = FetchTable(*idle_.back());
  // An add fails unless it spells these as the server does.
  database_ = table[kTableDatabase].text();
  table_ = table[kTableName].text();
  Describe(DescriptionOf(table));
  before_hive_3_ = table[kTableCatalog].text().empty();
  storage_ = table[kTableStorage];
}

std::unique_ptr<ThriftClient> MetastoreTable::TakeConnection() {
  const std::lock_guard lock(mutex_);
  if (!idle_.empty()) {
    std::unique_ptr<ThriftClient> client = std::move(idle_.back());
    idle_.pop_back();
    return client;
  }
  std::unique_ptr<ThriftClient> client = Connect(options_);
  if (!client->is_plain()) return client;
  try {
    // As with Hive's own client, a server that does not take a user is no failure.
    client->Call("set_ugi",
                 Value::Struct({{1, Value::String(options_.user)}, {2, Value::List({})}}));
  } catch (const MayNeedSasl& refusal) {
    // A server that has given the table without a login has failed in another way.
    if (!name().empty()) throw;
    options_.principal = "hive/_HOST";
    try {
      return Connect(options_);
    } catch (const Error& error) {
      throw Error(error.what(), refusal.cause() + "; " + error.cause(), error.remedy());
    }
  }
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
    throw Error("cannot read the table " + database_ + "." + table_, reply.message,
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
                         "see its log; it must itself reach " + location().url() +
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

CatalogTable::Locations MetastoreTable::ReadLocations(std::span<const std::string_view> names) {
  const Value partitions = Call(
      "get_partitions_by_names",
      Value::Struct(
          {{1, Value::String(database_)}, {2, Value::String(table_)}, {3, StringList(names)}}));
  Locations locations;
  for (const auto& [index, partition] : partitions.items()) {
    std::vector<std::string> values;
    for (const auto& value : partition[kPartitionValues].items())
      values.push_back(value.second.text());
    locations[NameOf(values)] = partition[kPartitionStorage][kStorageLocation].text();
  }
  return locations;
}

void MetastoreTable::Add(std::span<const FoundPartition* const> partitions) {
  const std::string root = location().url() + "/";
  std::vector<Value> added;
  for (const FoundPartition* partition : partitions) {
    const PartitionKey key = ParsePartitionKey(partition->name).value();
    std::vector<Value> values;
    for (const KeyPart& part : key) values.push_back(Value::String(part.value));
    const Value directory = Value::String(root + std::string(partition->directory));
    added.push_back(Value::Struct({{kPartitionValues, Value::List(values)},
                                   {2, Value::String(database_)},
                                   {3, Value::String(table_)},
                                   {/*createTime*/ 4, Value::I32(0)},
                                   {/*lastAccessTime*/ 5, Value::I32(0)},
                                   {kPartitionStorage, storage_.With(kStorageLocation, directory)},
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

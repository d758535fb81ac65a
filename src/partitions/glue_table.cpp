#include "src/partitions/glue_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "src/partitions/batches.h"
#include "src/partitions/work_queue.h"
#include "src/remote/object_store.h"

namespace tezlens {
namespace {

constexpr size_t kMostSegments = 10;

std::vector<std::string> TextsOf(const JsonView& array) {
  std::vector<std::string> texts;
  for (const JsonView& item : array.items()) texts.push_back(item.text());
  return texts;
}

std::vector<std::string> ValuesOfName(std::string_view name) {
  const PartitionKey key = ParsePartitionKey(name).value_or(PartitionKey());
  std::vector<std::string> values;
  for (const KeyPart& part : key) values.push_back(part.value);
  return values;
}

}  // namespace

struct GlueTable::BatchCall {
  const char* operation;
  const char* list;
  size_t most;
  const char* done_before;  ///< The code of an entry that needed no change.
};

GlueTable::GlueTable(const S3Options& options, const std::vector<std::string>& name,
                     size_t connections)
    : glue_(options),
      segments_(std::min(connections, kMostSegments)),
      catalog_(name.size() > 2 ? name.front() : ""),
      database_(name.size() > 1 ? AsciiLower(name.end()[-2]) : "default"),
      table_(AsciiLower(name.back())) {
  // This is what Athena calls the account's own catalog.
  if (AsciiLower(catalog_) == "awsdatacatalog") catalog_.clear();
  const std::string full_name = database_ + "." + table_;
  const JsonView table =
      glue_.Call("GetTable", Request([&](JsonWriter& json) { json.Member("Name", table_); }),
                 "cannot read the table " + full_name)["Table"];
  storage_ = table["StorageDescriptor"];
  TableDescription description{
      .name = full_name,
      .type = table["TableType"].text(),
      .transactional = table["Parameters"]["transactional"].text(),
      .location = storage_["Location"].text(),
      .from_spark = !table["Parameters"]["spark.sql.sources.provider"].text().empty(),
      .serde_path = storage_["SerdeInfo"]["Parameters"]["path"].text()};
  for (const JsonView& key : table["PartitionKeys"].items())
    description.columns.push_back({key["Name"].text(), key["Type"].text()});
  Describe(std::move(description));
}

std::string GlueTable::Request(const std::function<void(JsonWriter&)>& write) const {
  std::ostringstream text;
  JsonWriter json(text, JsonWriter::kCompact);
  json.BeginObject().Member("DatabaseName", database_);
  if (!catalog_.empty()) json.Member("CatalogId", catalog_);
  write(json);
  json.EndObject();
  return text.str();
}

void GlueTable::ReadSegment(size_t segment, std::mutex& keeping) {
  const std::string what = "cannot read the partitions of " + name();
  const std::string root = location().url() + "/";
  Pager pager({});
  for (ListPage page; true;) {
    const std::string request = Request([&](JsonWriter& json) {
      json.Member("TableName", table_)
          .Member("MaxResults", 1000)
          .Member("ExcludeColumnSchema", true);
      json.Key("Segment").BeginObject().Member("SegmentNumber", segment);
      json.Member("TotalSegments", segments_).EndObject();
      if (!page.next_token.empty()) json.Member("NextToken", page.next_token);
    });
    const JsonView reply = glue_.Call("GetPartitions", request, what);
    const std::lock_guard lock(keeping);
    for (const JsonView& partition : reply["Partitions"].items()) {
      const std::string key = NameOf(TextsOf(partition["Values"]));
      const std::string stored = partition["StorageDescriptor"]["Location"].text();
      known_[key] = stored == root + key ? std::nullopt : std::optional(stored);
    }
    page.next_token = reply["NextToken"].text();
    if (!pager.Advance(page)) return;
  }
}

KnownPartitions GlueTable::ReadNames() {
  std::mutex keeping;
  WorkQueue queue(segments_);
  for (size_t segment = 0; segment < segments_; ++segment)
    queue.Add([&, segment] { ReadSegment(segment, keeping); });
  queue.Wait();
  KnownPartitions known;
  for (const auto& [key, stored] : known_) known.Add(key);
  return known;
}

CatalogTable::Locations GlueTable::ReadLocations(std::span<const std::string_view> names) {
  Locations locations;
  for (const std::string_view key : names) {
    if (const auto found = known_.find(key); found != known_.end())
      locations[found->first] = found->second.value_or(location().url() + "/" + found->first);
  }
  return locations;
}

void GlueTable::WriteChange(JsonWriter& json, const Change& change) const {
  json.BeginObject().Member("Values", change.values);
  if (!change.location.empty()) {
    json.Key("StorageDescriptor").BeginObject().Member("Location", change.location);
    for (const auto& [key, value] : storage_.members()) {
      if (key != "Location" && key != "AdditionalLocations" && value)
        json.Key(key).Embed(value.json());
    }
    json.EndObject();
  }
  json.EndObject();
}

void GlueTable::SendBatch(const BatchCall& call, std::vector<Change> changes) {
  const std::string what = fmt::format("Glue refused {} on {}", call.operation, name());
  for (int attempt = 1; !changes.empty(); ++attempt) {
    const std::string request = Request([&](JsonWriter& json) {
      json.Member("TableName", table_).Key(call.list).BeginArray();
      for (const Change& change : changes) WriteChange(json, change);
      json.EndArray();
    });
    JsonView reply;
    try {
      reply = glue_.Call(call.operation, request, what);
    } catch (const GlueError& error) {
      // Only these two can be the fault of single partitions.
      if (error.glue_code() != "InvalidInputException" &&
          error.glue_code() != "ValidationException")
        throw;
      throw MetastoreRefusal(what, error.cause(), "check the table's storage descriptor");
    }
    std::vector<Change> again;
    for (const JsonView& failed : reply["Errors"].items()) {
      const std::string code = failed["ErrorDetail"]["ErrorCode"].text();
      if (code == call.done_before) continue;
      const std::string cause = code + ": " + failed["ErrorDetail"]["ErrorMessage"].text();
      const auto change =
          std::ranges::find(changes, TextsOf(failed["PartitionValues"]), &Change::values);
      if (!GlueClient::IsPassing(code) || change == changes.end())
        throw MetastoreRefusal(what, cause, "check your rights to the table, and Glue's quotas");
      if (attempt >= glue_.attempts()) throw Error(what, cause, "run it again later");
      again.push_back(*change);
    }
    // A round that got some through is not counted.
    if (again.size() < changes.size()) attempt = 1;
    changes = std::move(again);
    if (!changes.empty()) BackOff(attempt);
  }
}

void GlueTable::SendAll(const BatchCall& call, const std::vector<Change>& changes) {
  for (const std::span<const Change> batch : InBatches(std::span(changes), call.most))
    SendBatch(call, {batch.begin(), batch.end()});
}

void GlueTable::Add(std::span<const FoundPartition* const> partitions) {
  std::vector<Change> changes;
  for (const FoundPartition* partition : partitions) {
    changes.push_back({ValuesOfName(partition->name),
                       fmt::format("{}/{}", location().url(), partition->directory)});
  }
  SendAll({"BatchCreatePartition", "PartitionInputList", 100, "AlreadyExistsException"}, changes);
}

void GlueTable::Drop(std::span<const std::string_view> names) {
  std::vector<Change> changes;
  for (const std::string_view key : names) changes.push_back({ValuesOfName(key)});
  SendAll({"BatchDeletePartition", "PartitionsToDelete", 25, "EntityNotFoundException"}, changes);
}

}  // namespace tezlens

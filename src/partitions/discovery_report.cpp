#include "src/partitions/discovery_report.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "rules/units.h"
#include "src/format/terminal.h"

namespace tezlens {
namespace {

constexpr int64_t kMostNotes = 50;

struct ReasonText {
  const char* id;
  const char* message;  ///< {} is the column that was expected.
};

/// In the order of SkipReason.
constexpr std::array<ReasonText, 8> kReasons = {{
    {"hidden", "a hidden name"},
    {"no_key", "not named {}=VALUE"},
    {"wrong_column", "wrong column: {} belongs at this depth"},
    {"empty_value", "the value of {} is empty"},
    {"no_partition_below", "it holds no partition"},
    {"marker_only", "only a _$folder$ marker stands for it"},
    {"stray_file", "a file where {}=VALUE directories belong"},
    {"file_or_directory", "the listing does not tell whether it is a file or an empty directory"},
}};

const ReasonText& TextOf(const SkippedPath& skipped) {
  return kReasons.at(static_cast<size_t>(skipped.reason));
}

std::string MessageOf(const Discovery& discovery, const SkippedPath& skipped) {
  const bool known = skipped.depth < discovery.columns.size();
  return fmt::format(fmt::runtime(TextOf(skipped).message),
                     known ? discovery.columns[skipped.depth].name : "COLUMN");
}

/// A location that ends in `column=value` is most likely a partition of the table that was meant.
void NoteIfInsideTable(const Discovery& discovery) {
  static const RE2 kInside(R"((.*?)/([^/=]+=[^/]+(?:/[^/=]+=[^/]+)*))", RE2::Latin1);
  std::string table;
  std::string partition;
  if (!RE2::FullMatch(discovery.location.url(), kInside, &table, &partition)) return;
  // Columns that were not guessed, and that fit, show that the table does start here.
  if (!discovery.columns_inferred && !discovery.contents.partitions.empty()) return;
  PrintNote(
      fmt::format("the location ends in {0}, which is not taken for a column; if it is one, give "
                  "the table's location, {1}, with --filter {0}",
                  partition, table));
}

}  // namespace

void NoteList::Add(std::string_view verb, std::string_view subject, std::string_view reason) {
  if (++count_ <= kMostNotes || all_) PrintNote(fmt::format("{} {}: {}", verb, subject, reason));
}

void NoteList::End() {
  if (count_ > kMostNotes && !all_) {
    PrintNote(fmt::format("and {} more; --verbose lists them", Commas(count_ - kMostNotes)));
  }
  count_ = 0;
}

std::string ShownName(std::string_view name) {
  static const bool kTerminal = isatty(STDOUT_FILENO) != 0;
  return kTerminal ? Printable(name) : std::string(name);
}

std::vector<std::string> FoldersInPlaceOfPartitions(const Discovery& discovery) {
  if (!discovery.contents.partitions.empty()) return {};
  std::vector<std::string> folders;
  for (const SkippedPath& skipped : discovery.contents.skipped) {
    // A directory of the first column shows that the table does start here.
    if (skipped.depth > 0) return {};
    if (skipped.reason == SkipReason::kNoKey)
      folders.push_back(skipped.path.substr(0, skipped.path.size() - 1));
  }
  return folders;
}

void NoteAboveTable(const Discovery& discovery, const std::vector<std::string>& folders) {
  if (folders.empty()) return;
  PrintNote(fmt::format(
      "no partition folder was found directly in {0}; if the table is in a subfolder, give that{1} "
      "{0}/{2}",
      discovery.location.url(), folders.size() == 1 ? ":" : ", such as", folders.front()));
}

void PrintDiscoveryNotes(const Discovery& discovery, bool verbose) {
  const TableContents& contents = discovery.contents;
  NoteList notes(verbose);
  for (size_t i = 0; i < contents.skipped.size(); ++i) {
    const SkippedPath& skipped = contents.skipped[i];
    if (i > 0 && skipped.reason != contents.skipped[i - 1].reason) notes.End();
    notes.Add("skipped", skipped.path, MessageOf(discovery, skipped));
  }
  notes.End();
  if (contents.unnamed_stray_files > 0) {
    PrintNote(Counted(contents.unnamed_stray_files, "more file") +
              " above the partitions; are there too many columns?");
  }
  for (size_t i = 1; i < contents.partitions.size(); ++i) {
    const FoundPartition& previous = contents.partitions[i - 1];
    if (contents.partitions[i].name != previous.name) continue;
    notes.Add("duplicate", contents.partitions[i].directory,
              "it has the same name as " + std::string(previous.directory));
  }
  notes.End();

  if (discovery.columns_inferred && !discovery.columns.empty()) {
    PrintNote("inferred --columns " + ColumnsText(discovery.columns));
    if (!contents.deeper_directory.empty()) {
      PrintNote("a partition holds " + contents.deeper_directory +
                "; if that is a column, give --columns");
    }
  }
  if (!discovery.doubt.empty()) PrintNote(discovery.doubt);
  if (contents.entries == 0) {
    const std::string filter =
        discovery.filter.empty() ? "" : "/" + PartitionName(discovery.filter);
    PrintNote("there is nothing at " + discovery.location.url() + filter + "; check its spelling");
  }
  NoteIfInsideTable(discovery);
}

std::string DiscoverySummary(const Discovery& discovery) {
  const TableContents& contents = discovery.contents;
  int64_t names = 0;
  for (size_t i = 0; i < contents.partitions.size(); ++i) {
    names += i == 0 || contents.partitions[i].name != contents.partitions[i - 1].name ? 1 : 0;
  }
  return fmt::format("{} found in {} (a directory walk takes {}); {} skipped",
                     Counted(names, "partition"),
                     discovery.calls ? Counted(*discovery.calls, "call") : "a saved listing",
                     Counted(contents.walk_calls, "call"),
                     Commas(contents.skipped.size() + contents.unnamed_stray_files));
}

void WriteDiscovery(JsonWriter& json, const Discovery& discovery) {
  json.Member("format_version", kJsonFormatVersion).Member("location", discovery.location.url());
  json.Key("columns").BeginArray();
  for (const PartitionColumn& column : discovery.columns) {
    json.BeginObject().Member("name", column.name).Text("type", column.type).EndObject();
  }
  json.EndArray().Member("columns_inferred", discovery.columns_inferred);
  json.Text("filter", PartitionName(discovery.filter));
  json.Member("calls", discovery.calls).Member("walk_calls", discovery.contents.walk_calls);
  json.Key("skipped").BeginArray();
  for (const SkippedPath& skipped : discovery.contents.skipped) {
    json.BeginObject().Member("path", skipped.path).Member("reason", TextOf(skipped).id);
    json.Member("message", MessageOf(discovery, skipped)).EndObject();
  }
  json.EndArray();
}

}  // namespace tezlens

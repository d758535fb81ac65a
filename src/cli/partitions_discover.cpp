#include <fmt/core.h>

#include <iostream>

#include "rules/units.h"
#include "src/cli/partition_options.h"
#include "src/format/terminal.h"
#include "src/partitions/discovery_report.h"

namespace tezlens {
namespace {

constexpr int64_t kSmallFileBytes = 16 << 20;

std::string_view FlagOf(const FoundPartition& partition) {
  if (partition.bytes == 0) return "empty";
  const bool small = partition.files > 1 && partition.bytes / partition.files < kSmallFileBytes;
  return small ? "small-files" : "";
}

void PrintNames(const TableContents& contents) {
  std::string_view previous;
  for (const FoundPartition& partition : contents.partitions) {
    if (partition.name != previous) std::cout << ShownName(partition.name) + "\n";
    previous = partition.name;
  }
}

/// Tab-separated, which is safe: a name's tabs are escaped.
void PrintSizes(const TableContents& contents) {
  for (const FoundPartition& partition : contents.partitions) {
    const std::string_view flag = FlagOf(partition);
    std::cout << fmt::format("{}\t{}\t{}\t{}\n", ShownName(partition.name), partition.files,
                             partition.bytes, flag.empty() ? "-" : flag);
  }
}

std::string SizeSummary(const Discovery& discovery) {
  int64_t files = 0;
  int64_t bytes = 0;
  int64_t empty = 0;
  int64_t small = 0;
  for (const FoundPartition& partition : discovery.contents.partitions) {
    files += partition.files;
    bytes += std::min(partition.bytes, INT64_MAX - bytes);
    if (!FlagOf(partition).empty()) ++(partition.bytes == 0 ? empty : small);
  }
  return fmt::format("{}, {}{}; {} empty, {} with small files", Counted(files, "file"),
                     HumanBytes(bytes), discovery.rounded_sizes ? " from rounded sizes" : "",
                     Counted(empty, "partition"), Commas(small));
}

void PrintJson(const Discovery& discovery, bool sizes) {
  JsonWriter json(std::cout);
  WriteDiscovery(json.BeginObject(), discovery);
  json.Key("partitions").BeginArray();
  for (const FoundPartition& partition : discovery.contents.partitions) {
    json.BeginObject().Member("name", partition.name).Member("directory", partition.directory);
    json.Member("files", sizes ? std::optional(partition.files) : std::nullopt);
    json.Member("bytes", sizes ? std::optional(partition.bytes) : std::nullopt);
    json.Text("flag", sizes ? FlagOf(partition) : "").EndObject();
  }
  json.EndArray().EndObject();
}

class DiscoverCommand : public Command {
 public:
  CommandSpec Describe() override {
    std::vector<Option> options = {
        {"LOCATION",
         "",
         "The table's folder, or its URL on S3 or HDFS",
         &location_,
         {},
         /*required=*/true},
        {"--sizes", "", "Add each partition's files and bytes; flag the empty and small-file ones",
         &options_.sizes},
        FormatOption(&format_),
        VerboseOption(&verbose_)};
    AddDiscoveryOptions(&options_, &options);
    return {"partitions discover",
            "List a table's partitions from its files, named as SHOW PARTITIONS names them",
            {"tezlens partitions discover s3://lake/warehouse/events",
             "tezlens partitions discover s3://lake/warehouse/events --filter year=2024 --sizes",
             "tezlens partitions discover hdfs://nn/warehouse/events --listing ls.txt"},
            options};
  }

  ExitCode Run() override {
    const Discovery discovery =
        Discover(Location::Parse(location_), ParseColumns(options_.columns), options_);
    if (format_ == "json") {
      PrintJson(discovery, options_.sizes);
    } else {
      options_.sizes ? PrintSizes(discovery.contents) : PrintNames(discovery.contents);
    }
    PrintDiscoveryNotes(discovery, verbose_);
    NoteAboveTable(discovery, FoldersInPlaceOfPartitions(discovery));
    PrintNote(DiscoverySummary(discovery));
    if (options_.sizes) PrintNote(SizeSummary(discovery));
    return kExitDone;
  }

 private:
  std::string location_;
  std::string format_;
  bool verbose_ = false;
  DiscoveryOptions options_;
};

const RegisterCommand<DiscoverCommand> kDiscoverCommand;

}  // namespace
}  // namespace tezlens

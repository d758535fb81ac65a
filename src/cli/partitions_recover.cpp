#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <iostream>

#include "rules/units.h"
#include "src/cli/partition_options.h"
#include "src/format/terminal.h"
#include "src/partitions/apply.h"
#include "src/partitions/discovery_report.h"
#include "src/partitions/glue_table.h"
#include "src/partitions/metastore.h"
#include "src/partitions/recovery.h"

namespace tezlens {
namespace {

void WriteRemarks(JsonWriter& json, std::string_view key, const std::vector<Remark>& remarks,
                  std::string_view subject_key, std::string_view text_key) {
  json.Key(key).BeginArray();
  for (const Remark& remark : remarks) {
    json.BeginObject()
        .Member(subject_key, remark.subject)
        .Member(text_key, remark.text)
        .EndObject();
  }
  json.EndArray();
}

ExitCode CodeOf(const Plan& plan) { return plan.withheld.empty() ? kExitDone : kExitFinding; }

void Require(bool holds, const std::string& cause, const std::string& remedy) {
  if (!holds) throw Error("cannot recover partitions this way", cause, remedy, kExitUsage);
}

void RequireAtMost(const std::string& option, std::optional<int64_t> value, int64_t most) {
  Require(!value || (*value >= 1 && *value <= most), option + " is out of range",
          "give a number from 1 to " + Commas(most));
}

/// Throws if the location holds no partition but the folder of `table`, or of its database: all
/// known partitions would seem gone.
void RequireNotAboveTable(const Recovery& recovery, const std::vector<std::string>& table) {
  if (recovery.plan.missing.empty()) return;
  const std::string url = recovery.discovery.location.url();
  for (const std::string& folder : FoldersInPlaceOfPartitions(recovery.discovery)) {
    const bool of_database = boost::iequals(folder, fmt::format("{}.db", table.front()));
    if (!of_database && !boost::iequals(folder, table.back())) continue;
    throw Error("cannot compare the partitions",
                fmt::format("no partition folder was found directly in {}", url),
                fmt::format("give the table's own folder, most likely {}/{}{}{}", url, folder,
                            of_database ? "/" : "", of_database ? table.back() : ""),
                kExitUsage);
  }
}

class RecoverCommand : public Command {
 public:
  CommandSpec Describe() override {
    std::vector<Option> options = {
        {"LOCATION", "", "The table's folder, or its URL on S3 or HDFS; a metastore knows it",
         &options_.location},
        {"--table", "DB.TABLE", "The table", &table_, {}, /*required=*/true},
        {"--known", "FILE", "Saved SHOW PARTITIONS; prints DDL for the rest", &known_},
        {"--dialect",
         "ENGINE",
         "Whom the DDL is for; hive by default",
         &dialect_,
         {"hive", "spark", "athena"}},
        {"--metastore", "URI",
         "Compare with this live metastore: thrift://HOST:PORT, or an HTTP URL", &metastore_.uris},
        {"--principal", "NAME", "The metastore's Kerberos principal; hive/_HOST by default",
         &metastore_.principal},
        {"--glue", "", "Compare with the AWS Glue Data Catalog", &glue_},
        {"--apply", "", "Write to the metastore; without it, only show the plan", &options_.apply},
        {"--user", "NAME", "Whom the metastore acts as; you by default", &metastore_.user},
        {"--timeout", "SECONDS", "How long to wait for the metastore; 300 by default", &timeout_},
        {"--drop", "", "Also drop the partitions whose directory is gone", &options_.drop},
        {"--external", "", "Confirm for DDL that the table does not own its data",
         &options_.external},
        {"--batch", "N", "Partitions in a statement or a metastore call; 100 by default", &batch_},
        {"--connections", "N", "Metastore calls at a time; 4 by default", &connections_},
        FormatOption(&format_),
        VerboseOption(&verbose_)};
    AddDiscoveryOptions(&options_.discovery, &options);
    return {
        "partitions recover",
        "Add the partitions that exist as directories but not in the metastore",
        {"tezlens partitions recover --metastore thrift://hms:9083 --table sales.events --apply",
         "tezlens partitions recover --glue --table sales.events --apply",
         "tezlens partitions recover s3://lake/events --table sales.events --known known.txt"},
        options};
  }

  ExitCode Run() override {
    CheckOptions();
    options_.batch = batch_.value_or(options_.batch);
    options_.connections = connections_.value_or(options_.connections);
    metastore_.timeout_seconds = static_cast<int>(timeout_.value_or(metastore_.timeout_seconds));
    metastore_.http = options_.discovery.s3;
    return live() ? RunAgainstMetastore() : PrintDdl();
  }

 private:
  bool live() const { return glue_ || !metastore_.uris.empty(); }

  void CheckOptions() const {
    Require(live() == known_.empty() && (!glue_ || metastore_.uris.empty()),
            "it takes one of --known, --metastore and --glue",
            "give --metastore thrift://HOST:PORT, --glue, or LOCATION and --known FILE");
    Require(live() || !options_.location.empty(), "--known needs the table's LOCATION",
            "take it from DESCRIBE FORMATTED");
    Require(live() || !options_.apply, "--apply needs --metastore or --glue",
            "run the printed DDL in your SQL client");
    Require(known_ != "-" || options_.discovery.listing != "-",
            "--known and --listing cannot both read stdin", "save one of them to a file");
    RequireAtMost("--batch", batch_, 100000);
    RequireAtMost("--connections", connections_, 64);
    RequireAtMost("--timeout", timeout_, 86400);
    if (!options_.drop) return;
    Require(options_.discovery.filter.empty(), "--drop needs a listing of the whole table",
            "leave out --filter");
    Require(!options_.apply || options_.discovery.listing.empty(),
            "a saved listing lacks the directories made since, and --drop --apply would drop those",
            "list the table directly, or write DDL with --known and review it");
    Require(live() || options_.external,
            "DROP PARTITION deletes a managed table's files, and a partition stored outside "
            "LOCATION only seems to be gone",
            "add --external if the table is EXTERNAL and external.table.purge is not set");
  }

  ExitCode PrintDdl() const {
    const std::vector<std::string> table = ParseTableName(table_);
    const DdlWriter::Dialect dialect = dialect_ == "athena"  ? DdlWriter::kAthena
                                       : dialect_ == "spark" ? DdlWriter::kSpark
                                                             : DdlWriter::kHive;
    const Recovery recovery = PlanFromFile(known_, options_, dialect);
    RequireNotAboveTable(recovery, table);
    const DdlWriter ddl(table, recovery.discovery.columns, dialect, options_.batch);
    const auto write = [&](const DdlWriter::Sink& sink) {
      ddl.Add(recovery.location, recovery.plan.add, sink);
      if (options_.drop) ddl.Drop(recovery.plan.missing, sink);
    };
    if (format_ == "json") {
      JsonWriter json(std::cout);
      WritePlan(json.BeginObject(), recovery);
      json.Key("statements").BeginArray();
      write([&](const std::string& statement) { json.Value(statement); });
      json.EndArray().EndObject();
    } else {
      write([](const std::string& statement) { std::cout << statement << '\n'; });
    }
    PrintNotes(recovery);
    PrintSummary(recovery);
    if (options_.drop && !recovery.plan.missing.empty()) {
      PrintNote(
          "review the DROP: it includes any partition that is stored outside LOCATION, or "
          "newer than the listing");
    }
    if (!recovery.plan.add.empty() && !recovery.plan.missing.empty()) {
      PrintNote(
          "if a missing partition was renamed, it still uses its old directory, and adding that "
          "counts its rows twice; SHOW PARTITIONS does not tell, but --metastore does");
    }
    return CodeOf(recovery.plan);
  }

  std::unique_ptr<CatalogTable> OpenTable() const {
    const std::vector<std::string> name = ParseTableName(table_);
    if (glue_)
      return std::make_unique<GlueTable>(options_.discovery.s3, name, options_.connections);
    return std::make_unique<MetastoreTable>(metastore_, name);
  }

  ExitCode RunAgainstMetastore() const {
    const std::unique_ptr<CatalogTable> table = OpenTable();
    Recovery recovery = PlanFromMetastore(*table, options_);
    Plan& plan = recovery.plan;
    const bool refused = options_.apply && !Apply(plan, *table, options_);
    if (format_ == "json") {
      JsonWriter json(std::cout);
      WritePlan(json.BeginObject(), recovery);
      json.EndObject();
    } else {
      for (const FoundPartition* added : plan.add)
        std::cout << "add\t" + ShownName(added->name) + "\n";
      for (const std::string_view name : plan.missing) {
        if (options_.drop) std::cout << "drop\t" + ShownName(name) + "\n";
      }
    }
    PrintNotes(recovery);
    PrintSummary(recovery);
    if (!options_.apply && (!plan.add.empty() || (options_.drop && !plan.missing.empty()))) {
      PrintNote("nothing was written; --apply makes these changes at " + recovery.location.url());
    }
    return refused ? kExitIo : CodeOf(plan);
  }

  void WritePlan(JsonWriter& json, const Recovery& recovery) const {
    const Plan& plan = recovery.plan;
    WriteDiscovery(json, recovery.discovery);
    json.Member("table", table_).Member("applied", options_.apply).Member("drop", options_.drop);
    json.Member("already_known", plan.already_known).Key("add").BeginArray();
    const std::string root = recovery.location.url() + "/";
    for (const FoundPartition* partition : plan.add) {
      json.BeginObject().Member("name", partition->name);
      json.Member("location", root + std::string(partition->directory)).EndObject();
    }
    json.EndArray().Member("missing", plan.missing);
    WriteRemarks(json, "elsewhere", recovery.plan.elsewhere, "name", "location");
    WriteRemarks(json, "withheld", plan.withheld, "directory", "message");
    WriteRemarks(json, "warnings", plan.warnings, "directory", "message");
  }

  void PrintNotes(const Recovery& recovery) const {
    PrintDiscoveryNotes(recovery.discovery, verbose_);
    NoteList notes(verbose_);
    const auto print = [&](std::string_view verb, const std::vector<Remark>& remarks,
                           const std::string& lead = "") {
      for (const Remark& remark : remarks) notes.Add(verb, remark.subject, lead + remark.text);
      notes.End();
    };
    print("withheld", recovery.plan.withheld);
    print("check", recovery.plan.warnings);
    print("kept", recovery.plan.elsewhere, "it is stored at ");
    // A location that the metastore gave is not in doubt.
    const std::vector<std::string> folders = options_.location.empty()
                                                 ? std::vector<std::string>()
                                                 : FoldersInPlaceOfPartitions(recovery.discovery);
    const char* reason = !folders.empty() ? "it is not directly in this location"
                         : live()         ? "its directory is gone"
                                          : "its directory is gone, or elsewhere";
    for (const std::string_view name : recovery.plan.missing) notes.Add("missing", name, reason);
    notes.End();
    NoteAboveTable(recovery.discovery, folders);
  }

  void PrintSummary(const Recovery& recovery) const {
    const Plan& plan = recovery.plan;
    const char* missing = !options_.drop ? "missing" : options_.apply ? "dropped" : "to drop";
    PrintNote(DiscoverySummary(recovery.discovery));
    PrintNote(fmt::format("{} already known, {} {}, {} withheld, {} {}", Commas(plan.already_known),
                          Commas(plan.add.size()), options_.apply ? "added" : "to add",
                          Commas(plan.withheld.size()), Commas(plan.missing.size()), missing));
  }

  std::string table_;
  std::string known_;
  std::string dialect_;
  std::string format_;
  std::optional<int64_t> batch_;
  std::optional<int64_t> connections_;
  std::optional<int64_t> timeout_;
  bool glue_ = false;
  bool verbose_ = false;
  MetastoreOptions metastore_;
  RecoveryOptions options_;
};

const RegisterCommand<RecoverCommand> kRecoverCommand;

}  // namespace
}  // namespace tezlens

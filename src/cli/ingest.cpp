#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>

#include "rules/units.h"
#include "src/cli/command.h"
#include "src/cli/input_notes.h"
#include "src/cli/remote_options.h"
#include "src/format/json.h"
#include "src/format/terminal.h"
#include "src/ingest/follow.h"
#include "src/ingest/live.h"
#include "src/ingest/pipeline.h"
#include "src/output/guard.h"
#include "src/store/open.h"
#include "src/store/sources.h"

namespace tezlens {
namespace {

/// The database's own files, which may lie in a folder that is read. They must not be opened:
/// closing any descriptor of a file drops the locks that SQLite holds on it.
class OwnFiles {
 public:
  explicit OwnFiles(const std::string& database) {
    for (const char* suffix : {"", "-wal", "-shm"}) {
      const std::string path = std::filesystem::weakly_canonical(database).string() + suffix;
      struct stat status = {};
      if (stat(path.c_str(), &status) == 0)
        files_.emplace_back(path, fmt::format(":{}", status.st_ino));
    }
  }

  bool Has(const InputFile& file) const {
    return std::ranges::any_of(files_, [&](const auto& own) {
      std::error_code gone;
      return file.stamp.ends_with(own.second) &&
             std::filesystem::equivalent(own.first, file.path, gone);
    });
  }

 private:
  std::vector<std::pair<std::string, std::string>> files_;  ///< Path, and how its stamp ends.
};

bool IsPipe(const std::string& input) {
  std::error_code missing;
  return input == "-" || std::filesystem::is_other(input, missing);
}

void PrintJson(const IngestTotals& totals, int64_t dags) {
  JsonWriter json(std::cout);
  json.BeginObject().Member("format_version", kJsonFormatVersion);
  json.Member("inputs", totals.inputs).Member("bytes", totals.bytes);
  json.Member("records", totals.records).Member("rejected", totals.rejected);
  json.Member("unchanged", totals.unchanged).Member("damaged", totals.damaged);
  json.Member("skipped", totals.skipped);
  json.Member("interrupted", totals.interrupted).Member("dags", dags).EndObject();
}

class IngestCommand : public Command {
 public:
  CommandSpec Describe() override {
    std::vector<Option> options = {
        InputOption(&options_.inputs),
        {.name = "--db",
         .value = "FILE",
         .help = "The database; made if it is missing",
         .target = &db_,
         .required = true},
        {"--follow", "", "Keep reading what is added, until SIGINT or SIGTERM", &follow_},
        {"--threads", "N", "Threads that read and scan; one a core by default", &threads_},
        {"--stdin-name", "NAME", "What stdin is cited as; ids in it count as a path's do",
         &options_.stdin_name},
        {"--id", "ID", "Fetch only what can hold this application, DAG or Hive query", &id_},
        {"--since", "TIME", "Fetch only what can hold DAGs from then on: 2026-01-31 or 7d",
         &since_},
        {"--until", "TIME", "Fetch only what can hold DAGs before then", &until_},
        FormatOption(&format_)};
    remote_.AddTo(&options, &options_.inputs);
    return {"ingest",
            "Add logs to a database",
            {"tezlens ingest --db runs.db /var/log/hive /mnt/logs/containers",
             "tezlens ingest --db runs.db --follow /var/log/hive",
             "tezlens ingest --db runs.db s3://logs/emr/j-2AXXXXXXGAPLF --since 7d",
             "yarn logs -applicationId ID | tezlens ingest --db runs.db"},
            options};
  }

  ExitCode Run() override {
    CheckOptions();
    const auto began = std::chrono::steady_clock::now();
    if (options_.inputs.empty() && remote_.yarn.empty()) options_.inputs = {"-"};
    options_.threads = static_cast<int>(std::min<int64_t>(threads_.value_or(0), 1024));
    options_.absolute_names = true;
    options_.live = true;
    const bool follows_files = follow_ && !std::ranges::all_of(options_.inputs, IsPipe);
    if (follows_files && std::ranges::any_of(options_.inputs, IsPipe)) {
      throw Error("cannot follow files and a pipe at once", "a pipe is read until it closes",
                  "run a second ingest for the pipe, into the same database", kExitUsage);
    }

    RequireOwnIfEmpty(db_, kDatabaseOutput, options_.inputs);
    const std::unique_ptr<Database> database = OpenForWriting(db_);
    // The workers ask on a connection of their own.
    const std::unique_ptr<Database> known =
        follows_files || database->Scalar("SELECT 1 FROM source_rows") ? OpenForReading(db_)
                                                                       : nullptr;
    const OwnFiles own(db_);
    std::set<std::string> own_found;
    options_.is_unchanged = [&](const InputFile& file, const std::string& name) {
      if (!own.Has(file)) return known && IsUnchanged(*known, name, file.stamp);
      own_found.insert(name);
      return true;
    };
    const std::unique_ptr<MixedInputs> mixed = remote_.Open(options_);
    InputNotes notes(options_, mixed.get(), follow_);
    const StopOnSignal stop_on_signal;
    IngestTotals totals = follows_files ? Follow(*database, options_)
                          : mixed       ? Ingest(*database, *mixed, options_)
                                        : Ingest(*database, options_);
    totals.unchanged = std::max<int64_t>(totals.unchanged - std::ssize(own_found), 0);
    const int64_t dags = database->Scalar("SELECT count(*) FROM dag_rows").value_or(0);
    try {
      notes.Finish(totals);
    } catch (const Error&) {
      // The totals tell a script that the input was at fault, and not the database.
      if (format_ == "json") PrintJson(totals, dags);
      throw;
    }
    if (format_ == "json") PrintJson(totals, dags);

    const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - began);
    PrintNote(fmt::format(
        "read {} ({}) in {}: {}, {} rejected{}{}{}; {} holds {}", Counted(totals.inputs, "input"),
        HumanBytes(static_cast<int64_t>(totals.bytes)), HumanDuration(elapsed.count()),
        Counted(totals.records, "record"), Commas(totals.rejected),
        totals.unchanged > 0 ? fmt::format(", {} unchanged", Counted(totals.unchanged, "file"))
                             : "",
        totals.skipped > 0 ? fmt::format(", {} skipped", Counted(totals.skipped, "input")) : "",
        totals.damaged > 0 ? fmt::format(", {} damaged", Counted(totals.damaged, "input")) : "",
        db_, Counted(dags, "DAG")));
    if (totals.interrupted)
      PrintNote("stopped by a signal; what was read is stored, and a rerun reads the rest");
    return totals.damaged > 0 || totals.interrupted ? kExitIo : kExitDone;
  }

 private:
  void CheckOptions() const {
    if (threads_.value_or(1) < 1)
      throw Error("cannot use --threads", "it is less than 1", "leave it out, for one a core",
                  kExitUsage);
    const bool fetches = remote_.Fetches(options_.inputs);
    if (fetches && follow_) {
      throw Error("cannot follow logs on a server", "--follow watches local files",
                  "repeat the ingest, which fetches only what is new or has changed", kExitUsage);
    }
    if (!fetches && !(id_ + since_ + until_).empty()) {
      throw Error("cannot use --id, --since or --until here",
                  "they limit what is fetched from a server, and these inputs are local",
                  "leave them out, and give them to list, audit or report", kExitUsage);
    }
  }

  IngestOptions options_;
  RemoteOptions remote_;
  std::string id_;
  std::string since_;
  std::string until_;
  std::string db_;
  std::string format_;
  bool follow_ = false;
  std::optional<int64_t> threads_;
};

const RegisterCommand<IngestCommand> kIngestCommand;

}  // namespace
}  // namespace tezlens

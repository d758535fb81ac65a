#include "src/store/merge.h"

#include <fmt/core.h>

#include <filesystem>

#include "parsers/input/walker.h"
#include "rules/units.h"
#include "src/cli/command.h"
#include "src/format/terminal.h"
#include "src/output/guard.h"
#include "src/store/open.h"

namespace tezlens {
namespace {

namespace fs = std::filesystem;

/// Leaves out SQLite's side files, and Hadoop's checksums, markers and unfinished uploads.
bool IsShard(const fs::path& path) { return path.extension() == ".db"; }

class MergeCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {
        "merge",
        "Join databases into one",
        {"tezlens merge --db fleet.db monday.db tuesday.db", "tezlens merge --db fleet.db shards/"},
        {{.name = "IN",
          .value = "PATH",
          .help = "Databases, or folders to search for *.db",
          .target = &inputs_,
          .required = true},
         {.name = "--db",
          .value = "FILE",
          .help = "The database to add to; made if it is missing",
          .target = &db_,
          .required = true}}};
  }

  ExitCode Run() override {
    RequireOwnIfEmpty(db_, kDatabaseOutput, inputs_);
    for (const std::string& input : inputs_) MergeInput(input);
    if (into_) {
      PrintNote(
          fmt::format("merged {}{}; {} holds {}", Counted(merged_, "database"),
                      failed_ > 0 ? fmt::format(", left out {}", Commas(failed_)) : "", db_,
                      Counted(into_->Scalar("SELECT count(*) FROM dag_rows").value_or(0), "DAG")));
    }
    if (failed_ == 0) return kExitDone;
    return into_ ? kExitIo : first_failure_;
  }

 private:
  void MergeInput(const std::string& input) {
    std::error_code missing;
    if (fs::exists(fs::path(input) / "_temporary", missing))
      PrintNote(input + " is from a Spark job that has not finished, so shards may be missing");
    const int64_t before = merged_ + failed_;
    InputWalker walker({input});
    while (const std::optional<InputFile> file = walker.Next()) {
      if (!file->skipped.empty()) {
        LeaveOut(Error("cannot read " + file->path, file->skipped, "mend it and merge again"));
      } else if (file->named || IsShard(file->path)) {
        MergeFile(file->path);
      }
    }
    if (merged_ + failed_ == before) {
      LeaveOut(Error("found no database in " + input, "no name in it ends in .db",
                     "name the databases; for logs: tezlens ingest --db FILE " + input,
                     kExitNothingFound));
    }
  }

  void MergeFile(const std::string& path) {
    std::unique_ptr<Database> from;
    try {
      from = OpenForReading(path);
    } catch (const Error& error) {
      return LeaveOut(error);
    }
    if (!into_) into_ = OpenForWriting(db_);
    if (!fs::equivalent(path, db_)) MergeDatabase(*into_, *from);
    ++merged_;
  }

  void LeaveOut(const Error& error) {
    PrintError(error);
    if (failed_++ == 0) first_failure_ = error.code();
  }

  std::vector<std::string> inputs_;
  std::string db_;
  std::unique_ptr<Database> into_;
  int64_t merged_ = 0;
  int64_t failed_ = 0;
  ExitCode first_failure_ = kExitDone;
};

const RegisterCommand<MergeCommand> kMergeCommand;

}  // namespace
}  // namespace tezlens

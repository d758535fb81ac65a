#include <fmt/core.h>

#include <chrono>

#include "rules/units.h"
#include "src/cli/command.h"
#include "src/cli/input_notes.h"
#include "src/ingest/live.h"
#include "src/ingest/pipeline.h"
#include "src/render/terminal.h"
#include "src/store/open.h"
#include "src/store/writer.h"

namespace tezlens {
namespace {

class IngestCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"ingest",
            "Add logs to a database",
            {"tezlens ingest --db runs.db /var/log/hive /mnt/logs/containers",
             "yarn logs -applicationId ID | tezlens ingest --db runs.db"},
            {{"INPUT", "PATH", "Log files, folders or archives; - or nothing for stdin",
              &options_.inputs},
             {.name = "--db",
              .value = "FILE",
              .help = "The database; made if it is missing",
              .target = &db_,
              .required = true},
             {"--threads", "N", "Threads that read and scan; one a core by default", &threads_},
             {"--stdin-name", "NAME", "What stdin is cited as; ids in it count as a path's do",
              &options_.stdin_name}}};
  }

  ExitCode Run() override {
    if (threads_.value_or(1) < 1)
      throw Error("cannot use --threads", "it is less than 1", "leave it out, for one a core",
                  kExitUsage);
    const auto began = std::chrono::steady_clock::now();
    if (options_.inputs.empty()) options_.inputs = {"-"};
    options_.threads = static_cast<int>(std::min<int64_t>(threads_.value_or(0), 1024));
    options_.absolute_names = true;

    const std::unique_ptr<Database> database = OpenForWriting(db_);
    // The workers ask on a connection of their own.
    const std::unique_ptr<Database> known =
        database->Scalar("SELECT 1 FROM source_rows") ? OpenForReading(db_) : nullptr;
    if (known)
      options_.is_unchanged = [&](const InputFile& file, const std::string& name) {
        return IsUnchanged(*known, name, file.stamp);
      };
    InputNotes notes;
    options_.on_input = [&](const InputReport& report) { notes.Add(report); };
    const StopOnSignal stop_on_signal;
    const IngestTotals totals = Ingest(*database, options_);
    notes.Finish(totals);

    const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - began);
    PrintNote(fmt::format(
        "read {} ({}) in {}: {}, {} rejected{}{}; {} holds {}", Counted(totals.inputs, "input"),
        HumanBytes(static_cast<int64_t>(totals.bytes)), HumanDuration(elapsed.count()),
        Counted(totals.records, "record"), Commas(totals.rejected),
        totals.unchanged > 0 ? fmt::format(", {} unchanged", Counted(totals.unchanged, "file"))
                             : "",
        totals.damaged > 0 ? fmt::format(", {} damaged", Counted(totals.damaged, "input")) : "",
        db_, Counted(database->Scalar("SELECT count(*) FROM dag_rows").value_or(0), "DAG")));
    if (totals.interrupted)
      PrintNote("stopped by a signal; what was read is stored, and a rerun reads the rest");
    return totals.damaged > 0 || totals.interrupted ? kExitIo : kExitDone;
  }

 private:
  IngestOptions options_;
  std::string db_;
  std::optional<int64_t> threads_;
};

const RegisterCommand<IngestCommand> kCommand;

}  // namespace
}  // namespace tezlens

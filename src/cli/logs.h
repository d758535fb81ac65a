#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/cli/command.h"
#include "src/store/sqlite.h"

namespace tezlens {

struct InputReport;

/// What a command reads: raw logs, which are ingested into a temporary database, or `--db`.
class Logs {
 public:
  /// INPUT and --db, followed by `others`.
  std::vector<Option> Options(std::vector<Option> others = {});

  /// Reads the inputs, or stdin if there is neither an input nor a database. Problems with single
  /// inputs go to stderr. Throws Error if nothing could be read.
  Database& Open();

  /// The arguments that make another command read the same, quoted for a shell.
  std::string Arguments() const;

  /// The exit code of a command whose own result is `own`: damaged input outranks it.
  ExitCode Finish(ExitCode own = kExitDone) const { return damaged_ ? kExitIo : own; }

  std::vector<std::string> inputs;
  std::string db;
  /// If set, it is told what each input came to.
  std::function<void(const InputReport&)> on_input;

 private:
  std::unique_ptr<Database> database_;
  bool damaged_ = false;
};

/// `--id`.
Option IdOption(std::string* id);

}  // namespace tezlens

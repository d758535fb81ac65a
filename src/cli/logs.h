#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/cli/command.h"
#include "src/cli/remote_options.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// What a command reads: raw logs, which are ingested into a temporary database, or `--db`.
class Logs {
 public:
  /// INPUT and --db, followed by `others` and by the options for servers.
  std::vector<Option> Options(std::vector<Option> others = {});

  /// Whether an input, a cluster or a database was given.
  bool named() const { return !inputs.empty() || !remote.yarn.empty() || !db.empty(); }

  /// Reads the inputs, or stdin if nothing is named. Problems with single
  /// inputs go to stderr. Throws Error if nothing could be read.
  Database& Open();

  /// The arguments that make another command read the same, quoted for a shell.
  std::string Arguments() const;

  /// The exit code of a command whose own result is `own`: damaged input outranks it.
  ExitCode Finish(ExitCode own = kExitDone) const { return damaged_ ? kExitIo : own; }

  std::vector<std::string> inputs;
  std::string db;
  RemoteOptions remote;
  /// If set, it is told what each input came to.
  std::function<void(const InputReport&)> on_input;

 private:
  std::unique_ptr<Database> database_;
  bool damaged_ = false;
};

/// `--id`.
Option IdOption(std::string* id);

}  // namespace tezlens

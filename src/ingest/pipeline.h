#pragma once

#include <functional>
#include <string>
#include <vector>

#include "parsers/input/walker.h"
#include "src/ingest/report.h"
#include "src/store/sqlite.h"

namespace tezlens {

struct IngestOptions {
  std::vector<std::string> inputs;
  /// Threads that read, scan and attribute; 0 for one a core.
  int threads = 0;
  /// What sources are called: by their absolute paths if true, else as they were given.
  bool absolute_names = false;
  /// Store what a pipe has given whenever it goes quiet. A line that was wrapped may be cut there,
  /// so this is only for a database that others read meanwhile.
  bool live = false;
  /// What stdin is called.
  std::string stdin_name = "stdin";
  /// True for a file that need not be read. Called by one thread at a time, but by any.
  std::function<bool(const InputFile&, const std::string& name)> is_unchanged;
  /// These are called by the thread that ingests; the first while the workers begin.
  std::function<void()> before_storing;
  std::function<void(const InputReport&)> on_input;
  std::function<void(const IngestTotals&)> on_progress;
};

/// The name that `file` is stored and cited under.
std::string SourceName(const IngestOptions& options, const InputFile& file);

/// Reads the inputs into the database. An input that fails is reported, and stops no other. Throws
/// Error only if the database fails.
IngestTotals Ingest(Database& database, InputSource& inputs, const IngestOptions& options);
/// The same for the local files and folders of `options.inputs`.
IngestTotals Ingest(Database& database, const IngestOptions& options);

}  // namespace tezlens

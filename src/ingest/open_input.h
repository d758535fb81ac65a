#pragma once

#include <map>
#include <optional>

#include "src/ingest/attribution.h"
#include "src/ingest/input_reader.h"

namespace tezlens {

struct ScannedInputBlock {
  InputBlock input;
  ScannedBlock scanned;

  size_t memory() const {
    return 4096 + scanned.batch.memory() + scanned.rejected.size() * sizeof(RejectedLine);
  }
};

/// One input on its way through the pipeline.
struct OpenInput {
  InputFile file;
  // Guarded by the pipeline's mutex.
  bool busy = false;
  std::map<int64_t, ScannedInputBlock> early;  ///< Those that are ahead of their turn, by number.
  int64_t next = 0;
  // These belong to the worker that set `busy`.
  std::optional<InputReader> reader;
  int64_t issued = 0;
  // These belong to the worker that has block `next`.
  InputReport report;
  Batch batch;
  std::optional<Attribution> attribution;
  bool interrupted = false;

  bool opened() const { return report.skipped.empty() && (report.bytes > 0 || !report.damaged); }

  /// Adds the next block to `batch` and `report`, and frees its events.
  void Attribute(ScannedInputBlock& block);
};

/// Is then done with `buffer`, which holds the block's text.
ScannedInputBlock Scan(InputBlock block, Scanner& scanner, BlockBuffer& buffer);

}  // namespace tezlens

#pragma once

#include <map>
#include <optional>

#include "src/ingest/attribution.h"
#include "src/ingest/reading.h"

namespace tezlens {

/// A piece of an input, scanned.
struct Parcel {
  Piece piece;
  ScannedBlock scanned;

  size_t memory() const {
    return 4096 + scanned.batch.memory() + scanned.rejected.size() * sizeof(RejectedLine);
  }
};

/// One input on its way through the pipeline.
struct Job {
  InputFile file;
  // Guarded by the pipeline's mutex.
  bool busy = false;
  std::map<int64_t, Parcel> early;
  int64_t next = 0;
  // These belong to the worker that set `busy`.
  std::optional<Reading> reading;
  int64_t issued = 0;
  // These belong to the worker that has parcel `next`.
  InputReport report;
  Batch batch;
  std::optional<Attribution> attribution;
  bool interrupted = false;

  bool opened() const { return report.skipped.empty() && (report.bytes > 0 || !report.damaged); }

  /// Scans the parcel's block, and is then done with `buffer`. For any worker.
  void Scan(Parcel& parcel, Scanner& scanner, BlockBuffer& buffer) const;
  /// Adds the next parcel to `batch` and `report`, and frees its records.
  void Attribute(Parcel& parcel);
};

}  // namespace tezlens

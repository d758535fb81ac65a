#pragma once

#include "src/ingest/pipeline.h"

namespace tezlens {

/// As Ingest, but goes on reading what is added to the inputs until a stop is requested. They are
/// files and folders, which need not exist yet. All the callbacks must be set.
IngestTotals Follow(Database& database, const IngestOptions& options);

}  // namespace tezlens

#pragma once

#include <string>

#include "src/partitions/collector.h"
#include "src/remote/object_store.h"

namespace tezlens {

struct ListerOptions {
  /// The directory to start in, with its '/'. Empty for the whole table.
  std::string start;
  /// See every file of every partition exactly once. Otherwise one entry proves a partition.
  bool every_file = false;
  /// Walk from the start, for servers on which a flat page costs far more than a call.
  bool walk = false;
  size_t threads = 16;
};

/// Lists a table in as few calls and rounds as its shape allows.
///
/// The top level is listed by name, and its children are then listed flat, in parallel: a page
/// proves up to 1,000 partitions. Where partitions hold many files a page proves few, so a flat
/// listing goes on only while it has finished as many parents (the directories just above the
/// partitions) as it has used pages. After that, what remains is walked: one call for each
/// directory above the partitions, and none for the partitions themselves.
void ListTable(ObjectStore& store, const PartitionLayout& layout, const ListerOptions& options,
               Collector& collector);

}  // namespace tezlens

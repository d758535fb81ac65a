#pragma once

// What a path tells in the layouts of EMR's log bucket, YARN's aggregated logs and the protobuf
// history folders. Paths are from the store's root, and a folder's ends in '/'.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "src/fetch/wanted.h"

namespace tezlens {

constexpr int64_t kDayMs = 86'400'000;

/// Empty if `path` may hold something wanted. Otherwise a path up to which, in sorted order,
/// nothing does. Only the names from `start` on are judged, as those before were the user's.
std::string UnwantedUpTo(std::string_view path, size_t start, const Wanted& wanted);

/// A path that sorts after all that is in `folder`.
std::string PastFolder(std::string_view folder);

struct PathFacts {
  std::string_view name;
  std::string_view cluster_folder;      ///< Up to EMR's j-…/. Empty outside one.
  std::string_view application_folder;  ///< Up to application_…/. Empty outside one.
  TezId id;                             ///< Of the application, and the DAG, that it is about.
  bool on_node = false;                 ///< It is below a cluster's node/.
  bool hive_history = false;            ///< Hive's protobuf hook wrote it.
  /// The start of the day that it was opened on, if its name or its folder tells.
  std::optional<int64_t> day_ms;
};

/// The views point into `path`.
PathFacts FactsOfPath(std::string_view path);

}  // namespace tezlens

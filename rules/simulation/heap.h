#pragma once

// A task's Java heap, and what must fit in it.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rules/simulation/measured_run.h"

namespace tezlens::simulation {

/// Tez gives this share of a container to the heap, unless the options size it.
constexpr double kHeapShare = 0.8;

/// The last -Xmx of the options.
std::optional<int64_t> MaxHeapMb(std::string_view java_options);
/// The options with that -Xmx, and with no -Xms or -Xmn, which may not fit in it.
std::string WithMaxHeap(std::string_view java_options, int64_t megabytes);

struct Heap {
  /// As the run had it, with `set` on top.
  Heap(const MeasuredRun& run, const RunSettings& settings, const SettingValues& set);

  /// False if the Java options are unknown, or size the heap and cannot be set again as they are,
  /// as with a redacted password.
  bool CanResize() const;

  std::optional<int64_t> container_mb;
  std::optional<std::string> java_options;
  std::optional<int64_t> heap_mb;
  std::optional<int64_t> sort_mb;
};

struct HeapRisk {
  std::string failure;  ///< Why the query would fail. Empty unless that is nearly certain.
  std::string warning;  ///< Whole sentences.
};

HeapRisk RiskOf(const MeasuredRun& run, const RunSettings& settings, const SettingValues& set);

}  // namespace tezlens::simulation

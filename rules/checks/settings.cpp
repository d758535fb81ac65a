// Logs rarely hold a SET, but the numbers betray the settings that were in force.

#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "rules/checks/chain.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"

namespace tezlens {
namespace {

template <typename T>
void Log(Setting& setting, const Fact<T>& fact, std::string_view note = "") {
  if (!fact || setting.basis == Setting::kLogged) return;
  setting = {setting.key,       Setting::kLogged, fmt::format("{}", *fact), {}, {},
             std::string(note), fact.at};
}

void Bound(Setting& setting, std::optional<int64_t> low, std::optional<int64_t> high,
           const Position& at) {
  if (setting.basis == Setting::kLogged || (!low && !high)) return;
  setting.basis = Setting::kBounded;
  if (low) setting.low = std::max(*low, setting.low.value_or(*low));
  if (high) setting.high = std::min(*high, setting.high.value_or(*high));
  setting.at = at;
}

/// The number after `label` in the text with which Tez refuses its size limits.
Number RefusedLimit(const Vertex& vertex, std::string_view label) {
  if (!vertex.diagnostics) return {};
  const std::string& text = *vertex.diagnostics;
  const size_t at = text.find(label, text.find("max>=min."));
  int64_t limit = 0;
  if (at == std::string::npos ||
      std::from_chars(&text[at + label.size()], text.data() + text.size(), limit).ec != std::errc())
    return {};
  return {limit, vertex.diagnostics.at};
}

void InferSizes(const Vertex& vertex, Setting& min, Setting& max, Setting& count) {
  Log(max, RefusedLimit(vertex, "max: "));
  Log(min, RefusedLimit(vertex, "min: "));
  for (const Grouping& g : vertex.groupings) {
    Log(min, g.min_size,
        g.all_localhost.value_or(false) ? "ignored, as all splits are on localhost" : "");
    Log(max, g.max_size);
    if (g.adjustment == Adjustment::kSplitCount) Log(count, g.adjusted);
  }
  // Hive prefers splits of min-size, or of half a block if that is less. A block is a power of two
  // or a multiple of 64 MiB, so any other size is min-size itself.
  const Number& preferred = vertex.preferred_split_size;
  const bool usual_half_block = preferred.value_or(0) % (kDefaultBlockSize / 4) == 0;
  const bool power_of_two = std::has_single_bit(static_cast<uint64_t>(preferred.value_or(0)));
  if (!usual_half_block && !power_of_two) Log(min, preferred, "as the preferred split size");
  Bound(min, preferred, std::nullopt, preferred.at);
  for (const Grouping& g : vertex.groupings) {
    if (g.adjustment == Adjustment::kSplitCount) continue;
    const bool unadjusted =
        g.adjustment == Adjustment::kNone && g.Wanted() && *g.Wanted() == RequestOf(vertex, g);
    if (unadjusted || g.adjustment != Adjustment::kNone) Bound(count, 0, 0, g.Wanted().at);
    if (unadjusted) {
      Bound(min, std::nullopt, g.length_per_group, g.length_per_group.at);
      Bound(max, g.length_per_group, std::nullopt, g.length_per_group.at);
    }
    Bound(max, g.min_size, std::nullopt, g.min_size.at);
    Bound(min, std::nullopt, g.max_size, g.max_size.at);
  }
  if (!usual_half_block && min.basis == Setting::kBounded) {
    min.basis = Setting::kAssumed;
    min.value = std::to_string(*preferred);
    min.note = "the preferred split size, unless dfs.blocksize is only twice that";
    min.at = preferred.at;
  }
}

void InferGrouping(Vertex& vertex) {
  Setting waves{kWavesKey};
  Setting min{kMinSizeKey};
  Setting max{kMaxSizeKey};
  Setting count{kSplitCountKey};
  Setting by_length{kByLengthKey};
  Setting by_count{kByCountKey};
  Log(waves, vertex.waves);
  InferSizes(vertex, min, max, count);
  for (const Grouping& g : vertex.groupings) {
    Log(by_length, g.by_length);
    Log(by_count, g.by_count);
  }
  for (Setting* setting : {&waves, &min, &max, &count, &by_length, &by_count})
    vertex.settings.push_back(std::move(*setting));
}

void InferReduction(Vertex& vertex) {
  const Reduction& r = vertex.reduction;
  Setting fixed{kReducersKey};
  Setting bytes{kBytesPerReducerKey};
  Setting cap{kMaxReducersKey};
  Setting automatic{kAutoReduceKey};
  if (r.origin == Reduction::Origin::kUser) Log(fixed, r.estimate);
  if (r.origin == Reduction::Origin::kEstimated) {
    Bound(fixed, std::nullopt, 0, r.estimate.at);
    Bound(cap, std::max(vertex.planned_tasks.value_or(0), *r.estimate), std::nullopt,
          r.estimate.at);
  }
  // With auto-reduce off for a vertex Tez logs its own defaults, and Hive may still have it on.
  if (r.auto_parallel.value_or(false)) {
    Log(automatic, r.auto_parallel);
    Log(bytes, r.target_bytes);
  }
  for (Setting* setting : {&fixed, &bytes, &cap, &automatic})
    vertex.settings.push_back(std::move(*setting));
}

/// A DAG's own configuration is what it ran with. The AM's is only what a query starts from.
void ApplyStated(const StatedSetting& stated, Setting& setting) {
  if (setting.basis == Setting::kLogged) return;
  if (stated.of_dag)
    return Log(setting, Fact<std::string>(stated.value, stated.at), "in the DAG's configuration");
  if (setting.basis != Setting::kUnknown) {
    setting.note = fmt::format("the AM's configuration has {}", stated.value);
  } else {
    setting = {setting.key,  Setting::kAssumed,
               stated.value, {},
               {},           "the AM began with it, and a later SET is not logged",
               stated.at};
  }
}

}  // namespace

void InferSettings(const Dag& dag, Vertex& vertex) {
  vertex.settings.reserve(7);
  const bool grouped = vertex.route == Route::kHiveGrouping ||
                       vertex.route == Route::kTezGrouping || vertex.route == Route::kBucketJoin ||
                       !vertex.groupings.empty();
  if (vertex.route == Route::kReducer) {
    InferReduction(vertex);
  } else if (grouped) {
    InferGrouping(vertex);
  }
  Log(vertex.settings.emplace_back(Setting{kContainerSizeKey}), vertex.task_memory_mb);
  for (const StatedSetting& stated : dag.stated_settings) {
    const auto setting = std::ranges::find(vertex.settings, stated.key, &Setting::key);
    if (setting != vertex.settings.end()) ApplyStated(stated, *setting);
  }
}

}  // namespace tezlens

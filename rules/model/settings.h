#pragma once

// The settings that decide task counts, with Apache's defaults.

#include <cstdint>
#include <string_view>

namespace tezlens {

constexpr std::string_view kWavesKey = "tez.grouping.split-waves";
constexpr std::string_view kMinSizeKey = "tez.grouping.min-size";
constexpr std::string_view kMaxSizeKey = "tez.grouping.max-size";
constexpr std::string_view kSplitCountKey = "tez.grouping.split-count";
constexpr std::string_view kByLengthKey = "tez.grouping.by-length";
constexpr std::string_view kByCountKey = "tez.grouping.by-count";
constexpr std::string_view kContainerSizeKey = "hive.tez.container.size";
constexpr std::string_view kReducersKey = "mapreduce.job.reduces";
constexpr std::string_view kBytesPerReducerKey = "hive.exec.reducers.bytes.per.reducer";
constexpr std::string_view kMaxReducersKey = "hive.exec.reducers.max";
constexpr std::string_view kAutoReduceKey = "hive.tez.auto.reducer.parallelism";
constexpr std::string_view kMinFactorKey = "hive.tez.min.partition.factor";
constexpr std::string_view kMaxFactorKey = "hive.tez.max.partition.factor";
constexpr std::string_view kNodeLocalOnlyKey = "tez.grouping.node.local.only";
constexpr std::string_view kRackReductionKey = "tez.grouping.rack-split-reduction";

/// Those that checks and predictions take from a logged configuration.
constexpr std::string_view kStatedKeys[] = {
    kNodeLocalOnlyKey,   kRackReductionKey, kByCountKey,    kByLengthKey,      kMaxSizeKey,
    kMinSizeKey,         kSplitCountKey,    kWavesKey,      kContainerSizeKey, kReducersKey,
    kBytesPerReducerKey, kMaxReducersKey,   kAutoReduceKey, kMinFactorKey,     kMaxFactorKey};

constexpr float kDefaultWaves = 1.7F;
constexpr int64_t kDefaultMinSize = 50 << 20;
constexpr int64_t kDefaultMaxSize = 1 << 30;
constexpr float kDefaultRackReduction = 0.75F;
constexpr int64_t kDefaultBlockSize = 128 << 20;
constexpr int64_t kDefaultBytesPerReducer = 256'000'000;
constexpr int64_t kDefaultMaxReducers = 1009;
constexpr float kDefaultMinFactor = 0.25F;
constexpr float kDefaultMaxFactor = 2;

/// What Hive 2 and later make a split of no bytes weigh.
constexpr int64_t kEmptySplitWeight = 2'147'483'647;

}  // namespace tezlens

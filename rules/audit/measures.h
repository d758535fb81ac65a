#pragma once

// What several rules ask of a vertex.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rules/audit/rule.h"

namespace tezlens {

constexpr double kSecond = 1000;
constexpr double kMinute = 60 * kSecond;
constexpr double kMebibyte = 1 << 20;

/// What a rule can lack, for Judgement::Unknown.
constexpr std::string_view kNoTaskCount = "task count";
constexpr std::string_view kNoTaskTimes = "task times";
constexpr std::string_view kNoSlots = "slots or headroom";
constexpr std::string_view kNoGrouperLines = "grouper lines";
constexpr std::string_view kNoByteCounters = "byte counters";

/// False for a reducer. A vertex of unknown kind may read files.
bool ReadsFiles(const Vertex& vertex);
/// True unless the log shows that Tez's grouper had no say in the vertex.
bool MayBeGrouped(const Vertex& vertex);
/// True if the log shows how Tez adjusted the count that it was asked for, or that it did not.
bool SawAdjustment(const Grouping& call);

/// The logged slots, or those that the headroom of the vertex's DAG gives it.
std::optional<Evidence> SlotsOf(const Subject& subject);

/// The real length of all splits, from the counters of a vertex that did not fail.
std::optional<Evidence> SplitBytes(const Vertex& vertex);
/// The same for the bytes that were read, which in a columnar format are fewer.
std::optional<Evidence> BytesRead(const Vertex& vertex);
/// A reducer's input: as Tez expected it, or else from its counters.
std::optional<Evidence> ShuffledBytes(const Vertex& vertex);

/// True if the grouper's total exceeds these real bytes by what an empty file weighs, or more.
bool WeighsEmptyFiles(const Vertex& vertex, const std::optional<Evidence>& real);

/// From the start of the task's final attempt to its end. That attempt's line is cited, since the
/// task's own counts from when it was scheduled.
Evidence WholeTime(std::string name, const Task& task);
/// The times must be known.
Evidence MedianTime(const TaskTimes& times);
/// A task's time in words, which say so if waiting is left out.
std::string TaskTimeText(const TaskTimes& times, int64_t milliseconds);
/// How many tasks would share the vertex's work at about `milliseconds` each.
int64_t TasksTaking(double milliseconds, const Vertex& vertex, const TaskTimes& times);

/// "table events", or what is known in its place.
std::string ScanName(const Vertex& vertex);

/// `a` ÷ `b`, as "2.5×" or "40×".
std::string Times(int64_t a, int64_t b);

}  // namespace tezlens

#include "rules/audit/measures.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/model/arithmetic.h"
#include "rules/model/java.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens {
namespace {

std::optional<Evidence> Counter(std::string name, const Vertex& vertex, const Number& whole,
                                std::optional<int64_t> Task::*part) {
  if (vertex.failed()) return std::nullopt;
  if (whole) return Logged(std::move(name), whole, Evidence::kBytes);
  if (vertex.task_list.empty() || vertex.tasks.value_or(0) != std::ssize(vertex.task_list)) {
    return std::nullopt;
  }
  std::optional<int64_t> sum;
  for (const Task& task : vertex.task_list) {
    if (!(task.*part)) return std::nullopt;
    sum = AddKnown(sum, task.*part);
  }
  return Recomputed(std::move(name), *sum, Evidence::kBytes, vertex.task_list.front().at);
}

}  // namespace

bool ReadsFiles(const Vertex& vertex) { return vertex.route != Route::kReducer; }

bool MayBeGrouped(const Vertex& vertex) {
  if (!vertex.groupings.empty()) return true;
  const bool had_no_input = vertex.input_splits && *vertex.input_splits == 0;
  return ReadsFiles(vertex) && !had_no_input && vertex.route != Route::kUngrouped &&
         vertex.route != Route::kClientSplits;
}

bool SawAdjustment(const Grouping& call) {
  return call.seen_from_start || call.adjustment != Adjustment::kNone;
}

std::optional<Evidence> SlotsOf(const Subject& subject) {
  const Vertex& vertex = subject.vertex;
  if (vertex.available_slots) return Logged("slots", vertex.available_slots);
  const int64_t memory_mb = vertex.task_memory_mb.value_or(0);
  if (memory_mb <= 0) return std::nullopt;
  const auto from_headroom = [&](const Vertex& of) {
    return Recomputed("slots", Slots(*of.headroom_mb, memory_mb), Evidence::kCount,
                      of.headroom_mb.at);
  };
  if (vertex.headroom_mb && !vertex.llap) return from_headroom(vertex);
  for (const Vertex& other : subject.dag.vertices) {
    if (other.available_slots && other.task_memory_mb.value_or(0) == memory_mb) {
      return Logged("slots", other.available_slots);
    }
    if (other.headroom_mb && !other.llap) return from_headroom(other);
  }
  return std::nullopt;
}

std::optional<Evidence> SplitBytes(const Vertex& vertex) {
  return Counter("bytes in splits", vertex, vertex.counters.split_bytes, &Task::split_bytes);
}

std::optional<Evidence> BytesRead(const Vertex& vertex) {
  return Counter("bytes read", vertex, vertex.counters.bytes_read, &Task::bytes_read);
}

std::optional<Evidence> ShuffledBytes(const Vertex& vertex) {
  // Tez's target for a reducer is in bytes before compression, and so is what it expects.
  const Number& expected = vertex.reduction.expected_bytes;
  if (expected) return Logged("expected input", expected, Evidence::kBytes);
  return Counter("bytes shuffled", vertex, vertex.counters.shuffle_bytes, &Task::shuffle_bytes);
}

bool WeighsEmptyFiles(const Vertex& vertex, const std::optional<Evidence>& real) {
  const int64_t total = vertex.total_length.value_or(0);
  return real && total >= kEmptySplitWeight && total - kEmptySplitWeight >= real->value;
}

Evidence WholeTime(std::string name, const Task& task) {
  const Attempt* attempt = task.FinalAttempt();
  const std::optional<int64_t> ms = attempt == nullptr ? std::nullopt : attempt->duration_ms();
  if (ms && attempt->at.source)
    return Logged(std::move(name), {*ms, attempt->at}, Evidence::kMilliseconds);
  return Recomputed(std::move(name), task.duration_ms().value_or(0), Evidence::kMilliseconds,
                    task.at);
}

Evidence MedianTime(const TaskTimes& times) {
  // No line has a time without the wait for input.
  return times.median->duration_ms() == times.median_ms
             ? WholeTime("median task", *times.median)
             : Recomputed("median task", times.median_ms, Evidence::kMilliseconds);
}

std::string TaskTimeText(const TaskTimes& times, int64_t milliseconds) {
  return HumanDuration(milliseconds) + (times.net_of_waiting ? " once its input was ready" : "");
}

int64_t TasksTaking(double milliseconds, const Vertex& vertex, const TaskTimes& times) {
  const double work = static_cast<double>(vertex.tasks.value_or(times.timed)) * times.median_ms;
  return std::max(1, java::Cast<int32_t>(std::ceil(work / milliseconds)));
}

std::string ScanName(const Vertex& vertex) {
  if (vertex.inputs.size() != 1) return "the input";
  const Input& input = vertex.inputs.front();
  if (!input.table.empty()) return "table " + input.table;
  return input.alias.empty() ? "the input" : "input " + input.alias;
}

std::string Times(int64_t a, int64_t b) {
  const double ratio = static_cast<double>(a) / static_cast<double>(std::max<int64_t>(b, 1));
  return fmt::format("{:.{}f}×", ratio, ratio < 10 ? 1 : 0);
}

}  // namespace tezlens

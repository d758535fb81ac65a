#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::oversized_split_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A task read a single split of over twice the size that Hive cuts files to, and sharing its work with idle
containers would save `seconds` and `dag_share`.

Whatever it cost, the rule also fires if the log proves a split larger than `split_mib`. The proof is a mean split that large;
or a group that large and over the length per group, which only a lone split can be; or a task's
counter for such a group. ORC weights prove nothing.

Hive 2 and later weigh an empty file as 2 GiB. Without byte counters, a proof of less than that may
be of an empty file, and the finding says so.

### Why it matters

One task reads the whole split, and the vertex ends no sooner than that task.

### What to change

No setting cuts a gzip, Snappy or zstd text file. Write smaller files, or use ORC, Parquet or bzip2.
)";

/// The least size of the largest split, and the numbers that prove it.
struct Proof {
  int64_t bytes = 0;
  std::vector<Evidence> evidence;
};

/// A group that is longer than this has one split. Empty if the grouper had no such limit.
std::optional<int64_t> GroupLimit(const Grouping& call) {
  if (!call.by_length.value_or(true)) return std::nullopt;
  return call.unreached ? 0 : static_cast<const std::optional<int64_t>&>(call.length_per_group);
}

Proof FromCounters(const Vertex& vertex, const Evidence& split_bytes) {
  Proof proof;
  if (vertex.input_splits.value_or(0) > 0) {
    proof = {CeilDiv(split_bytes.value, *vertex.input_splits),
             {split_bytes, Logged("input splits", vertex.input_splits)}};
  }
  if (vertex.orc || vertex.route == Route::kBucketJoin || vertex.groupings.size() != 1)
    return proof;
  const std::optional<int64_t> limit = GroupLimit(vertex.groupings.front());
  for (const Task& task : vertex.task_list) {
    if (!limit || task.split_bytes <= std::max(*limit, proof.bytes)) continue;
    proof = {*task.split_bytes,
             {Logged(fmt::format("split of task {}", task.index), {*task.split_bytes, task.at},
                     Evidence::kBytes)}};
  }
  return proof;
}

Proof FromLengths(const Grouping& call) {
  const Evidence total = Logged("total length", call.total_length, Evidence::kBytes);
  const int64_t groups = call.Made().value_or(0);
  const std::optional<int64_t> limit = GroupLimit(call);
  if (limit && groups > 0 && CeilDiv(total.value, groups) > *limit) {
    Proof proof{CeilDiv(total.value, groups), {total, Logged("groups", call.Made())}};
    if (call.length_per_group) {
      proof.evidence.push_back(Logged("length per group", call.length_per_group, Evidence::kBytes));
    }
    return proof;
  }
  if (call.input_splits.value_or(0) <= 0) return {};
  return {CeilDiv(total.value, *call.input_splits),
          {total, Logged("input splits", call.input_splits)}};
}

/// True if the length is nearly all that some empty files would weigh.
bool LooksLikeEmptyFiles(const Grouping& call) {
  const int64_t rest = *call.total_length % kEmptySplitWeight;
  const bool others = *call.total_length / kEmptySplitWeight < call.input_splits.value_or(0);
  return *call.total_length >= kEmptySplitWeight &&
         (rest == 0 || (others && rest < kEmptySplitWeight / 100));
}

constexpr const char* kAdvice =
    "List the table's files by size. No grouping setting cuts a file that is not splittable, such "
    "as gzip text: write smaller files, or use ORC or Parquet.";

/// The size that Hive cuts a splittable file to, or more. Empty if the log does not show it.
std::optional<int64_t> CutSize(const Vertex& vertex) {
  if (vertex.orc || vertex.route == Route::kBucketJoin || vertex.groupings.size() != 1 ||
      vertex.estimated_tasks <= 0 || !vertex.input_splits)
    return std::nullopt;
  const std::optional<Evidence> real =
      vertex.counters.split_bytes ? SplitBytes(vertex) : BytesRead(vertex);
  if (!real) return std::nullopt;
  return std::max(real->value / *vertex.estimated_tasks, vertex.preferred_split_size.value_or(0));
}

std::optional<int64_t> SplitOf(const Task& task) {
  return task.split_bytes ? task.split_bytes : task.bytes_read;
}

/// The finding, if tasks that each read one whole file held up the DAG.
std::optional<Finding> HeldUp(const Subject& subject) {
  const Vertex& vertex = subject.vertex;
  const std::optional<int64_t> cut = CutSize(vertex);
  const std::optional<Evidence> containers = ContainersOf(subject);
  if (!cut || !containers || !subject.times.known) return std::nullopt;
  const std::optional<int64_t> limit = vertex.input_splits.value() == vertex.tasks.value_or(0)
                                           ? 0
                                           : GroupLimit(vertex.groupings.front());
  // Without the size that Hive preferred, only a file that was left whole proves anything.
  const bool whole_files = vertex.input_files && *vertex.input_files == *vertex.input_splits;
  if (!limit || (!vertex.preferred_split_size && !whole_files)) return std::nullopt;

  const TimedTask* longest = nullptr;
  double work_ms = 0;
  int64_t others_end = 0;
  for (const TimedTask& timed : subject.times.tasks) {
    // A reader reads a little past its split's end.
    if (SplitOf(*timed.task) > std::max(2.0 * *cut, 1.25 * *limit)) {
      longest = &timed;
      work_ms += static_cast<double>(timed.ms);
    } else {
      others_end = std::max(others_end, timed.end());
    }
  }
  if (longest == nullptr) return std::nullopt;
  const Spread spread = IfSpread(subject, containers->value, longest->ms, work_ms);
  const int64_t bytes = *SplitOf(*longest->task);
  Finding finding{
      .message = fmt::format(
          "A file of {} was not split: one task read its {} in {}, while {} of {} sat idle.{}",
          ScanName(vertex), HumanBytes(bytes), HumanDuration(longest->ms), Commas(spread.idle),
          Counted(containers->value, "container"),
          vertex.preferred_split_size
              ? ""
              : " It is not splittable, or mapreduce.input.fileinputformat.split.minsize is that "
                "large."),
      .evidence = {Logged(fmt::format("split of task {}", longest->task->index),
                          {bytes, longest->task->at}, Evidence::kBytes)},
      .advice = kAdvice};
  AddTaskTime(finding, "its task", *longest);
  finding.evidence.push_back(*containers);
  Charge(finding, subject.timing, {std::min<double>(spread.wall_ms, longest->end() - others_end)});
  return finding;
}

Judgement JudgeSize(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  const double oversized = rule["split_mib"] * kMebibyte;
  const std::optional<Evidence> split_bytes = SplitBytes(vertex);
  const std::optional<Evidence> real = split_bytes ? split_bytes : BytesRead(vertex);
  if (real && real->value <= oversized) return Judgement::Quiet();

  Proof proof = split_bytes ? FromCounters(vertex, *split_bytes) : Proof{};
  bool judged = !proof.evidence.empty();
  bool may_be_empty_file = false;
  const bool weights = vertex.orc || WeighsEmptyFiles(vertex, real);
  for (const Grouping& call : vertex.groupings) {
    if (weights || call.total_length.value_or(0) <= 0) continue;
    Proof found = FromLengths(call);
    const bool doubtful =
        !real && found.bytes <= kEmptySplitWeight && *call.total_length >= kEmptySplitWeight;
    if (doubtful && LooksLikeEmptyFiles(call)) continue;
    judged = true;
    if (found.bytes <= proof.bytes) continue;
    proof = std::move(found);
    may_be_empty_file = doubtful;
  }
  if (!judged) return Judgement::Unknown(vertex.total_length ? kNoByteCounters : "input size");
  if (proof.bytes <= oversized) return Judgement::Quiet();

  return Judgement::Fired(
      {.message = fmt::format(
           "A single split of {} has at least {}, and one task must read it all.{}",
           ScanName(vertex), HumanBytes(proof.bytes),
           may_be_empty_file ? " Or it is an empty file, which Hive 2 and later weigh as 2 GiB: "
                               "only byte counters could tell."
                             : ""),
       .evidence = std::move(proof.evidence),
       .advice = kAdvice});
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  if (!ReadsFiles(subject.vertex) || subject.vertex.tasks.value_or(1) == 0)
    return Judgement::NotApplicable();
  std::optional<Finding> held_up = HeldUp(subject);
  if (held_up && Matters(subject.run, rule, *held_up->wasted_ms))
    return Judgement::Fired(std::move(*held_up));
  Judgement by_size = JudgeSize(subject, rule);
  if (by_size.finding && held_up) by_size.finding->wasted_ms = held_up->wasted_ms;
  return by_size;
}

const RegisterRule kRule{{
    .id = "oversized-split",
    .severity = Severity::kWarning,
    .summary = "A large file that is not splittable, so that one task must read it all",
    .doc = kDoc,
    .thresholds = {{"split_mib", 1024, "Fires above this size of a split, whatever it cost"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::oversized_split_rule

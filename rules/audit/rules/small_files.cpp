#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::small_files_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A scan's files average under `mean_mib`, and there are `min_files` of them, or a tenth as many that cost
`seconds` and `dag_share`. No counter times the opening of a file. The cost is put at the part of the tasks'
time that reading so few bytes cannot explain, up to 0.1 s a file, and at up to 10 ms a file of split
generation.

Where the log does not count
files, as for ORC, the splits stand in. The size comes from the byte counters, or else from the
grouper's total length; for ORC that is a weight, and is never used.

### Why it matters

Each file costs a listing entry in the AM and an open in a task. Grouping cuts the number of tasks,
but neither of these costs.

### What to change

Compact the table: `ALTER TABLE ... CONCATENATE` for ORC, or `INSERT OVERWRITE`. Set
`hive.merge.tezfiles=true` in the job that writes it.
)";

std::optional<Evidence> InputSize(const Vertex& vertex) {
  if (std::optional<Evidence> bytes = SplitBytes(vertex)) return bytes;
  std::optional<Evidence> read = BytesRead(vertex);
  if (vertex.orc || !vertex.total_length || WeighsEmptyFiles(vertex, read)) return read;
  return Logged("total length", vertex.total_length, Evidence::kBytes);
}

/// An upper estimate of what opening and listing so many files cost.
Waste WasteOf(const Subject& subject, int64_t files, int64_t bytes) {
  constexpr double kOpenMs = 100;
  constexpr double kListMs = 10;
  constexpr double kSlowReadBytesPerMs = 10 * kMebibyte / kSecond;
  const double open_ms = kOpenMs * files / std::max<int64_t>(subject.times.timed, 1);
  const double read_ms = bytes / kSlowReadBytesPerMs / std::max<int64_t>(subject.times.timed, 1);
  Waste waste = WasteInTasks(subject, [&](const TimedTask& timed) {
    const bool first = subject.timing.ComparisonOf(timed).first_in_jvm;
    return std::min(open_ms, timed.ms - read_ms - (first ? kWarmUpAtMostMs : 0));
  });
  waste.wall_ms += std::min(subject.timing.path.splits_ms, kListMs * files);
  return waste;
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (!ReadsFiles(vertex)) return Judgement::NotApplicable();
  const Number& count = vertex.input_files ? vertex.input_files : vertex.input_splits;
  if (!count) return Judgement::Unknown("file count");
  const bool very_many = *count >= rule["min_files"];
  const bool timed = subject.times.known;
  if (*count <= 0 || (!very_many && (!timed || *count < rule["min_files"] / 10)))
    return Judgement::Quiet();
  const double small = rule["mean_mib"] * kMebibyte;
  // Then small splits may be the pieces of large files.
  if (!vertex.input_files && vertex.preferred_split_size && *vertex.preferred_split_size < small) {
    return Judgement::Unknown("file count");
  }
  if (vertex.pruned_splits.value_or(0) > 0) return Judgement::Unknown("size before bucket pruning");
  const std::optional<Evidence> size = InputSize(vertex);
  if (!size) return Judgement::Unknown(vertex.total_length ? kNoByteCounters : "input size");
  const int64_t mean = size->value / *count;
  const Waste waste = WasteOf(subject, *count, size->value);
  if (mean >= small || (!very_many && !Matters(subject.run, rule, waste.wall_ms)))
    return Judgement::Quiet();

  const std::string noun = vertex.input_files ? "file" : "split";
  const bool columns_only = vertex.orc && !SplitBytes(vertex);
  Finding finding{
      .message = fmt::format("The scan of {} opened {} and read {} from each, on average.{}",
                             ScanName(vertex), Counted(*count, noun), HumanBytes(mean),
                             columns_only ? " That counts only the ORC columns it needed, so check "
                                            "the sizes of the files first."
                                          : ""),
      .evidence = {Logged("input " + noun + "s", count), *size},
      .advice = fmt::format(
          "Compact the table; at {} a file, this much data is {}. Turn on hive.merge.tezfiles in "
          "the job that writes it.",
          HumanBytes(kDefaultBlockSize),
          Counted(std::max<int64_t>(CeilDiv(size->value, kDefaultBlockSize), 1), "file"))};
  if (timed) Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "small-files",
    .severity = Severity::kWarning,
    .summary = "A scan of very many small files",
    .doc = kDoc,
    .thresholds = {{"min_files", 1000, "The fewest files that fire whatever they cost"},
                   {"mean_mib", 16, "Fires below this mean size"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::small_files_rule

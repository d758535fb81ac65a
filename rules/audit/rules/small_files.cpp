#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A scan reads `min_files` or more, which average under `mean_mib`. Where the log does not count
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

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (!ReadsFiles(vertex)) return Judgement::NotApplicable();
  const Number& count = vertex.input_files ? vertex.input_files : vertex.input_splits;
  if (!count) return Judgement::Unknown("file count");
  if (*count <= 0 || *count < rule["min_files"]) return Judgement::Quiet();
  const double small = rule["mean_mib"] * kMebibyte;
  // Then small splits may be the pieces of large files.
  if (!vertex.input_files && vertex.preferred_split_size && *vertex.preferred_split_size < small) {
    return Judgement::Unknown("file count");
  }
  if (vertex.pruned_splits.value_or(0) > 0) return Judgement::Unknown("size before bucket pruning");
  const std::optional<Evidence> size = InputSize(vertex);
  if (!size) return Judgement::Unknown(vertex.total_length ? kNoByteCounters : "input size");
  const int64_t mean = size->value / *count;
  if (mean >= small) return Judgement::Quiet();

  const std::string noun = vertex.input_files ? "file" : "split";
  const bool columns_only = vertex.orc && !SplitBytes(vertex);
  return Judgement::Fired(
      {.message =
           fmt::format("The scan of {} opened {} and read {} from each, on average.{}",
                       ScanName(vertex), Counted(*count, noun), HumanBytes(mean),
                       columns_only ? " That counts only the ORC columns it needed, so check "
                                      "the sizes of the files first."
                                    : ""),
       .evidence = {Logged("input " + noun + "s", count), *size},
       .advice = fmt::format(
           "Compact the table; at {} a file, this much data is {}. Turn on hive.merge.tezfiles in "
           "the job that writes it.",
           HumanBytes(kDefaultBlockSize),
           Counted(std::max<int64_t>(CeilDiv(size->value, kDefaultBlockSize), 1), "file"))});
}

const RegisterRule kRule{{
    .id = "small-files",
    .severity = Severity::kWarning,
    .summary = "A scan of very many small files",
    .doc = kDoc,
    .thresholds = {{"min_files", 1000, "The fewest files that fire"},
                   {"mean_mib", 16, "Fires below this mean size"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens

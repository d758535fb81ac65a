#include <fmt/core.h>

#include "rules/audit/measures.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::empty_files_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

The grouper's total length exceeds the real length of the splits by an exact multiple of
2,147,483,647. The real length is the `INPUT_SPLIT_LENGTH_BYTES` counter of Tez 0.8.4 and later, or
else the bytes read.

### Why it matters

Hive 2 and later give a split of no bytes that weight. Each such file takes a task of its own, and
inflates the length per group, so that the real data is packed into too few tasks.

### What to change

Delete the empty files, and stop the writer from leaving them. In a transactional table, a bucket
that has only deltas counts as empty too: run a major compaction.
)";

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (!MayBeGrouped(vertex)) return Judgement::NotApplicable();
  if (!vertex.total_length) return Judgement::Unknown("total length");
  if (*vertex.total_length < kEmptySplitWeight) return Judgement::Quiet();
  const std::optional<Evidence> split_bytes = SplitBytes(vertex);
  std::optional<Evidence> real = split_bytes ? split_bytes : BytesRead(vertex);
  // Tez leaves out a counter of 0, which is what files that are all empty give.
  if (!real && *vertex.total_length / kEmptySplitWeight == vertex.input_splits.value_or(0) &&
      *vertex.total_length % kEmptySplitWeight == 0) {
    real = Recomputed("bytes in splits", 0, Evidence::kBytes, vertex.input_splits.at);
  }
  if (!real || real->value < 0) return Judgement::Unknown(kNoByteCounters);

  const int64_t excess = *vertex.total_length - real->value;
  if (excess < kEmptySplitWeight) return Judgement::Quiet();
  if (excess % kEmptySplitWeight != 0) {
    return split_bytes && !vertex.orc ? Judgement::Quiet() : Judgement::Unknown("exact lengths");
  }
  const int64_t files = excess / kEmptySplitWeight;
  if (files < rule["min_files"]) return Judgement::Quiet();

  Finding finding{
      .message = fmt::format("The scan of {} met {}. Hive weighs each as 2 GiB, so Tez grouped {} "
                             "of data as if it were {}.",
                             ScanName(vertex), Counted(files, "empty file"),
                             HumanBytes(real->value), HumanBytes(*vertex.total_length)),
      .evidence = {Logged("total length", vertex.total_length, Evidence::kBytes), *real,
                   Recomputed("empty files", files)},
      .advice =
          "Delete the files of length 0 below the table's location, and stop the writer from "
          "leaving them. In a transactional table, run a major compaction."};
  if (vertex.tasks) finding.evidence.push_back(Logged("tasks", vertex.tasks));
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "empty-files",
    .severity = Severity::kWarning,
    .summary = "Empty files, each of which Hive weighs as 2 GiB",
    .doc = kDoc,
    .thresholds = {{"min_files", 1, "The fewest empty files that fire"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::empty_files_rule

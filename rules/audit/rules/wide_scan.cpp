#include <fmt/core.h>

#include "rules/audit/measures.h"
#include "rules/units.h"

namespace tezlens::wide_scan_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A scan reads `min_directories` or more, after pruning. Where the log does not count directories, a
scan with fewer splits than that passes.

### Why it matters

The metastore returns each partition and the AM lists each directory. Often the filter that was meant
to prune did not.

### What to change

Compare the partition column itself with constants of its own type. `EXPLAIN DEPENDENCY` shows the
partitions that a query reads. If all are needed, partition the table more coarsely.
)";

/// The count after the last pruning that the log shows.
Number Directories(const Vertex& vertex) {
  Number dynamic;
  Number compiled;
  for (const Pruning& pruning : vertex.pruning) {
    Number& most = pruning.kind == Pruning::kDynamic ? dynamic : compiled;
    if (pruning.directories_kept > most.value_or(-1))
      most = {*pruning.directories_kept, pruning.at};
  }
  if (dynamic) return dynamic;
  for (const Input& input : vertex.inputs) {
    if (input.directories.value_or(-1) > compiled.value_or(-1)) compiled = input.directories;
  }
  return compiled;
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (!ReadsFiles(vertex)) return Judgement::NotApplicable();
  const double wide = rule["min_directories"];
  const Number directories = Directories(vertex);
  if (!directories) {
    const bool narrow = vertex.input_splits && *vertex.input_splits < wide;
    return narrow ? Judgement::Quiet() : Judgement::Unknown("directory count");
  }
  if (*directories < wide) return Judgement::Quiet();

  Finding finding{
      .message = fmt::format("The scan of {} read {}.", ScanName(vertex),
                             Counted(*directories, "partition directory", "partition directories")),
      .evidence = {Logged("directories", directories)},
      .advice =
          "Filter on the partition column itself, with constants of its type. EXPLAIN "
          "DEPENDENCY shows which partitions are left."};
  if (vertex.input_files) finding.evidence.push_back(Logged("input files", vertex.input_files));
  constexpr size_t kLongestFilter = 200;
  for (const Pruning& pruning : vertex.pruning) {
    if (pruning.kind != Pruning::kCompile || pruning.filter.empty()) continue;
    finding.message += " Its partition filter was " + Clipped(pruning.filter, kLongestFilter);
    break;
  }
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "wide-scan",
    .severity = Severity::kInfo,
    .summary = "A scan of very many partitions",
    .doc = kDoc,
    .thresholds = {{"min_directories", 1000, "The fewest directories that fire"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::wide_scan_rule

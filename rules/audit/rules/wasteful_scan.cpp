#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::wasteful_scan_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A scan reads `min_mib` or more, and its filters and map joins keep at most `kept_share` of its rows. The
logs do not show how much a better layout would skip, so the saving is put at half of the tasks' time, less
a new JVM's warm-up. It must come to `seconds` and `dag_share`.

Hive 3.1 and later count the rows out of each operator, which tells a filter from an aggregation. Without
those counters, only a scan with a map join is judged, by the rows that leave its vertex.

### Why it matters

Nearly all that is read is thrown away, and more tasks cannot help once the cluster is busy.

### What to change

Partition the table by the column that the query filters or joins on. Store it as ORC or Parquet, sorted by
that column, so that readers skip most of it.
)";

/// The fewest rows out of any filter or map join. Empty if the vertex counts none.
std::optional<int64_t> RowsKept(const CounterList& counters) {
  std::optional<int64_t> fewest;
  for (const auto& [group, name] : *counters.names) {
    if (!name.starts_with("RECORDS_OUT_OPERATOR_FIL_") &&
        !name.starts_with("RECORDS_OUT_OPERATOR_MAPJOIN_"))
      continue;
    const int64_t rows = counters[name].value_or(0);
    fewest = std::min(fewest.value_or(rows), rows);
  }
  return fewest;
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  const Counters& counters = vertex.counters;
  if (!ReadsFiles(vertex)) return Judgement::NotApplicable();
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  const std::optional<Evidence> bytes = BytesRead(vertex);
  if (!bytes) return Judgement::Unknown(kNoByteCounters);
  if (bytes->value < rule["min_mib"] * kMebibyte) return Judgement::Quiet();
  if (!counters.input_records || !counters.all.names) return Judgement::Unknown("row counters");

  const double few = rule["kept_share"] * *counters.input_records;
  // Rows that leave for files or other vertices. A shared scan may keep many in another branch.
  const double leaving = 1.0 * counters.all["OUTPUT_RECORDS"].value_or(0) +
                         counters.all.SumOf("RECORDS_OUT_OPERATOR_FS_").value_or(0) +
                         counters.all.SumOf("RECORDS_OUT_0").value_or(0) +
                         counters.all.SumOf("RECORDS_OUT_1").value_or(0);
  if (leaving > few) return Judgement::Quiet();
  const bool by_operator = counters.all.SumOf("RECORDS_OUT_OPERATOR_").has_value();
  if (!by_operator && vertex.upstream.empty()) return Judgement::Unknown("counters of operators");
  const std::optional<int64_t> kept =
      by_operator ? RowsKept(counters.all) : java::Cast<int64_t>(leaving);
  if (!kept || *kept > few) return Judgement::Quiet();

  const Waste waste = WasteInTasks(subject, [&](const TimedTask& timed) {
    const bool first = subject.timing.ComparisonOf(timed).first_in_jvm;
    return static_cast<double>(timed.ms - (first ? kWarmUpAtMostMs : 0)) / 2;
  });
  if (!Matters(subject.run, rule, waste.wall_ms)) return Judgement::Quiet();

  Finding finding{
      .message = fmt::format("The scan of {} keeps almost nothing: it read {} and {}, and {} {}.",
                             ScanName(vertex), HumanBytes(bytes->value),
                             Counted(*counters.input_records, "row"), Commas(*kept),
                             by_operator ? "passed its filters and joins"
                                         : "were left after its joins and any aggregation"),
      .evidence = {*bytes, Logged("rows read", counters.input_records),
                   Logged("rows kept", {*kept, counters.all_at})},
      .advice =
          "Partition the table by the column that the query filters or joins on. Or store it as "
          "ORC or Parquet, sorted by that column, so that readers can skip most of it."};
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "wasteful-scan",
    .severity = Severity::kWarning,
    .summary = "A long scan that keeps almost none of its rows",
    .doc = kDoc,
    .thresholds = {{"kept_share", 0.01, "Fires at or below this share of the rows"},
                   {"min_mib", 256, "The least that the scan must read"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
    .symptom_of = {"large-broadcast", "small-files", "oversized-split"},
}};

}  // namespace
}  // namespace tezlens::wasteful_scan_rule

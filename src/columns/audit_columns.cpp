// The columns of an audit's findings, and of the inputs that were read. Neither is derived from
// observations, so their tables outlast the others.

#include <sstream>

#include "rules/audit/finding.h"
#include "src/columns/json_columns.h"

namespace tezlens {
namespace {

using enum ColumnSpec::Form;

std::string EvidenceJson(const Finding& finding) {
  std::ostringstream out;
  {
    JsonWriter json(out, JsonWriter::kCompact);
    WriteEvidence(json, finding);
  }
  std::string text = std::move(out).str();
  text.pop_back();
  return text;
}

std::string EvidenceText(const Finding& finding) {
  std::string text;
  for (const Evidence& item : finding.evidence) text += (text.empty() ? "" : "; ") + item.Text();
  return text;
}

/// A finding is made from shared facts, and is not shared itself.
template <auto... kPath>
Column<FindingRow> Of(std::string_view name, std::string_view doc = "") {
  return ColumnsOf<FindingRow>::Computed(
      name, doc, [](const FindingRow& row) -> const auto& { return ((*row.finding).*....*kPath); });
}

}  // namespace

void WriteEvidence(JsonWriter& json, const Finding& finding) {
  json.BeginArray();
  for (const Evidence& item : finding.evidence) {
    json.BeginObject().Member("name", item.name).Member("value", item.value);
    json.Member("unit", Name(item.unit)).Member("basis", Name(item.basis));
    json.Text("at", item.at.Cite()).EndObject();
  }
  json.EndArray();
}

const ColumnTable<FindingRow>& FindingColumns() {
  using C = ColumnsOf<FindingRow>;
  using F = Finding;
  static const ColumnTable<FindingRow> kColumns(
      {.table = "finding_rows",
       .view = "findings",
       .doc = "A row is a finding of the last `audit --db`."},
      {
          Of<&F::rule>("rule"),
          Of<&F::severity>("severity", "The [rule](rules.md), and `info`, `warning` or `error`"),
          Of<&F::application_id>("application_id"),
          Of<&F::dag_id>("dag_id"),
          Of<&F::vertex>("vertex", "What it is about"),
          Of<&F::message>("message", "What was found"),
          C::Computed("evidence", "Its numbers, as JSON",
                      [](const FindingRow& row) { return EvidenceJson(*row.finding); })
              .Only(kTable | kView),
          C::Computed("evidence", "",
                      [](const FindingRow& row) { return EvidenceText(*row.finding); })
              .Only(kCsv),
          Of<&F::advice>("advice", "What to do"),
          C::Computed("audited_at", "When the audit ran",
                      [](const FindingRow& row) { return row.audited_at; })
              .Only(kTable | kView),
          Of<&F::query_id>("query_id", "Its query"),
          Of<&F::user>("user").Only(kJson | kCsv),
          Of<&F::queue>("queue").Only(kJson | kCsv),
          Of<&F::shape>("shape").Only(kJson | kCsv),
          Of<&F::fingerprint>("fingerprint").Only(kJson | kCsv),
          Of<&F::container_ms>("container_ms").Only(kJson | kCsv),
          Of<&F::remedy, &Remedy::tasks>("predicted_tasks").Only(kJson | kCsv),
          Of<&F::remedy, &Remedy::tasks_low>("predicted_tasks_low").Only(kJson),
          Of<&F::remedy, &Remedy::tasks_high>("predicted_tasks_high").Only(kJson),
          Of<&F::kind>("kind").Only(kJson),
          C::Member<&FindingRow::rank>("rank", "").Only(kJson | kCsv),
          C::Member<&FindingRow::repeats>("repeats", "").Only(kJson | kCsv),
          Of<&F::wasted_mb_seconds>(
              "wasted_mb_seconds",
              "An estimate of the containers' memory that fixing it would save, in MB × seconds"),
          Of<&F::wasted_ms>("wasted_ms", "An estimate of the wall time that fixing it would save"),
      });
  return kColumns;
}

const TableSpec& SourceColumns() {
  using C = ColumnsOf<Slice>;
  static const ColumnTable<Slice> kColumns(
      {.view = "sources", .doc = "A row is an input that was read.", .from = "source_rows t"},
      {
          C::Sql("source", "", "t.source"),
          C::Sql("bytes", "Its name, and its size after decoding", "t.bytes"),
          C::Sql("records", "", "t.records"),
          C::Sql("rejected", "As [doctor](ingest.md#doctor) counts them", "t.rejected"),
          C::Sql("ingested_at", "When it was first read", "t.ingested_at"),
      });
  return kColumns;
}

}  // namespace tezlens

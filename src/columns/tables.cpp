#include "src/columns/tables.h"

#include <fmt/core.h>

namespace tezlens {

std::span<const TableSpec* const> AllTables() {
  static const TableSpec* const kTables[] = {
      &QueryColumns(),   &PhaseColumns(),          &DagColumns(),         &VertexColumns(),
      &EdgeColumns(),    &PathColumns(),           &TaskSliceColumns(),   &TaskColumns(),
      &AttemptColumns(), &ContainerSliceColumns(), &ContainerColumns(),   &CounterColumns(),
      &SettingColumns(), &GroupingColumns(),       &ApplicationColumns(), &HeadroomColumns(),
      &PruningColumns(), &CheckColumns(),          &FailureColumns(),     &QueryFailureColumns(),
      &FindingColumns(), &SourceColumns()};
  return kTables;
}

std::vector<std::string_view> ViewNames() {
  std::vector<std::string_view> names;
  for (const TableSpec* table : AllTables()) {
    if (!table->view.empty()) names.push_back(table->view);
  }
  return names;
}

ColumnTable<Slice> SliceColumns(std::string_view table) {
  using C = ColumnsOf<Slice>;
  return {{.table = table, .key = "owner, slice"},
          {C::Member<&Slice::owner>("owner", Sharing::kId, ""),
           C::Member<&Slice::number>("slice", "")}};
}

std::string OwnedRows(std::string_view owner, std::string_view table) {
  return fmt::format("{} d CROSS JOIN {} t ON t.id BETWEEN d.first_id AND d.first_id + {}", owner,
                     table, kMaxOwnedRows - 1);
}

std::string ViewReference() {
  std::string text = R"(# Views

These are the views of [the database](sql.md). Unknown is NULL. Sizes are bytes unless the name ends in
`_mb`. Times are ISO 8601: with a `Z` where Hive or Tez gave an epoch time, and with no zone where only
the clock of the log line is known. `explain --format json` uses the same names.
)";
  for (const TableSpec* table : AllTables()) {
    if (table->view.empty()) continue;
    text +=
        fmt::format("\n## {}\n\n{}\n\n| Column | Meaning |\n|---|---|\n", table->view, table->doc);
    // Columns with no words of their own share the row of the next that has some.
    std::string names;
    for (const ColumnSpec& column : table->specs) {
      if (!column.In(ColumnSpec::kView)) continue;
      names += fmt::format("{}`{}`", names.empty() ? "" : ", ", column.name);
      if (!column.doc.empty())
        text += fmt::format("| {} | {} |\n", std::exchange(names, ""), column.doc);
    }
    if (!names.empty()) text += fmt::format("| {} | |\n", names);
  }
  return text;
}

}  // namespace tezlens

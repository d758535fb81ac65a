#pragma once

#include <ostream>

#include "src/columns/column.h"
#include "src/format/csv.h"
#include "src/format/terminal.h"

namespace tezlens {

inline void PrintCsvHeader(std::ostream& out, const TableSpec& table) {
  const char* comma = "";
  for (const ColumnSpec& column : table.specs) {
    if (column.In(ColumnSpec::kCsv)) out << std::exchange(comma, ",") << column.name;
  }
  out << '\n';
}

/// Each row is one line.
template <typename Entity>
void PrintCsvRow(std::ostream& out, const ColumnTable<Entity>& table, const Entity& entity) {
  struct Cell : CellWriter {
    explicit Cell(std::ostream& out) : out(out) {}
    void Integer(int64_t number) override { out << number; }
    void Real(float number) override { out << number; }
    void Text(std::string_view text) override { out << CsvText(Printable(text)); }
    std::ostream& out;
  } cell(out);
  const char* comma = "";
  for (const Column<Entity>& column : table.columns) {
    if (!column.In(ColumnSpec::kCsv)) continue;
    out << std::exchange(comma, ",");
    column.write(entity, cell);
  }
  out << '\n';
}

}  // namespace tezlens

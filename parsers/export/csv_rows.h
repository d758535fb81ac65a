#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/export/export_text.h"

namespace tezlens {

struct CsvLayout {
  char delimiter = ',';
  size_t first_row = 0;  ///< Its offset.
  std::vector<std::string> header;
  std::vector<Role> columns;
};

/// The layout of a file that starts with `head`, if it is a table with a log's text in one column.
std::optional<CsvLayout> FindCsvLayout(std::string_view head);

/// Throws Flaw at a row that does not fit the layout.
void ReadCsvRows(const CsvLayout& layout, ExportText& text, const RowVisitor& visit);

}  // namespace tezlens

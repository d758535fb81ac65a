#include "parsers/export/csv_rows.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "parsers/log/outer_prefix.h"
#include "parsers/log/prefix.h"

namespace tezlens {
namespace {

constexpr int kRowsAboveHeader = 30;
constexpr size_t kMaxColumns = 4096;

struct Row {
  std::vector<std::string> cells;
  std::vector<size_t> starts;
  size_t size = 0;     ///< With its line break.
  bool ended = false;  ///< It has a line break.
  bool valid = true;   ///< Its quotes are closed, and each cell ends at its closing quote.

  bool blank() const {
    return std::ranges::all_of(cells, [](const auto& cell) { return Trimmed(cell).empty(); });
  }
};

/// The first row of `text`, by RFC 4180. If the last of `most` cells has no quotes, it takes the
/// rest of the line.
Row ParseRow(std::string_view text, char delimiter, size_t most = kMaxColumns) {
  static const RE2 kQuoted(R"re( *"(?:[^"]|"")*")re", RE2::Latin1);
  static const RE2 kDoubledQuote(R"("")", RE2::Latin1);
  const char ends[] = {'\n', delimiter};
  Row row;
  for (size_t at = 0; row.cells.size() < kMaxColumns; ++at) {
    row.starts.push_back(at);
    const size_t first = text.find_first_not_of(' ', at);
    if (first != kNpos && text[first] == '"') {
      re2::StringPiece rest(text.substr(at));
      if (!RE2::Consume(&rest, kQuoted) || rest.starts_with("\"")) break;
      at = text.size() - rest.size();
      RE2::GlobalReplace(&row.cells.emplace_back(text.substr(first + 1, at - first - 2)),
                         kDoubledQuote, "\"");
      at = std::min(text.find_first_not_of(" \r", at), text.size());
    } else {
      const size_t end = std::min(
          text.find_first_of(std::string_view(ends, row.starts.size() == most ? 1 : 2), at),
          text.size());
      std::string& cell = row.cells.emplace_back(text.substr(at, end - at));
      if (cell.ends_with('\r')) cell.pop_back();
      at = end;
    }
    if (at < text.size() && text[at] == delimiter) continue;
    row.ended = at < text.size();
    row.valid = !row.ended || text[at] == '\n';
    row.size = at + (row.ended ? 1 : 0);
    return row;
  }
  row.valid = false;
  return row;
}

CsvLayout LayoutOfHeader(const Row& header, char delimiter, size_t first_row) {
  CsvLayout layout{delimiter, first_row, header.cells};
  for (const std::string& name : header.cells) layout.columns.push_back(RoleOf(name));
  return layout;
}

/// True if only an export would have these names, and the row below has a cell for each.
bool IsKnownHeader(const CsvLayout& layout, std::string_view below) {
  const auto has = [&](Role role) { return std::ranges::count(layout.columns, role) > 0; };
  const bool named = std::ranges::any_of(
      layout.header, [](const std::string& name) { return name == "_raw" || name == "@message"; });
  if (!named && !(has(Role::kText) && has(Role::kStamp))) return false;
  const Row next = ParseRow(Trimmed(below), layout.delimiter, layout.columns.size());
  return named || next.blank() || !next.ended || next.cells.size() == layout.columns.size();
}

/// The first cell that is a whole record, or npos.
size_t RecordColumn(const Row& row) {
  const auto found =
      std::ranges::find_if(row.cells, [](const auto& cell) { return StartsDatedRecord(cell); });
  return found == row.cells.end() ? kNpos : found - row.cells.begin();
}

}  // namespace

std::optional<CsvLayout> FindCsvLayout(std::string_view head) {
  std::string_view above;
  std::string_view rest = head;
  for (int number = 0; number <= kRowsAboveHeader && !rest.empty(); ++number) {
    const size_t at = head.size() - rest.size();
    const std::string_view line = TakeLine(rest);
    if (line.find_first_not_of(",;|\t\r \"") == kNpos) continue;
    if (line.starts_with('{')) break;
    for (const char delimiter : {',', ';', '\t', '|'}) {
      if (!Contains(line, {&delimiter, 1}) && (delimiter != '|' || line.size() > 12) &&
          !line.starts_with('"'))
        continue;
      const Row row = ParseRow(head.substr(at), delimiter);
      if (!row.valid) continue;
      const size_t column = RecordColumn(row);
      if (column == kNpos) {
        CsvLayout layout = LayoutOfHeader(row, delimiter, at + row.size);
        if (row.ended && IsKnownHeader(layout, rest)) return layout;
        continue;
      }
      // Under other names or none. With neither a header nor quotes, it is a line with a prefix.
      Row header = ParseRow(above, delimiter);
      const bool has_header =
          header.cells.size() == row.cells.size() &&
          (column > 0 ? !header.cells.front().empty() && !row.cells.front().empty()
                      : RoleOf(header.cells.front()) == Role::kText);
      const bool quoted = Trimmed(head.substr(at + row.starts[column])).starts_with('"');
      // A pasted log may stand in one pair of quotes.
      const bool whole_log =
          row.cells.size() == 1 && !Trimmed(head.substr(at + row.size)).starts_with('"');
      if (!has_header && (!quoted || whole_log)) continue;
      if (!has_header) header.cells.assign(row.cells.size(), "");
      CsvLayout layout = LayoutOfHeader(header, delimiter, at);
      layout.columns[column] = Role::kText;
      return layout;
    }
    if (!RecordIn(line).empty()) break;
    above = line;
  }
  return std::nullopt;
}

void ReadCsvRows(const CsvLayout& layout, ExportText& text, const RowVisitor& visit) {
  const std::vector<Role>& columns = layout.columns;
  const size_t text_column = std::ranges::find(columns, Role::kText) - columns.begin();
  const size_t most = text_column + 1 == columns.size() ? columns.size() : kMaxColumns;
  std::optional<Flaw> footer;
  for (text.Skip(layout.first_row); !text.AtEnd();) {
    Row row = ParseRow(text.ahead(), layout.delimiter, most);
    if (!row.ended && text.More()) continue;
    while (row.cells.size() > columns.size() && row.cells.back().empty()) row.cells.pop_back();
    const std::string_view raw = text.ahead().substr(0, row.size);
    const bool empty_event = columns.size() == 1 && raw.starts_with('"');
    const bool skipped =
        row.valid && (row.cells == layout.header || (row.blank() && !empty_event) ||
                      raw.find_first_not_of(",;|\t\r\n") == kNpos);
    const bool fits = row.valid && row.cells.size() > text_column &&
                      row.cells.size() <= columns.size() &&
                      (row.ended || row.cells.size() == columns.size()) &&
                      (text_column == 0 || !StartsDatedRecord(raw));
    if (!skipped && footer) throw Flaw(*footer);
    if (!skipped && !fits) {
      footer = {fmt::format("its CSV row at line {} is cut, or does not have the {} columns of the "
                            "rows above; those were read",
                            text.line() + 1, columns.size()),
                "export it again, and give each export as a file of its own"};
      // A last line of one cell is a note, such as the number of rows.
      if (!row.valid || !row.ended || row.cells.size() > 1 || StartsRecord(raw))
        throw Flaw(*footer);
    } else if (!skipped) {
      RowFields fields;
      for (size_t i = 0; i < row.cells.size(); ++i) {
        if (columns[i] == Role::kOther) continue;
        fields.Set(columns[i], row.cells[i],
                   text.line() + static_cast<int64_t>(CountNewlines(raw.substr(0, row.starts[i]))));
      }
      ExportRow row = fields.Take().value_or(ExportRow());
      row.spans_lines = true;
      visit(std::move(row));
    }
    text.Skip(row.size);
  }
}

}  // namespace tezlens

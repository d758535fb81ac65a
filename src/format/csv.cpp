#include "src/format/csv.h"

#include <iomanip>
#include <sstream>

#include "src/format/terminal.h"

namespace tezlens {

std::string CsvText(std::string_view text) {
  std::string cell;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    cell += Printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  cell += Printable(text);
  const size_t first = cell.find_first_not_of(" \n");
  if (first != std::string::npos && cell.find_first_of("=+-@") == first) cell.insert(0, "'");
  if (cell.find_first_of(",\"\n") == std::string::npos) return cell;
  std::ostringstream quoted;
  quoted << std::quoted(cell, '"', '"');
  return quoted.str();
}

}  // namespace tezlens

#include "src/format/wrap.h"

#include <sstream>
#include <utility>

#include "src/format/terminal.h"

namespace tezlens {

void PrintWrapped(std::ostream& out, const std::string& text, std::string_view indent) {
  constexpr size_t kWidth = 96;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(Printable(line));
    std::string row;
    for (std::string word; words >> word; row += (row.empty() ? "" : " ") + word) {
      if (row.empty() || DisplayWidth(row) + DisplayWidth(word) < kWidth) continue;
      out << indent << std::exchange(row, "") << '\n';
    }
    out << indent << row << '\n';
  }
}

void PrintAdvice(std::ostream& out, const std::string& advice, std::string_view indent) {
  std::istringstream lines(advice);
  std::string line;
  if (std::getline(lines, line)) PrintWrapped(out, line, indent);
  while (std::getline(lines, line)) out << indent << Printable(line) << '\n';
}

}  // namespace tezlens

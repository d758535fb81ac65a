#include "src/columns/rows.h"

#include <array>
#include <charconv>

namespace tezlens {

void Rows::Integer(int64_t number) {
  Cell& cell = cells_.emplace_back();
  cell.type = Cell::kInteger;
  cell.integer = number;
}

void Rows::Real(float number) {
  Cell& cell = cells_.emplace_back();
  cell.type = Cell::kReal;
  // As a double, 1.7f would read 1.7000000476837158.
  std::array<char, 32> digits;
  std::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr,
                  cell.real);
}

void Rows::Text(std::string_view text) {
  Cell& cell = cells_.emplace_back();
  if (text.empty()) return;
  cell.type = Cell::kText;
  cell.size = text.size();
  cell.text = texts_.Keep(text).data();
}

}  // namespace tezlens

#include "src/columns/rows.h"

#include <fmt/core.h>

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
  cell.real = std::strtod(fmt::format("{}", number).c_str(), nullptr);
}

void Rows::Text(std::string_view text) {
  Cell& cell = cells_.emplace_back();
  if (text.empty()) return;
  cell.type = Cell::kText;
  cell.size = text.size();
  cell.integer = std::ssize(texts_);
  texts_ += text;
}

}  // namespace tezlens

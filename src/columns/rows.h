#pragma once

#include <string>
#include <vector>

#include "parsers/text_arena.h"
#include "src/columns/tables.h"

namespace tezlens {

/// Rows of any tables, as plain values that are ready to be inserted.
class Rows : private CellWriter {
 public:
  struct Cell {
    enum Type : uint8_t { kNull, kInteger, kReal, kText };

    Type type = kNull;
    uint32_t size = 0;  ///< Of a text.
    union {
      int64_t integer = 0;
      double real;
      const char* text;
    };
  };

  /// Consecutive rows of one table.
  struct Section {
    const TableSpec* table;
    size_t first_cell = 0;
    size_t rows = 0;
  };

  /// A row with a key owns the rows that follow it. `vertex` is the name of the entity's vertex.
  template <typename Entity>
  void Add(const ColumnTable<Entity>& table, const Entity& entity, std::string_view vertex = {}) {
    if (sections_.empty() || sections_.back().table != &table || !table.key.empty())
      sections_.push_back({&table, cells_.size()});
    ++sections_.back().rows;
    for (const Column<Entity>& column : table.columns) {
      if (!column.In(ColumnSpec::kTable)) continue;
      column.origin == ColumnSpec::kVertex ? Text(vertex) : column.write(entity, *this);
    }
  }

  const std::vector<Section>& sections() const { return sections_; }
  const Cell& cell(size_t index) const { return cells_[index]; }
  static std::string_view TextOf(const Cell& cell) { return {cell.text, cell.size}; }
  size_t memory() const { return cells_.size() * sizeof(Cell) + texts_.memory(); }

 private:
  void Integer(int64_t number) override;
  void Real(float number) override;
  void Text(std::string_view text) override;

  std::vector<Section> sections_;
  std::vector<Cell> cells_;
  TextArena texts_;
};

}  // namespace tezlens

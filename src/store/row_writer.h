#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>

#include "src/columns/rows.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Puts derived rows into their tables. For one transaction.
class RowWriter {
 public:
  explicit RowWriter(Database& database);

  /// Removes the rows that came of a scope.
  void Delete(const std::string& scope);
  /// Many at once take less time, as one statement then adds rows of several.
  void Insert(std::span<const Rows> all);
  /// Call it before the transaction commits.
  void Finish();

 private:
  struct Row {
    const Rows::Cell* cells;
    /// None where it is one more than the row before has. SQLite then appends without a search.
    std::optional<int64_t> id;
  };

  void DeleteOwner(const TableSpec& table, std::string_view owner,
                   std::optional<int64_t> slice = {});
  void Insert(const TableSpec& table, std::span<const Row> rows);
  int64_t IdOfSource(std::string_view source);

  Database& database_;
  int64_t first_id_;  ///< Of the rows that the last row with a key owns.
  std::map<std::string, int64_t, std::less<>> sources_;
};

}  // namespace tezlens

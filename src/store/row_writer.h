#pragma once

#include <map>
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
  void Insert(const Rows& rows);
  /// Call it before the transaction commits.
  void Finish();

 private:
  void DeleteOwner(const TableSpec& table, std::string_view owner,
                   std::optional<int64_t> slice = {});
  void Insert(const Rows& rows, const Rows::Section& section);
  int64_t IdOfSource(std::string_view source);

  Database& database_;
  int64_t first_id_;  ///< Of the rows that the last row with a key owns.
  std::map<std::string, int64_t, std::less<>> sources_;
};

}  // namespace tezlens

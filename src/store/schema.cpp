#include "src/store/schema.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "src/columns/tables.h"

namespace tezlens {
namespace {

constexpr const char* kStored = R"(
CREATE TABLE IF NOT EXISTS scopes (
  key TEXT NOT NULL UNIQUE, oldest_parser INTEGER NOT NULL, observations BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS counter_lists (
  list INTEGER, position INTEGER, counter_group TEXT, name TEXT,
  PRIMARY KEY (list, position)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS setting_lists (
  list INTEGER, key TEXT, value TEXT, PRIMARY KEY (list, key)) WITHOUT ROWID;
-- only_version: no other content was ever read under this name.
CREATE TABLE IF NOT EXISTS source_rows (
  source TEXT, fingerprint INTEGER, stamp TEXT, parser_version INTEGER,
  bytes INTEGER, records INTEGER, rejected INTEGER, ingested_at TEXT, only_version INTEGER,
  PRIMARY KEY (source, fingerprint)) WITHOUT ROWID;
-- Files that a newer parser has read, while what an older one stored for them may still be there.
CREATE TABLE IF NOT EXISTS reread_sources (
  source TEXT PRIMARY KEY, same_stamp INTEGER, only_version INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS finding_rows (rule TEXT);
)";

constexpr const char* kCache = R"(
CREATE TABLE cache_state (version INTEGER, last_first_id INTEGER);
-- The rows of `scope` are derived again when `needed` gets observations.
CREATE TABLE needs (needed TEXT, scope TEXT, PRIMARY KEY (needed, scope)) WITHOUT ROWID;
CREATE TABLE cited_sources (id INTEGER PRIMARY KEY, source TEXT UNIQUE);
)";

std::string Definition(const ColumnSpec& column) {
  const bool is_text = column.type == ColumnSpec::kText;
  return fmt::format("{} {}", column.name,
                     is_text ? "TEXT" : (column.type == ColumnSpec::kReal ? "REAL" : "INTEGER"));
}

std::string TableSql(const TableSpec& table) {
  std::string sql = fmt::format("CREATE TABLE {} ({}", table.table,
                                table.key.empty() ? "id INTEGER PRIMARY KEY" : "first_id INTEGER");
  for (const ColumnSpec& column : table.specs) {
    if (column.In(ColumnSpec::kTable)) sql += ", " + Definition(column);
  }
  // Rows are keyed by their ids, so that a view's order does not depend on that of the ingests.
  sql += table.key.empty() ? ");" : fmt::format(", PRIMARY KEY ({})) WITHOUT ROWID;", table.key);
  return sql.append(table.indexes);
}

/// The findings of the last audit are kept, and their table gains the columns that it lacks.
void AddMissingColumns(Database& database, const TableSpec& table) {
  if (!database.Scalar(fmt::format("SELECT 1 FROM {}", table.table)))
    return database.Execute(fmt::format("DROP TABLE {};{}", table.table, TableSql(table)));
  for (const ColumnSpec& column : table.specs) {
    if (!column.In(ColumnSpec::kTable) ||
        database.Scalar(fmt::format("SELECT 1 FROM pragma_table_info('{}') WHERE name = '{}'",
                                    table.table, column.name)))
      continue;
    database.Execute(fmt::format("ALTER TABLE {} ADD COLUMN {}", table.table, Definition(column)));
  }
}

std::string Expression(const ColumnSpec& column) {
  if (!column.sql.empty()) return std::string(column.sql);
  if (column.origin == ColumnSpec::kDag) return fmt::format("d.{}", column.name);
  if (column.type == ColumnSpec::kTime)
    return fmt::format("strftime('%Y-%m-%dT%H:%M:%fZ', t.{} / 1000.0, 'unixepoch')", column.name);
  if (column.type == ColumnSpec::kSource)
    return fmt::format("(SELECT source FROM cited_sources WHERE id = t.{})", column.name);
  return fmt::format("t.{}", column.name);
}

std::string ViewSql(const TableSpec& table) {
  std::string columns;
  for (const ColumnSpec& column : table.specs) {
    if (column.In(ColumnSpec::kView))
      columns += fmt::format("{}\n  {} AS {}", columns.empty() ? "" : ",", Expression(column),
                             column.name);
  }
  const std::string from = !table.from.empty()      ? table.from
                           : table.owner != nullptr ? OwnedRows(table.owner->table, table.table)
                                                    : fmt::format("{} t", table.table);
  return fmt::format("CREATE VIEW {} AS SELECT{}\nFROM {}", table.view, columns, from);
}

bool IsDerived(const TableSpec& table) { return !table.key.empty() || table.owner != nullptr; }

/// Differs between releases whose kCacheVersion, derived tables or views do.
int64_t CacheStamp() {
  static const int64_t kStamp = [] {
    std::string sql = kCache;
    for (const TableSpec* table : AllTables()) sql += TableSql(*table) + ViewSql(*table);
    return static_cast<int64_t>(XXH3_64bits_withSeed(sql.data(), sql.size(), kCacheVersion) >> 2);
  }();
  return kStamp;
}

}  // namespace

void CreateStoredTables(Database& database) {
  database.Execute(kStored);
  database.Execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                               kApplicationId, kFormatVersion));
}

bool HasCurrentCache(Database& database) {
  return database.Scalar("SELECT 1 FROM sqlite_schema WHERE name = 'cache_state'") &&
         database.Scalar("SELECT version FROM cache_state") == CacheStamp();
}

void ResetCache(Database& database) {
  std::string sql =
      "DROP TABLE IF EXISTS cache_state; DROP TABLE IF EXISTS needs; DROP TABLE IF EXISTS "
      "cited_sources;";
  for (const TableSpec* table : AllTables()) {
    if (!table->view.empty()) sql += fmt::format("DROP VIEW IF EXISTS {};", table->view);
    if (IsDerived(*table))
      sql += fmt::format("DROP TABLE IF EXISTS {};{}", table->table, TableSql(*table));
  }
  database.Execute(sql + kCache +
                   fmt::format("INSERT INTO cache_state VALUES ({}, 0)", CacheStamp()));
  AddMissingColumns(database, FindingColumns());
  for (const TableSpec* table : AllTables()) {
    if (!table->view.empty()) database.Execute(ViewSql(*table));
  }
}

std::string InsertSql(const TableSpec& table, size_t rows) {
  std::string names = !table.key.empty() ? ",first_id" : (table.owner != nullptr ? ",id" : "");
  std::string row = names.empty() ? "" : ",?";
  for (const ColumnSpec& column : table.specs) {
    if (!column.In(ColumnSpec::kTable)) continue;
    names.append(",").append(column.name);
    row += ",?";
  }
  // OR FAIL spares SQLite a journal for undoing the statement; a failure ends the transaction.
  std::string sql =
      fmt::format("INSERT OR FAIL INTO {} ({}) VALUES ", table.table, names.substr(1));
  for (size_t i = 0; i < rows; ++i) sql += fmt::format("{}({})", i == 0 ? "" : ",", row.substr(1));
  return sql;
}

}  // namespace tezlens

#pragma once

#include <string>

#include "src/store/sqlite.h"

namespace tezlens {

struct TableSpec;

/// SQLite's application_id: "TEZL".
constexpr int kApplicationId = 0x54455A4C;
/// SQLite's user_version. It covers the tables that CreateStoredTables makes, and the encoding of
/// observations. Raising it needs a migration.
constexpr int kFormatVersion = 2;
/// All other tables and the views are made anew from the observations if it differs, or if their
/// columns do. Raise it when deriving gives other values in the same columns.
constexpr int kCacheVersion = 6;

/// Makes those that are missing, and marks the database as of kFormatVersion.
void CreateStoredTables(Database& database);

/// True if the derived tables and the views are those of this release.
bool HasCurrentCache(Database& database);

/// Drops the derived tables and the views, and creates them empty.
void ResetCache(Database& database);

/// Takes the id of each row, if the table has one, and then its stored columns.
std::string InsertSql(const TableSpec& table, size_t rows);

}  // namespace tezlens

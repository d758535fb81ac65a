#pragma once

#include <array>
#include <string_view>

#include "src/store/sqlite.h"

namespace tezlens {

/// SQLite's application_id: "TEZL".
constexpr int kApplicationId = 0x54455A4C;
/// SQLite's user_version. It covers the `scopes`, `source_rows` and `finding_rows` tables, and the
/// encoding of observations. Raising it needs a migration.
constexpr int kFormatVersion = 1;
/// Covers all other tables and the views, which are made anew from the observations if it differs.
/// Raise it when deriving gives other rows.
constexpr int kCacheVersion = 4;

constexpr std::array<std::string_view, 10> kViews = {"queries",  "dags",    "vertices", "groupings",
                                                     "headroom", "pruning", "tasks",    "checks",
                                                     "findings", "sources"};

void CreateStoredTables(Database& database);

/// True if the derived tables and the views are those of kCacheVersion.
bool HasCurrentCache(Database& database);

/// Drops the derived tables and the views, and creates them empty.
void ResetCache(Database& database);

}  // namespace tezlens

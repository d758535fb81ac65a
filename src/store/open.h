#pragma once

#include <memory>
#include <string>

#include "src/store/sqlite.h"

namespace tezlens {

/// Both refuse, untouched, a file that is not a tezlens database or is of a newer format. They
/// migrate one of an older format, or a temporary copy if it is read-only.

/// Creates the file if need be, readable by its owner alone.
std::unique_ptr<Database> OpenForWriting(const std::string& path);

/// Also works in a read-only folder.
std::unique_ptr<Database> OpenForReading(const std::string& path);

/// A database that vanishes with the object. It spills to a temporary file as it grows.
std::unique_ptr<Database> OpenTemporary();
/// The same in two steps, for a caller with other work to begin before the tables are made.
std::unique_ptr<Database> OpenTemporaryWithoutTables();
void BringUpToDate(Database& database);

}  // namespace tezlens

#pragma once

// What a database remembers of the inputs that it has read.

#include <string>
#include <vector>

#include "src/observation/batch.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Call it once the input's observations are stored. Returns the keys of the scopes that an earlier
/// reading of it made up, and that this one has made needless.
std::vector<std::string> WriteSource(Database& database, SourceRow& source);

/// True if this file was read to its end, as it is now, by this version of the parsers.
bool IsUnchanged(Database& database, const std::string& source, const std::string& stamp);

}  // namespace tezlens

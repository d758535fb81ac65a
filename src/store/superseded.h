#pragma once

#include <string>
#include <vector>

#include "src/store/sqlite.h"

namespace tezlens {

/// A file that was read while it was being written may have ended before its lines' ids came, which
/// left an anonymous run. These are the
/// keys of such runs of `source` whose every line is now stored elsewhere too, so that dropping
/// them loses nothing.
std::vector<std::string> SupersededScopes(Database& database, const std::string& source);

}  // namespace tezlens

#pragma once

#include <string>

#include "parsers/error.h"

namespace tezlens {

/// Replays each JSON line of the file, and prints a line for each. A line that is no scenario is
/// reported on stderr, and the rest still run.
ExitCode ReplayScenarios(const std::string& path);

}  // namespace tezlens

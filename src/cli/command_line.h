#pragma once

#include "parsers/error.h"

namespace tezlens {

/// Parses the arguments and runs the command that they name. Throws Error.
ExitCode RunCommandLine(int argc, const char* const* argv);

}  // namespace tezlens

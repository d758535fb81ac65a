#pragma once

#include "src/derive/drafts.h"

namespace tezlens {

/// Splits lines that no initializer's first line marks off into the runs that they come from. With
/// `one_thread` they cannot interleave; otherwise their numbers must tell them apart.
std::vector<Run> SeparateRuns(Run pool, bool one_thread);

}  // namespace tezlens

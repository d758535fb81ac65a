#pragma once

#include "src/derive/vertex_lines.h"

namespace tezlens {

/// Splits lines that no initializer's first line marks off into the passes that they come from.
/// With `one_thread` they cannot interleave; otherwise their numbers must tell them apart.
std::vector<SplitPass> SeparatePasses(SplitPass pool, bool one_thread);

}  // namespace tezlens

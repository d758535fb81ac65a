#pragma once

#include "rules/failures/failure.h"

namespace tezlens {

/// An attempt's error, by its diagnostics or else by Tez's name for how it ended.
ErrorReading ErrorOf(const Attempt& attempt);

/// Fills the hosts of a failure whose error and attempts are set, and says whether one is at fault.
/// `vertex` may be null.
void JudgeHosts(const Vertex* vertex, Failure& failure);

}  // namespace tezlens

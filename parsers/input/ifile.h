#pragma once

#include "parsers/input/container.h"
#include "parsers/input/window_budget.h"

namespace tezlens {

// An IFile has no magic. It starts with the SHA-256 of its application's id, and ends with it too.

/// Sure, but only a whole file that can be read at any place shows it.
bool EndsAsIFile(Lookahead& input);
/// Whether the first 32 bytes look like a hash, and not like text in any encoding.
bool StartsWithHash(Lookahead& input);

/// The logs of one node, as YARN aggregates them in its indexed format.
std::unique_ptr<Container> OpenIFile(std::string name, std::unique_ptr<Lookahead> input,
                                     WindowBudget& budget);

}  // namespace tezlens

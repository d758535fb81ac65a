#pragma once

#include <iosfwd>

#include "rules/facts.h"
#include "src/render/diff_runs.h"

namespace tezlens {

void PrintDiff(std::ostream& out, const RunPair& pair);

/// An object for each pair of vertices, into an open array.
void WriteDiff(JsonWriter& json, const Dag& before, const Dag& after);

}  // namespace tezlens

#pragma once

#include <iosfwd>

#include "rules/facts.h"

namespace tezlens {

class JsonWriter;

void PrintDiff(std::ostream& out, const Dag& before, const Dag& after);

/// An object for each pair of vertices, into an open array.
void WriteDiff(JsonWriter& json, const Dag& before, const Dag& after);

}  // namespace tezlens

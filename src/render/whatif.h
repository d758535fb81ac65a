#pragma once

#include <iosfwd>

#include "rules/advice/whatif.h"

namespace tezlens {

class JsonWriter;

void PrintAnswer(std::ostream& out, const Dag& dag, const Question& question,
                 const DagAnswer& answer);

/// An object for each vertex, into an open array.
void WriteAnswer(JsonWriter& json, const Dag& dag, const Question& question,
                 const DagAnswer& answer);

}  // namespace tezlens

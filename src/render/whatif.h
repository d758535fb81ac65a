#pragma once

#include <iosfwd>

#include "rules/advice/whatif.h"
#include "rules/simulation/forecast.h"

namespace tezlens {

class JsonWriter;

void PrintAnswer(std::ostream& out, const Dag& dag, const Question& question,
                 const DagAnswer& answer);

/// An object for each vertex, into an open array.
void WriteAnswer(JsonWriter& json, const Dag& dag, const Question& question,
                 const DagAnswer& answer, const simulation::Forecast& forecast);

}  // namespace tezlens

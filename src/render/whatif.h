#pragma once

#include <iosfwd>

#include "rules/advice/whatif.h"

namespace tezlens {

class JsonWriter;

void PrintAnswer(std::ostream& out, const Dag& dag, const Question& question, const Answer& answer);

/// An object for each vertex, into an open array.
void WriteAnswer(JsonWriter& json, const Dag& dag, const Question& question, const Answer& answer);

/// "890", or "402 (380 to 431)".
std::string WithRange(const Estimate& tasks);

/// A vertex's name, safe to print.
std::string VertexLabel(const Vertex& vertex);

}  // namespace tezlens

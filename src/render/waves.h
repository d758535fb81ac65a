#pragma once

#include <string>
#include <vector>

#include "rules/advice/waves.h"

namespace tezlens {

class JsonWriter;

/// The waves as they ran, a sentence a line.
std::vector<std::string> DescribeWaves(const Waves& waves);

/// How a vertex's tasks ran, or would run, in waves, a line each. Empty if there is nothing to say.
std::vector<std::string> DescribeWaves(const Dag& dag, const Vertex& vertex);

/// An object, or null.
void WriteWaves(JsonWriter& json, const std::optional<Waves>& waves);

}  // namespace tezlens

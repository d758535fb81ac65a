#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// How a vertex's tasks ran, or would run, in waves, a line each. Empty if there is nothing to say.
std::vector<std::string> DescribeWaves(const Vertex& vertex);

/// Points to the command that fits this DAG. `arguments` make it read the same logs.
void PrintNextStep(std::ostream& out, const Dag& dag, const std::string& arguments);

}  // namespace tezlens

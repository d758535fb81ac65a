#pragma once

#include <iosfwd>
#include <string>

#include "rules/facts.h"

namespace tezlens {

/// Points to the command that fits this DAG. `arguments` make it read the same logs.
void PrintNextStep(std::ostream& out, const Dag& dag, const std::vector<const Vertex*>& shown,
                   const std::string& arguments);

}  // namespace tezlens

#pragma once

#include <string>

#include "rules/facts.h"

namespace tezlens {

/// The input that a reducer's planned count implies, and the input that came. Empty if the count
/// owes nothing to an estimate.
std::string DescribeExpectedInput(const Dag& dag, const Vertex& vertex);

}  // namespace tezlens

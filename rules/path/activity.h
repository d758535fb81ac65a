#pragma once

#include <string>
#include <string_view>

namespace tezlens {

/// What a query or a DAG does in the phase of this name, such as "launching tasks". A phase
/// that is not known is quoted, and not escaped.
std::string Activity(std::string_view phase);

}  // namespace tezlens

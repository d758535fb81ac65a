#pragma once

#include <string>
#include <string_view>

namespace tezlens {

/// The query's state, and its DAG's where that is another: "FAILED (DAG succeeded)".
std::string OutcomeLabel(std::string_view query_state, std::string_view dag_state);

}  // namespace tezlens

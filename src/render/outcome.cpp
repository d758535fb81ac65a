#include "src/render/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "src/format/terminal.h"

namespace tezlens {

std::string OutcomeLabel(std::string_view query_state, std::string_view dag_state) {
  if (dag_state.empty() || dag_state == query_state) return Printable(query_state);
  std::string dag = Printable(dag_state);
  std::ranges::transform(dag, dag.begin(), [](unsigned char c) { return std::tolower(c); });
  return fmt::format("{} (DAG {})", query_state.empty() ? "unknown" : Printable(query_state), dag);
}

}  // namespace tezlens

#include "src/render/explain_next.h"

#include <fmt/core.h>

#include <ostream>

#include "rules/units.h"

namespace tezlens {

std::string DescribeWaves(const Vertex& vertex) {
  const int64_t slots = vertex.available_slots.value_or(0);
  if (slots <= 0 || vertex.tasks.value_or(0) <= slots) return "";
  const int64_t full = (*vertex.tasks - 1) / slots;
  return fmt::format("{}{}, then {}, if all slots stay free.", full > 1 ? Commas(full) + " × " : "",
                     Commas(slots), Commas(*vertex.tasks - full * slots));
}

void PrintNextStep(std::ostream& out, const Dag& dag, const std::string& arguments) {
  if (!dag.anonymous)
    out << fmt::format("\nAs JSON:  tezlens explain {} --id {} --format json\n", arguments, dag.id);
}

}  // namespace tezlens

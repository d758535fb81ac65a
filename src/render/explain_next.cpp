#include "src/render/explain_next.h"

#include <fmt/core.h>

#include <ostream>

#include "rules/model/settings.h"
#include "src/format/terminal.h"

namespace tezlens {
namespace {

/// The options that change whatever set the vertex's count. Empty if whatif can do nothing for it.
std::string FittingOptions(const Vertex& vertex) {
  const int64_t tasks = vertex.tasks.value_or(0);
  const auto target = [](int64_t count) { return fmt::format("--target-tasks {}", count); };
  if (tasks <= 0 || tasks > INT32_MAX / 2) return "";
  switch (vertex.limited_by) {
    case Limit::kSplitCount:
      return fmt::format("--set {}=0", kSplitCountKey);
    case Limit::kMinSize:
      return target(2 * tasks);
    case Limit::kSlots:
    case Limit::kMaxSize:
    case Limit::kInputSplits:
      return target(tasks == 1 ? 2 : tasks / 2);
    case Limit::kPlan:
    case Limit::kAutoReduce:
      return tasks > 1 && vertex.reduction.origin != Reduction::Origin::kPlan ? target(2 * tasks)
                                                                              : "";
    default:
      return "";
  }
}

}  // namespace

void PrintNextStep(std::ostream& out, const Dag& dag, const std::vector<const Vertex*>& shown,
                   const std::string& arguments) {
  const Vertex* widest = nullptr;
  for (const Vertex* vertex : shown) {
    // Another count for any other vertex would gain little.
    if (shown.size() > 1 && !dag.bottleneck.empty() && vertex->name != dag.bottleneck) continue;
    if (FittingOptions(*vertex).empty()) continue;
    if (widest == nullptr || vertex->tasks.value_or(0) > widest->tasks.value_or(0)) widest = vertex;
  }
  if (widest == nullptr) return;
  std::string command = "tezlens whatif";
  if (!arguments.empty()) command += " " + arguments;
  if (!dag.anonymous) command += " --id " + dag.id;
  // A name from a log must not be able to end its quotes in a command that will be pasted.
  if (!widest->name.empty() && widest->name.find('\'') == std::string::npos) {
    command += " --vertex '" + widest->name + "'";
  } else if (!widest->id.empty()) {
    command += " --vertex " + widest->id;
  }
  out << "\nFor another count:  " << Printable(command) << " " << FittingOptions(*widest) << "\n";
}

}  // namespace tezlens

// The part of `explain`'s first screen that says where the time went.

#include "src/render/explain_time.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "rules/units.h"
#include "src/format/table.h"
#include "src/format/wrap.h"
#include "src/render/vertex_label.h"

namespace tezlens {
namespace {

constexpr int kBarWidth = 24;

/// Where in the DAG's time the segments lie. A lighter cell is one that they fill less than half.
std::string Bar(const Dag& dag, const std::vector<const PathSegment*>& segments) {
  std::array<double, kBarWidth> filled{};
  const int64_t whole = dag.duration_ms.value_or(0);
  for (const PathSegment* segment : segments) {
    if (!segment->started_at) return "";
    const double from = kBarWidth * Share(*segment->started_at - dag.started_at.value_or(0), whole);
    const double to = from + kBarWidth * Share(segment->duration_ms, whole);
    for (int cell = static_cast<int>(from); cell < kBarWidth && cell < to; ++cell)
      filled.at(cell) += std::min<double>(to, cell + 1) - std::max<double>(from, cell);
  }
  const double least = std::min(0.1, std::ranges::max(filled));
  std::string bar;
  for (const double share : filled) bar += share >= 0.5 ? "█" : (share >= least ? "░" : "·");
  return bar;
}

void PrintParts(std::ostream& out, const Dag& dag, const TimeAccount& account) {
  const int64_t whole = dag.duration_ms.value_or(0);
  Table table("rr");
  for (const auto& [part, label, detail] : account.rows) {
    std::vector<std::string> row = {HumanDuration(part.duration_ms),
                                    Percent(part.duration_ms, whole), label};
    if (std::string bar = Bar(dag, part.segments); !bar.empty()) row.push_back(std::move(bar));
    row.push_back(detail);
    table.Add(std::move(row));
  }
  if (account.rest_ms > 0)
    table.Add({HumanDuration(account.rest_ms), Percent(account.rest_ms, whole), "the rest"});
  out << '\n' << Styled("Where the time went", Style::kBold) << '\n';
  table.Print(out, "  ");
}

void PrintProgress(std::ostream& out, const Dag& dag) {
  Table table;
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.state == "SUCCEEDED" || vertex.task_list.empty()) continue;
    int64_t done = 0;
    int64_t running = 0;
    int64_t waiting = 0;
    for (const Task& task : vertex.task_list) {
      const Attempt* last = task.FinalAttempt();
      if (task.state == "SUCCEEDED") {
        ++done;
      } else if (task.state.empty()) {
        ++(last != nullptr && last->started_at && last->state.empty() ? running : waiting);
      }
    }
    if (done + running + waiting == 0) continue;
    table.Add({VertexLabel(vertex),
               fmt::format("{} of {} done, {} running, {} waiting for a container", Commas(done),
                           vertex.tasks ? Counted(*vertex.tasks, "task") : "its tasks",
                           Commas(running), Commas(waiting))});
  }
  if (table.empty()) return;
  out << "\nThe logs end before the DAG does. It had come this far:\n";
  table.Print(out, "  ");
}

}  // namespace

void PrintWhereTimeWent(std::ostream& out, const Dag& dag, const ExplainContext& context) {
  const TimeAccount account = AccountOfTime(dag, context);
  if (!account.cause.empty()) out << '\n' << account.cause << '\n';
  if (!account.why_idle.empty()) PrintWrapped(out, account.why_idle, "");
  if (!dag.duration_ms) PrintProgress(out, dag);
  if (HasPath(dag)) {
    PrintParts(out, dag, account);
  } else if (!account.around.empty()) {
    out << '\n';
  }
  if (!account.caveat.empty()) out << account.caveat << '\n';
  out << account.around;
}

}  // namespace tezlens

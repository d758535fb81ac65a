// The text of `explain` for a DAG: its heading, which parts follow, and what its log lacks.

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "rules/checks/answer.h"
#include "rules/checks/chain.h"
#include "rules/path/critical_path.h"
#include "rules/units.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/format/time.h"
#include "src/render/explain.h"
#include "src/render/explain_findings.h"
#include "src/render/explain_next.h"
#include "src/render/explain_time.h"
#include "src/render/failure.h"
#include "src/render/outcome.h"
#include "src/render/vertex_label.h"

namespace tezlens {
namespace {

constexpr size_t kSqlWidth = 300;

void Append(std::string& list, std::string_view item, std::string_view separator = ", ") {
  if (!item.empty()) list.append(list.empty() ? "" : separator).append(item);
}

void PrintHeading(std::ostream& out, const Dag& dag) {
  std::string heading = Styled(dag.anonymous ? "Lines with no DAG id" : dag.id, Style::kBold);
  const std::string outcome = OutcomeLabel(dag.outcome.state, dag.state.value_or(""));
  const Style style = outcome == "SUCCEEDED"       ? Style::kGood
                      : dag.outcome.unsuccessful() ? Style::kBad
                                                   : Style::kWarning;
  if (!outcome.empty()) Append(heading, Styled(outcome, style), "   ");
  if (dag.duration_ms) Append(heading, HumanDuration(*dag.duration_ms), "   ");
  Append(heading, StartTime(dag.started_at, dag.clock_time), "   ");
  out << heading << '\n';

  Table table;
  if (!dag.sql.empty()) table.Add({"Query", Abridged(dag.sql, kSqlWidth)});
  if (dag.sql.empty() && !dag.name.empty() && !dag.name.starts_with(dag.query_id + ":"))
    table.Add({"Name", Abridged(dag.name, kSqlWidth)});
  std::string details = Printable(dag.query_id);
  if (dag.anonymous) Append(details, dag.application_id);
  if (!dag.user.empty()) Append(details, "user " + Printable(dag.user));
  if (!dag.queue.empty()) Append(details, "queue " + Printable(dag.queue));
  if (dag.attempt > 1) Append(details, fmt::format("AM attempt {}", *dag.attempt));
  if (!details.empty()) table.Add({"Run", details});
  table.Print(out);
  if (const std::optional<Failure> failure = FailureOf(dag)) PrintFailure(out << '\n', *failure);
}

using Vertices = std::vector<const Vertex*>;

/// Its share of the critical path. Without a path, its whole time, waits for input included.
std::optional<int64_t> TimeOf(const Dag& dag, const Vertex& vertex) {
  return HasPath(dag) && !vertex.name.empty() ? PathMsOf(dag, vertex.name) : vertex.duration_ms;
}

/// Failures first, then by time.
Vertices InOrder(const Dag& dag, const ExplainContext& context) {
  std::vector<std::pair<std::pair<bool, std::optional<int64_t>>, const Vertex*>> ranked;
  for (const Vertex& vertex : dag.vertices) {
    if (context.Shows(vertex))
      ranked.emplace_back(std::pair(vertex.state == "FAILED", TimeOf(dag, vertex)), &vertex);
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.first; });
  Vertices vertices;
  vertices.reserve(ranked.size());
  for (const auto& [rank, vertex] : ranked) vertices.push_back(vertex);
  return vertices;
}

void PrintOverview(std::ostream& out, const Dag& dag, const Vertices& vertices) {
  Table table("llrr");
  table.Add({"Vertex", "Table", "Tasks", HasPath(dag) ? "Held up the DAG" : "Time", "Limited by",
             "Arithmetic"});
  bool includes_waits = false;
  for (const Vertex* vertex : vertices) {
    if (HoldsOnlyScans(*vertex)) continue;
    std::string limit(Name(vertex->limited_by));
    std::ranges::replace(limit, '_', ' ');
    const std::optional<int64_t> ms = TimeOf(dag, *vertex);
    includes_waits |= ms && !vertex->upstream.empty() && !HasPath(dag);
    table.Add({VertexLabel(*vertex), TablesOf(*vertex),
               vertex->tasks ? Commas(*vertex->tasks) : "?", ms > 0 ? HumanDuration(*ms) : "",
               limit.empty() ? "unknown" : limit, StyledVerdict(vertex->verdict),
               vertex->failed() ? Styled(Printable(*vertex->state), Style::kBad) : ""});
  }
  out << '\n';
  table.Print(out);
  if (includes_waits) out << "A vertex's time includes waiting for the vertices that feed it.\n";
}

/// The counts that the first screen derives unasked: any that is wrong, or else the only one that
/// is in question. That of a single reducer is not, unless it is the bottleneck.
Vertices WorthDeriving(const Dag& dag, const Vertices& vertices) {
  Vertices wrong;
  Vertices open;
  for (const Vertex* vertex : vertices) {
    if (vertex->verdict == Verdict::kMismatch) wrong.push_back(vertex);
    if (vertex->route != Route::kReducer || vertex->tasks != 1 || vertex->name == dag.bottleneck)
      open.push_back(vertex);
  }
  return wrong.empty() && open.size() == 1 && !dag.unsuccessful() ? open : wrong;
}

std::string DescribeCounts(const Vertices& vertices) {
  const auto with = [&](Verdict verdict) {
    return std::ranges::count(vertices, verdict, &Vertex::verdict);
  };
  const int64_t all = std::ssize(vertices);
  if (with(Verdict::kConsistent) == all)
    return all == 1 ? "it adds up" : fmt::format("all {} add up", Commas(all));
  std::string text;
  const auto add = [&](Verdict verdict, std::string_view one, std::string_view several) {
    if (const int64_t n = with(verdict); n > 0)
      Append(text, fmt::format("{} {}", Commas(n), n == 1 ? one : several));
  };
  add(Verdict::kMismatch, "contradicts its log", "contradict their logs");
  add(Verdict::kConsistent, "adds up", "add up");
  add(Verdict::kIncomplete, "cannot be checked from these logs",
      "cannot be checked from these logs");
  return text;
}

bool HasTasks(const Dag& dag) {
  return std::ranges::any_of(dag.vertices, [](const Vertex& v) { return !v.task_list.empty(); });
}

void PrintMissing(std::ostream& out, const Dag& dag, const Vertices& derived) {
  std::string missing;
  if (dag.anonymous) Append(missing, "the DAG's id");
  if (std::ranges::all_of(dag.vertices, HoldsOnlyScans)) Append(missing, "its vertices");
  if (std::ranges::any_of(derived, [](const Vertex* v) {
        return !HoldsOnlyScans(*v) && !v->gaps.empty() && v->gaps.front().remedy == kGetAmLog;
      }))
    Append(missing, "the lines named above");
  if ((!dag.started_at || dag.state == "SUCCEEDED") && !HasTasks(dag) &&
      !(dag.started_at &&
        std::ranges::all_of(dag.vertices, [](const Vertex& v) { return v.tasks == 0; })))
    Append(missing, "task times");
  if (!missing.empty()) {
    out << fmt::format(
        "\nNot in this log: {}.  Get them:  yarn logs -applicationId {} | tezlens explain\n",
        missing, dag.application_id.empty() ? "ID" : dag.application_id);
  } else if (dag.sql.empty() && !dag.query_id.empty()) {
    out << "\nFor the query's whole text and the time that it spent in Hive, add hive.log as "
           "an input.\n";
  }
}

}  // namespace

std::string ShortCite(const Position& at) {
  const std::string cite = at.Cite();
  return Styled(Printable(cite.substr(cite.find_last_of("/!") + 1)), Style::kDim);
}

std::string TablesOf(const Vertex& vertex) {
  std::string tables;
  for (const Input& input : vertex.inputs) Append(tables, input.Label());
  return Abridged(tables, 40);
}

std::string StyledVerdict(Verdict verdict) {
  return Styled(Name(verdict), verdict == Verdict::kConsistent ? Style::kGood
                               : verdict == Verdict::kMismatch ? Style::kBad
                                                               : Style::kWarning);
}

void PrintDag(std::ostream& out, const Dag& dag, const ExplainContext& context) {
  Vertices derived = InOrder(dag, context);
  PrintHeading(out, dag);
  if (context.vertex.empty()) PrintWhereTimeWent(out, dag, context);
  if (context.vertex.empty() && (HasPath(dag) || HasTasks(dag))) {
    PrintFindings(out, dag);
    out << fmt::format("Task counts: {}.", DescribeCounts(derived));
    const size_t all = derived.size();
    if (!context.counts) derived = WorthDeriving(dag, derived);
    out << (derived.size() < all ? "   Why each count: --counts\n" : "\n");
  }
  if (derived.size() > 1) PrintOverview(out, dag, derived);
  for (const Vertex* vertex : derived) PrintVertex(out << '\n', dag, *vertex, context);
  PrintMissing(out, dag, derived);
  PrintNextStep(out, dag, derived, context.arguments);
}

void PrintFailedQuery(std::ostream& out, const Query& query) {
  out << fmt::format(
      "{}   {}   no DAG of it was found\n",
      Styled(query.id.starts_with("anon_") ? "A query" : Printable(query.id), Style::kBold),
      Styled(query.outcome.state, Style::kBad));
  Table table;
  if (!query.sql.empty()) table.Add({"Query", Abridged(query.sql, kSqlWidth)});
  table.Print(out);
  if (const std::optional<Failure> failure = FailureOf(query)) PrintFailure(out << '\n', *failure);
}

}  // namespace tezlens

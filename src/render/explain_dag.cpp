// The text of `explain` around its vertices: a DAG's heading, its table and what its log lacks.

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "rules/checks/answer.h"
#include "rules/checks/chain.h"
#include "rules/units.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/format/time.h"
#include "src/render/explain.h"
#include "src/render/explain_next.h"
#include "src/render/outcome.h"
#include "src/render/vertex_label.h"

namespace tezlens {
namespace {

constexpr size_t kSqlWidth = 300;
constexpr int64_t kLeastWaitMs = 1000;

void Append(std::string& list, std::string_view item, std::string_view separator = ", ") {
  if (!item.empty()) list.append(list.empty() ? "" : separator).append(item);
}

void AddCause(Table& table, const Fact<std::string>& error) {
  if (!error) return;
  table.Add({Styled("Cause", Style::kBad),
             Abridged(RootCause(*error), kSqlWidth) + "   " + ShortCite(error.at)});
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
  bool blamed = false;
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.state != "FAILED" || !vertex.diagnostics) continue;
    blamed = true;
    table.Add({Styled("Failed", Style::kBad),
               fmt::format("{}{}: {}", VertexLabel(vertex),
                           vertex.init_failed ? ", in its input initializer" : "",
                           Abridged(RootCause(*vertex.diagnostics), kSqlWidth))});
  }
  if (!blamed) AddCause(table, dag.cause());
  table.Print(out);
}

/// How long a vertex ran on after the last vertex that feeds it had ended. Empty unless the log
/// shows that it waited for that.
std::optional<int64_t> TimeAfterInputs(const Dag& dag, const Vertex& vertex) {
  if (!vertex.started_at || !vertex.duration_ms) return std::nullopt;
  int64_t waited_ms = 0;
  for (const std::string& name : vertex.upstream) {
    const auto source = std::ranges::find(dag.vertices, name, &Vertex::name);
    if (source == dag.vertices.end() || !source->started_at || !source->duration_ms)
      return std::nullopt;
    waited_ms =
        std::max(waited_ms, *source->started_at + *source->duration_ms - *vertex.started_at);
  }
  if (waited_ms < kLeastWaitMs) return std::nullopt;
  return std::max<int64_t>(*vertex.duration_ms - waited_ms, 0);
}

void PrintOverview(std::ostream& out, const Dag& dag, const std::vector<const Vertex*>& vertices) {
  Table table("llrr");
  table.Add({"Vertex", "Table", "Tasks", "Time", "Limited by", "Verdict"});
  bool any_waited = false;
  for (const Vertex* vertex : vertices) {
    std::string limit(Name(vertex->limited_by));
    std::ranges::replace(limit, '_', ' ');
    std::string remark = vertex->failed() ? Styled(Printable(*vertex->state), Style::kBad) : "";
    if (const std::optional<int64_t> after_ms = TimeAfterInputs(dag, *vertex)) {
      any_waited = true;
      if (!vertex->failed())
        remark = fmt::format("ended {} after its inputs", HumanDuration(*after_ms));
    }
    table.Add({VertexLabel(*vertex), TablesOf(*vertex),
               vertex->tasks ? Commas(*vertex->tasks) : "?",
               vertex->duration_ms ? HumanDuration(*vertex->duration_ms) : "",
               limit.empty() ? "unknown" : limit, StyledVerdict(vertex->verdict), remark});
  }
  out << '\n';
  table.Print(out);
  if (any_waited) out << "A vertex's time includes waiting for the vertices that feed it.\n";
}

void PrintMissing(std::ostream& out, const Dag& dag) {
  const auto any = [&](auto test) { return std::ranges::any_of(dag.vertices, test); };
  std::string missing;
  if (dag.anonymous) Append(missing, "the DAG's id");
  if (dag.vertices.empty()) Append(missing, "its vertices");
  if (any([](const Vertex& v) { return !v.gaps.empty() && v.gaps.front().remedy == kGetAmLog; }))
    Append(missing, "the lines named above");
  if (!dag.started_at && !any([](const Vertex& v) { return !v.task_list.empty(); }))
    Append(missing, "task times");
  if (!missing.empty()) {
    out << fmt::format(
        "\nNot in this log: {}.  Get them:  yarn logs -applicationId {} | tezlens explain\n",
        missing, dag.application_id.empty() ? "ID" : dag.application_id);
  } else if (dag.sql.empty() && !dag.query_id.empty()) {
    out << "\nFor the query's whole text, its filters and Hive's reducer estimates, add hive.log "
           "as an input.\n";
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
  std::vector<const Vertex*> vertices;
  vertices.reserve(dag.vertices.size());
  for (const Vertex& vertex : dag.vertices) vertices.push_back(&vertex);
  // Failures first, then the longest.
  std::ranges::stable_sort(vertices, std::greater(), [](const Vertex* v) {
    return std::tuple(v->state == "FAILED", v->duration_ms);
  });
  PrintHeading(out, dag);
  if (vertices.size() > 1) PrintOverview(out, dag, vertices);
  for (const Vertex* vertex : vertices) PrintVertex(out << '\n', *vertex, context);
  PrintMissing(out, dag);
  PrintNextStep(out, dag, context.arguments);
}

void PrintFailedQuery(std::ostream& out, const Query& query) {
  out << fmt::format(
      "{}   {}   no DAG of it was found\n",
      Styled(query.id.starts_with("anon_") ? "A query" : Printable(query.id), Style::kBold),
      Styled(query.outcome.state, Style::kBad));
  Table table;
  if (!query.sql.empty()) table.Add({"Query", Abridged(query.sql, kSqlWidth)});
  AddCause(table, query.outcome.error);
  table.Print(out);
}

}  // namespace tezlens

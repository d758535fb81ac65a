#include "src/derive/edges.h"

#include <algorithm>
#include <cstring>

namespace tezlens {
namespace {

/// A .dot file spells a name with one underscore for each run of other signs than letters and
/// digits.
std::string AsInGraph(std::string_view name) {
  std::string spelled;
  for (const char c : name) {
    if (IsAlphanumeric(c)) {
      spelled += c;
    } else if (!spelled.ends_with('_')) {
      spelled += '_';
    }
  }
  return spelled;
}

/// The one vertex that is spelled so, or an empty name.
std::string_view VertexInGraph(std::string_view spelled,
                               const std::vector<VertexLines>& by_vertex) {
  const auto fits = [&](const VertexLines& vertex) { return AsInGraph(vertex.name) == spelled; };
  return std::ranges::count_if(by_vertex, fits) == 1 ? std::ranges::find_if(by_vertex, fits)->name
                                                     : "";
}

bool NaturallyBefore(const std::string& a, const std::string& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

}  // namespace

void JoinEdges(const std::vector<VertexLines>& by_vertex, Observations own, Dag& dag) {
  const auto add = [&](size_t target, std::string_view source, std::string_view movement) {
    if (source.empty()) return;
    Vertex& vertex = dag.vertices[target];
    if (std::ranges::count(vertex.upstream, source) == 0) vertex.upstream.emplace_back(source);
    if (vertex.name.empty()) return;
    auto edge = std::ranges::find_if(
        dag.edges, [&](const Edge& e) { return e.source == source && e.target == vertex.name; });
    if (edge == dag.edges.end()) edge = dag.edges.insert(edge, {std::string(source), vertex.name});
    Default(edge->movement, movement);
  };
  for (size_t target = 0; target < by_vertex.size(); ++target) {
    for (const Observation* line : by_vertex[target].lines) {
      if (line->kind == EventKind::kVertexSeen)
        add(target, line->Text(Field::kSource), line->Text(Field::kMovement));
      if (line->kind != EventKind::kEdge) continue;
      const auto source =
          std::ranges::find(by_vertex, line->Number(Field::kSourceIndex), &VertexLines::index);
      if (source != by_vertex.end()) add(target, source->name, "");
    }
  }
  for (const Observation& line : own) {
    if (line.kind != EventKind::kGraphEdge) continue;
    const std::string_view target = VertexInGraph(line.Text(Field::kVertex), by_vertex);
    if (target.empty()) continue;
    add(std::ranges::find(by_vertex, target, &VertexLines::name) - by_vertex.begin(),
        VertexInGraph(line.Text(Field::kSource), by_vertex), line.Text(Field::kMovement));
  }
  for (Vertex& vertex : dag.vertices) std::ranges::sort(vertex.upstream, NaturallyBefore);
  std::ranges::sort(dag.edges, [](const Edge& a, const Edge& b) {
    return a.target != b.target ? NaturallyBefore(a.target, b.target)
                                : NaturallyBefore(a.source, b.source);
  });
}

}  // namespace tezlens

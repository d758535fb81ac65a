#include "rules/advice/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "rules/shape.h"

namespace tezlens {
namespace {

template <typename T>
using Pairs = std::vector<std::pair<const T*, const T*>>;

/// Pairs what is still unpaired and has the same key, in order. An empty key matches nothing. The
/// result has each earlier item, then the later ones that found no partner.
template <typename T>
Pairs<T> PairBy(const std::vector<T>& before, const std::vector<T>& after,
                const std::vector<std::function<std::string(const T&)>>& keys) {
  Pairs<T> pairs;
  for (const T& item : before) pairs.emplace_back(&item, nullptr);
  std::vector<const T*> left;
  left.reserve(after.size());
  for (const T& item : after) left.push_back(&item);
  for (const auto& key : keys) {
    std::multimap<std::string, const T**> by_key;
    for (const T*& item : left) by_key.emplace(key(*item), &item);
    by_key.erase("");
    for (auto& pair : pairs) {
      const std::string wanted = pair.second == nullptr ? key(*pair.first) : "";
      const auto found = by_key.lower_bound(wanted);
      if (found == by_key.end() || found->first != wanted) continue;
      pair.second = std::exchange(*found->second, nullptr);
      by_key.erase(found);
    }
    std::erase(left, nullptr);
  }
  for (const T* item : left) pairs.emplace_back(nullptr, item);
  return pairs;
}

std::string Tables(const Vertex& vertex) {
  std::string tables;
  for (const Input& input : vertex.inputs) {
    if (!input.table.empty()) tables += input.table + "/";
  }
  return tables;
}

}  // namespace

std::vector<VertexPair> PairVertices(const Dag& before, const Dag& after) {
  const bool alone = before.vertices.size() == 1 && after.vertices.size() == 1;
  // Lines that name no vertex and give no count leave nothing to compare.
  const auto blank = [&](const Vertex& vertex) {
    return !alone && vertex.name.empty() && !vertex.tasks;
  };
  const auto tables = [&](const Vertex& vertex) { return blank(vertex) ? "" : Tables(vertex); };
  auto pairs =
      PairBy<Vertex>(before.vertices, after.vertices,
                     {[&](const Vertex& vertex) { return tables(vertex) + vertex.name; }, tables,
                      [&](const Vertex& vertex) { return alone ? "alone" : vertex.name; }});
  std::erase_if(pairs, [&](const VertexPair& pair) {
    return blank(pair.first != nullptr ? *pair.first : *pair.second);
  });
  return pairs;
}

std::vector<std::string> Unlikenesses(const Dag& before, const Dag& after) {
  std::vector<std::string> found;
  if (!before.sql.empty() && !after.sql.empty() &&
      QueryShape(before.sql) != QueryShape(after.sql)) {
    found.push_back(fmt::format("{} and {} ran different queries", before.id, after.id));
  }
  for (const auto& [a, b] : PairVertices(before, after)) {
    if (a == nullptr || b == nullptr) continue;
    const std::string first = Tables(*a);
    const std::string second = Tables(*b);
    if (first.empty() || second.empty() || first == second) continue;
    found.push_back(
        fmt::format("{} reads different tables, {} and then {}, so the estimates are rough",
                    b->name.empty() ? "the vertex" : b->name, first.substr(0, first.size() - 1),
                    second.substr(0, second.size() - 1)));
  }
  return found;
}

std::vector<std::pair<const Dag*, const Dag*>> PairDags(const std::vector<Dag>& before,
                                                        const std::vector<Dag>& after) {
  const bool as_many = before.size() == after.size();
  auto pairs =
      PairBy<Dag>(before, after,
                  {[](const Dag& dag) { return dag.sql; },
                   [](const Dag& dag) { return dag.sql.empty() ? "" : QueryShape(dag.sql); },
                   [&](const Dag&) { return as_many ? "in order" : ""; }});
  std::erase_if(pairs, [](const auto& pair) { return !pair.first || !pair.second; });
  return pairs;
}

}  // namespace tezlens

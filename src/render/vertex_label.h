#pragma once

#include <string>

#include "rules/facts.h"
#include "src/format/terminal.h"

namespace tezlens {

/// hive.log lists a query's scans, but not which vertex reads which. They then stand together.
inline bool HoldsOnlyScans(const Vertex& vertex) {
  return vertex.name.empty() && vertex.id.empty() && !vertex.tasks && vertex.groupings.empty() &&
         !vertex.input_splits && !vertex.input_files && vertex.pruning.size() > 1;
}

constexpr std::string_view kScansLabel = "The query's scans";
constexpr std::string_view kScansAnswer = "These lines do not say which vertex reads which.";

/// A vertex's name, or what stands for it. Safe to print.
inline std::string VertexLabel(const Vertex& vertex) {
  if (!vertex.name.empty()) return Printable(vertex.name);
  if (HoldsOnlyScans(vertex)) return std::string(kScansLabel);
  return vertex.id.empty() ? "Unnamed vertex" : Printable(vertex.id);
}

}  // namespace tezlens

#pragma once

#include <string>

#include "rules/facts.h"
#include "src/format/terminal.h"

namespace tezlens {

/// A vertex's name, or what stands for it. Safe to print.
inline std::string VertexLabel(const Vertex& vertex) {
  if (!vertex.name.empty()) return Printable(vertex.name);
  return vertex.id.empty() ? "Unnamed vertex" : Printable(vertex.id);
}

}  // namespace tezlens

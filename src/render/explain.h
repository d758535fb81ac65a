#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include "rules/facts.h"

namespace tezlens {

class JsonWriter;

/// What `explain` knows besides the logs.
struct ExplainContext {
  /// The arguments that make another command read the same logs, such as "--db runs.db".
  std::string arguments;
  /// How many partitions `--known` lists for the table that an input reads.
  std::function<std::optional<int64_t>(const Input&)> partitions;
  /// Other applications that the logs show running beside a DAG at an epoch time.
  std::function<std::vector<std::string>(const Dag&, int64_t)> applications_beside;
  bool counts = false;  ///< Derive every vertex's count, below the first screen.
  std::string vertex;   ///< The name or id of the only vertex to show.

  bool Shows(const Vertex& v) const { return vertex.empty() || v.name == vertex || v.id == vertex; }
};

void PrintDag(std::ostream& out, const Dag& dag, const ExplainContext& context);
void PrintVertex(std::ostream& out, const Dag& dag, const Vertex& vertex,
                 const ExplainContext& context);
void PrintFailedQuery(std::ostream& out, const Query& query);

void WriteDag(JsonWriter& json, const Dag& dag);
void WriteVertex(JsonWriter& json, const Dag& dag, const Vertex& vertex,
                 const ExplainContext& context);
void WriteQuery(JsonWriter& json, const Query& query);

/// A position as text shows it: the file's last name and the line.
std::string ShortCite(const Position& at);
/// The tables that a vertex reads, or else their aliases.
std::string TablesOf(const Vertex& vertex);
std::string StyledVerdict(Verdict verdict);

}  // namespace tezlens

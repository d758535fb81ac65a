#pragma once

#include <string>

#include "rules/facts.h"
#include "src/share/pseudonyms.h"

namespace tezlens {

/// Makes the copies that `--share` shows. A copy starts empty and gets only the fields named in
/// sharer.cpp, so a field that is added to the facts stays private until it is named there. One
/// name has one pseudonym for as long as the object lives.
class Sharer {
 public:
  /// The copy is checked afresh, so that no conclusion can quote the original.
  Dag Shared(const Dag& dag);
  Query Shared(const Query& query);

 private:
  Outcome Shared(const Outcome& outcome);
  Vertex Shared(const Vertex& vertex);
  Input Shared(const Input& input);
  Pruning Shared(const Pruning& pruning);
  Grouping Shared(const Grouping& grouping);
  PackingPhase Shared(const PackingPhase& phase);
  Reduction Shared(const Reduction& reduction);
  Counters Shared(const Counters& counters);
  Task Shared(const Task& task);
  Position Shared(const Position& position);

  /// Copies members that cannot hold text: anything else does not compile.
  template <typename Struct, typename... Members>
  Struct Numbers(const Struct& from, Members Struct::*... members);
  Fact<std::string> Filtered(const Fact<std::string>& fact, std::string (*known)(std::string_view));

  std::string Id(const std::string& kind, const std::string& id);
  std::string VertexName(const std::string& name);
  std::string Path(const std::string& path);
  std::string Sql(const std::string& sql);

  Pseudonyms names_;
  /// The last source met and its pseudonym. Most positions repeat the one before.
  std::shared_ptr<const std::string> source_;
  std::shared_ptr<const std::string> shared_source_;
};

}  // namespace tezlens

#pragma once

#include <string>

#include "rules/advice/change.h"
#include "src/columns/tables.h"
#include "src/share/pseudonyms.h"

namespace tezlens {

/// Makes the copies that `--share` shows. A copy starts empty. It gets its entity's columns, as
/// their table says, and the members named in sharer.cpp, so any other stays private. One name has
/// one pseudonym for as long as the object lives.
class Sharer : private TextSharer {
 public:
  explicit Sharer(KeyFile* key = nullptr) : names_(key) {}

  /// The copy is checked afresh, so that no conclusion can quote the original.
  Dag Shared(const Dag& dag);
  Query Shared(const Query& query);
  /// The settings of --set and --conf, of which only Java's options are free text.
  static SettingValues Shared(const SettingValues& given);

 private:
  Outcome Shared(const Outcome& outcome);
  Vertex Shared(const Vertex& vertex);
  Input Shared(const Input& input);
  Pruning Shared(const Pruning& pruning);
  Grouping Shared(const Grouping& grouping);
  PackingPhase Shared(const PackingPhase& phase);
  Reduction Shared(const Reduction& reduction);
  Task Shared(const Task& task);
  Attempt Shared(const Attempt& attempt);
  CounterList Shared(const CounterList& counters);
  Configuration Shared(const Configuration& configuration);
  std::vector<QueryPhase> Shared(const std::vector<QueryPhase>& phases);
  Position Shared(const Position& position) override;
  std::string Shared(Sharing sharing, const std::string& text) override;

  /// The entity's columns, and `members`.
  template <typename Entity, typename... Members>
  Entity Columns(const ColumnTable<Entity>& table, const Entity& from, Members... members);

  /// Copies members that cannot hold text: anything else does not compile.
  template <typename Struct, typename... Members>
  Struct Numbers(const Struct& from, Members Struct::*... members);

  std::string Path(const std::string& path);
  std::string Sql(const std::string& sql);

  Pseudonyms names_;
  /// For each list of counters met, the same with the names that may be shown.
  std::map<int64_t, std::shared_ptr<const TextPairs>> counter_names_;
  /// The last source met and its pseudonym. Most positions repeat the one before.
  std::shared_ptr<const std::string> source_;
  std::shared_ptr<const std::string> shared_source_;
};

}  // namespace tezlens

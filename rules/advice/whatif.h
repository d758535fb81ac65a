#pragma once

// What a change, or the settings for a target count, would do to a whole DAG.

#include <optional>
#include <string>
#include <vector>

#include "rules/advice/listing_model.h"
#include "rules/advice/target.h"
#include "rules/advice/waves.h"

namespace tezlens {

struct Question {
  Change change;
  SettingValues known;
  /// A name or an id. Empty for all, or with a target for the map vertex with most tasks.
  std::string vertex;
  std::optional<int64_t> target_tasks;
  std::optional<std::vector<ListedFile>> listing;
};

struct VertexAnswer {
  const Vertex* vertex = nullptr;
  Prediction prediction;
  std::optional<ListingCheck> listing;
  std::vector<int64_t> group_bytes;  ///< Ascending. Only from a listing.
  std::optional<Waves> waves;
};

struct DagAnswer {
  SettingValues set;
  std::optional<TargetAdvice> advice;  ///< It is about the first of `vertices`.
  std::vector<VertexAnswer> vertices;  ///< Empty if the DAG has no such vertex.
};

DagAnswer AnswerQuestion(const Dag& dag, const Question& question);

}  // namespace tezlens

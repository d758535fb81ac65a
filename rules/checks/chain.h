#pragma once

#include <algorithm>

#include "rules/facts.h"

namespace tezlens {

constexpr std::string_view kGetAmLog = "yarn logs -applicationId ID | tezlens explain";
constexpr std::string_view kCountLine = "the AM's 'parallelism set to' line";

/// Collects the steps of one vertex. A step that cannot be checked names the line that it lacks.
class Chain {
 public:
  explicit Chain(Vertex& vertex) : vertex_(vertex) {}

  /// The source group that the following steps are about.
  void EnterBucket(std::optional<int64_t> bucket) { bucket_ = bucket; }

  Step& Add(std::string_view name, std::string formula, const Number& logged, Step::Result result);
  /// The logged number must equal `recomputed`.
  Step& Equal(std::string_view name, std::string formula, int64_t recomputed, const Number& logged);
  Step& Within(std::string_view name, std::string formula, int64_t low, int64_t high,
               const Number& logged);
  /// As Equal, for a detail that is shown only if it fails. Nothing happens unless both are known.
  void Confirm(std::string_view name, std::string_view what, std::optional<int64_t> expected,
               const Number& logged);
  Step& Missing(std::string_view name, const Number& logged, std::string_view line,
                std::string_view remedy = kGetAmLog);
  /// The last step of a vertex whose planned count no second line repeats, as in Tez 0.4.
  void StatedOnce();
  /// A step that failed, where a missing line could account for it.
  void Excuse(Step& step, std::string_view line);

 private:
  Vertex& vertex_;
  std::optional<int64_t> bucket_;
};

/// Each checks the vertices of its routes.
void CheckMapVertex(Vertex& vertex);
void CheckReducer(Vertex& vertex);
void CheckBucketJoin(const Vertex& vertex, Chain& chain);
/// From the request to the groups made. `request` is what the grouper was asked for, if known.
void CheckGrouping(const Grouping& grouping, std::optional<int64_t> request, Chain& chain);
void InferSettings(const Dag& dag, Vertex& vertex);

/// What the grouper was asked for, if the log says.
std::optional<int64_t> RequestOf(const Vertex& vertex, const Grouping& grouping);

}  // namespace tezlens

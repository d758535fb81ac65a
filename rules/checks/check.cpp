#include "rules/checks/check.h"

#include "rules/checks/chain.h"

namespace tezlens {

void CheckDag(Dag& dag) {
  for (Vertex& vertex : dag.vertices) {
    vertex.steps.clear();
    vertex.steps.reserve(6);
    vertex.gaps.clear();
    vertex.settings.clear();
    vertex.limited_by = Limit::kUnknown;
    vertex.route == Route::kReducer ? CheckReducer(vertex) : CheckMapVertex(vertex);
    InferSettings(dag, vertex);
    const auto has = [&](Step::Result result) {
      return std::ranges::count(vertex.steps, result, &Step::result) > 0;
    };
    vertex.verdict = has(Step::kMismatch)  ? Verdict::kMismatch
                     : has(Step::kUnknown) ? Verdict::kIncomplete
                                           : Verdict::kConsistent;
  }
}

}  // namespace tezlens

#include <algorithm>

#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "src/derive/compilation.h"

namespace tezlens {
namespace {

bool IsSink(const Observation* line) {
  return Has(line->kind, kReduceSink) && line->Number(Field::kTasks) > 0;
}

/// The sinks that DEBUG lines tie to `vertex`.
Lines NamedSinks(const Lines& compilation, const Vertex& vertex) {
  Lines sinks;
  for (const Observation* tie : compilation) {
    if (tie->kind != EventKind::kSinkVertex || tie->Text(Field::kVertex) != vertex.name) continue;
    std::ranges::copy_if(compilation, std::back_inserter(sinks), [&](const Observation* line) {
      return IsSink(line) && line->Number(Field::kSink) == tie->Number(Field::kSink);
    });
  }
  return sinks;
}

/// True if the sink's count gives the vertex's, with the default factor and cap.
bool Gives(const Observation& sink, const Vertex& vertex) {
  const int64_t count = *sink.Number(Field::kTasks);
  const bool scaled = vertex.reduction.auto_parallel.value_or(false);
  if (sink.kind != EventKind::kSinkEstimate) return !scaled && count == *vertex.planned_tasks;
  // Hive 2.3 and later double a small estimate, and then leave auto-reduce off.
  return (!scaled && count == *vertex.planned_tasks) ||
         ((scaled || count < 4) &&
          ScaledReducers(count, kDefaultMaxFactor, kDefaultMaxReducers) == *vertex.planned_tasks);
}

}  // namespace

void JoinSinks(Scopes& scopes, const Lines& compilation, std::vector<Vertex>& vertices) {
  Lines all;
  std::ranges::copy_if(compilation, std::back_inserter(all), IsSink);
  const auto reducers = std::ranges::count(vertices, Route::kReducer, &Vertex::route);
  for (Vertex& vertex : vertices) {
    if (vertex.route != Route::kReducer || !vertex.planned_tasks) continue;
    Lines sinks = NamedSinks(compilation, vertex);
    if (sinks.empty()) {
      sinks = all;
      if (reducers > 1 || all.size() > 1)
        std::erase_if(sinks, [&](const Observation* sink) { return !Gives(*sink, vertex); });
    }
    const auto alike = [&](const Observation* sink) {
      return sink->kind == sinks.back()->kind &&
             sink->Number(Field::kTasks) == sinks.back()->Number(Field::kTasks);
    };
    if (sinks.empty() || !std::ranges::all_of(sinks, alike)) continue;
    const EventKind kind = sinks.back()->kind;
    vertex.reduction.estimate = scopes.NumberOf(*sinks.back(), Field::kTasks);
    vertex.reduction.origin = kind == EventKind::kSinkEstimate    ? Reduction::Origin::kEstimated
                              : kind == EventKind::kSinkSetByUser ? Reduction::Origin::kUser
                                                                  : Reduction::Origin::kPlan;
  }
}

}  // namespace tezlens

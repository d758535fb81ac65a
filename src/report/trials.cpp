#include "src/report/trials.h"

#include <fmt/core.h>

#include "rules/tuning/count_curve.h"
#include "src/render/whatif.h"
#include "src/render/whatif_time.h"

namespace tezlens {
namespace {

std::vector<std::string> NotesOn(const tuning::CountCurve::Point& point, const Dag& dag) {
  std::vector<std::string> notes;
  if (point.set.empty()) return notes;
  for (const simulation::VertexForecast& each : point.forecast.vertices) {
    if (IsNotable(each, dag) && each.span_ms.best > each.span_ms_now)
      notes.push_back(fmt::format("{} gets slower: {}.", each.vertex->name,
                                  TimeChange(each.span_ms_now, each.span_ms)));
  }
  notes.insert(notes.end(), point.forecast.notes.begin(), point.forecast.notes.end());
  if (std::string note = WhitelistNote(point.set); !note.empty()) notes.push_back(std::move(note));
  return notes;
}

}  // namespace

void WriteTrials(JsonWriter& json, const Dag& dag) {
  simulation::Forecaster forecaster(dag, {});
  json.Text("trials_missing", forecaster.run().missing);
  json.Objects("trials", tuning::CountCurves(forecaster), [&](const tuning::CountCurve& curve) {
    json.Member("vertex", curve.vertex->name);
    json.Objects("points", curve.points, [&](const tuning::CountCurve::Point& point) {
      const Estimate ms = point.forecast.duration_ms.value_or(Estimate());
      json.Member("tasks", point.tasks).Text("set", point.set.Statements("\n"));
      json.Member("ms", ms.best).Member("low", ms.low).Member("high", ms.high);
      json.Member("notes", NotesOn(point, dag));
    });
  });
}

}  // namespace tezlens

#include "rules/tuning/count_curve.h"

#include <algorithm>
#include <map>

#include "rules/path/critical_path.h"
#include "rules/tuning/lever.h"

namespace tezlens::tuning {
namespace {

/// Places in the DAG's list of vertices.
std::vector<size_t> VerticesThatMatter(const Dag& dag) {
  constexpr size_t kMost = 2;
  constexpr int64_t kLeastPart = 6;
  const auto path_ms = [&](size_t v) { return PathMsOf(dag, dag.vertices[v].name); };
  std::vector<size_t> places;
  for (size_t v = 0; v < dag.vertices.size(); ++v) {
    if (path_ms(v) > dag.duration_ms.value_or(0) / kLeastPart) places.push_back(v);
  }
  std::ranges::stable_sort(places, std::greater(), path_ms);
  places.resize(std::min(places.size(), kMost));
  return places;
}

}  // namespace

std::vector<CountCurve> CountCurves(Forecaster& forecaster) {
  if (!forecaster.query().depends_on_tasks.empty()) return {};
  const Forecast now = forecaster.PredictLikeliest({});
  if (!now.duration_ms || !now.containers) return {};
  const std::vector<size_t> places = VerticesThatMatter(forecaster.dag());
  // Of the settings that give one count, the first is the plainest.
  std::vector<std::map<int64_t, SettingValues>> by_count(places.size());
  for (size_t i = 0; i < places.size(); ++i) by_count[i][now.vertices[places[i]].tasks] = {};
  for (const Lever& lever : Levers()) {
    if (!lever.changes_counts || places.empty()) continue;
    for (const SettingValues& set : lever.candidates(forecaster, {}, *now.containers)) {
      const Forecast likeliest = forecaster.PredictLikeliest({{set}});
      for (size_t i = 0; likeliest.duration_ms && i < places.size(); ++i)
        by_count[i].try_emplace(likeliest.vertices[places[i]].tasks, set);
    }
  }
  std::vector<CountCurve> curves;
  for (size_t i = 0; i < places.size(); ++i) {
    CountCurve curve{&forecaster.dag().vertices[places[i]]};
    for (const auto& [tasks, set] : by_count[i]) {
      Forecast forecast = set.empty() ? now : forecaster.Predict({{set}});
      if (tasks > 0 && forecast.duration_ms)
        curve.points.push_back({tasks, set, std::move(forecast)});
    }
    if (curve.points.size() > 1) curves.push_back(std::move(curve));
  }
  return curves;
}

}  // namespace tezlens::tuning

#pragma once

#include <functional>

#include "rules/advice/change.h"
#include "rules/advice/prediction.h"

namespace tezlens {

/// One vertex's count under any change.
using Predictor = std::function<Prediction(const Change&)>;

/// Fits a model to a checked vertex, from its log alone. `known` holds values for settings that the
/// log leaves out. Fitting costs more than predicting, so keep the result for several changes.
Predictor MakePredictor(const Vertex& vertex, const SettingValues& known = {});

inline Prediction Predict(const Vertex& vertex, const Change& change) {
  return MakePredictor(vertex)(change);
}

inline bool IsReducer(const Vertex& vertex) { return vertex.route == Route::kReducer; }

}  // namespace tezlens

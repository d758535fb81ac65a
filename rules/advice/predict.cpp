#include "rules/advice/predict.h"

#include "rules/advice/map_model.h"
#include "rules/advice/reducer_model.h"

namespace tezlens {

Predictor MakePredictor(const Vertex& vertex, const SettingValues& known) {
  if (IsReducer(vertex)) {
    return [model = ReducerModel(vertex, known)](const Change& change) {
      return model.Predict(change);
    };
  }
  return [model = MapModel(vertex, known)](const Change& change) { return model.Predict(change); };
}

}  // namespace tezlens

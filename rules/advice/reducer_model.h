#pragma once

// A reducer's count as a function of its inputs, fitted to one logged run.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rules/advice/change.h"
#include "rules/advice/prediction.h"
#include "rules/model/settings.h"

namespace tezlens {

struct ReducerInputs {
  int64_t forced = -1;  ///< mapreduce.job.reduces.
  int64_t bytes_per_reducer = kDefaultBytesPerReducer;
  int64_t max_reducers = kDefaultMaxReducers;
  bool auto_parallel = false;
  float min_factor = kDefaultMinFactor;
  float max_factor = kDefaultMaxFactor;
  /// The optimiser's guess at the data. It is never logged, but its count of reducers bounds it.
  std::optional<Estimate> planned_bytes;
  std::optional<int64_t> expected_bytes;  ///< What the sources really wrote.

  bool operator==(const ReducerInputs&) const = default;
};

std::optional<int64_t> LoggedBytesPerReducer(const Vertex& vertex);
/// Whether Hive had auto-reduce on, if the log shows it. Tez only says if it was on for the vertex.
std::optional<bool> ShownAutoReduce(const Vertex& vertex);

class ReducerModel {
 public:
  ReducerModel(const Vertex& vertex, const SettingValues& known);

  Prediction Count(const ReducerInputs& inputs) const;
  Prediction Predict(const Change& change) const;

  const ReducerInputs& logged() const { return logged_; }
  /// True if the query's shape fixes the count, as a global ORDER BY does.
  bool fixed_by_plan() const { return fixed_by_plan_; }

 private:
  std::optional<int64_t> tasks_;
  Limit limited_by_;
  ReducerInputs logged_;
  bool fixed_by_plan_ = false;
  bool maybe_fixed_ = false;
  /// For each setting whose value in the logged run is only assumed, a note that says so.
  std::vector<std::pair<std::string_view, std::string>> baselines_;
};

}  // namespace tezlens

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rules/diff/change_point.h"
#include "rules/diff/usual.h"
#include "src/format/json.h"

namespace tezlens {

/// The runs of each query that a report lists, and the last ones from before its period.
class RecurringQueries {
 public:
  /// Returns the number of the DAG's query, or nothing if the logs do not tell which that is.
  std::optional<int64_t> Add(const Dag& dag);
  /// For a DAG that is older than those, newest first.
  void AddEarlier(const Dag& dag);
  /// Call it once all are added.
  void Finish();

  struct Usual {
    std::string dag_id;
    size_t earlier_runs = 0;
  };
  /// The run that `diff` would compare `dag` with.
  std::optional<Usual> UsualRunOf(const Dag& dag) const;
  /// The runs at which a query's time changed.
  std::vector<std::string> ChangedRuns() const;
  /// The member "histories", by a query's number.
  void Write(JsonWriter& json) const;

 private:
  struct History {
    int64_t number = 0;
    std::vector<TimedRun> runs;  ///< Those that succeeded. After Finish, oldest first.
    size_t earlier = 0;          ///< How many of them the report does not list.
    std::optional<ChangePoint> change;
  };

  std::map<uint64_t, History> histories_;
};

}  // namespace tezlens

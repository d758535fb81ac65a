#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// What Hive's own lines say of how a query ended.
struct QueryEnd {
  Outcome outcome;
  std::optional<int64_t> duration_ms;
  std::optional<int64_t> failed_at;  ///< The clock time of the line with the error.
  bool running = false;              ///< Its last execution began, and its end is not logged.
  bool by_hook = false;  ///< Only Hive's hook tells, which calls a killed query failed too.
};

/// Where this leaves the state empty, the `queries` view takes that of the query's last DAG. All
/// output has its outcome from that view.
QueryEnd ReadEnd(Scopes& scopes, const Lines& lines);

/// True for a line that begins an execution. Hive 3 may run a failed query again, under its id.
bool BeginsExecution(const Observation& line);

}  // namespace tezlens

#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rules/facts.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Empty members select everything.
struct Selection {
  std::string id;                ///< An application, DAG or Hive query id.
  std::optional<int64_t> since;  ///< Inclusive, against Dag::when.
  std::optional<int64_t> until;  ///< Exclusive.
  std::string user;
  std::string queue;
  bool newest_first = false;
  std::optional<int64_t> limit;
  bool with_tasks = true;  ///< Fill Vertex::task_list and Dag::containers.
};

/// Calls `visit` with each selected DAG, checked, in order of time. Few are in memory at once.
void ForEachDag(Database& database, const Selection& selection,
                const std::function<void(Dag&)>& visit);

int64_t CountDags(Database& database, const Selection& selection);

/// What the selected DAGs add up to.
struct DagTotals {
  int64_t dags = 0;
  int64_t failed = 0;  ///< Those whose query failed or was killed.
  std::optional<int64_t> duration_ms;
  std::optional<int64_t> memory_mb_seconds;
  int64_t with_memory = 0;  ///< Those that this sum is of.
  std::optional<int64_t> first_time;
};

DagTotals TotalsOfDags(Database& database, const Selection& selection);

/// The same for Hive queries that ran no DAG known to the database, such as those that failed to
/// compile.
void ForEachQueryWithoutDag(Database& database, const Selection& selection,
                            const std::function<void(const Query&)>& visit);

/// Facts that belong to no DAG in the database, such as a headroom or progress lines, each shown as
/// a DAG of its own. They are worth showing where there is nothing else.
void ForEachRemainder(Database& database, const Selection& selection,
                      const std::function<void(Dag&)>& visit);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rules/audit/rule.h"
#include "src/store/reader.h"

namespace tezlens {

class Sharer;

/// What keeps a page quick to open and small enough to send. The page says when one applies.
struct ReportLimits {
  int64_t dags = 20'000;
  int64_t failed_queries = 1'000;
  int64_t finding_groups = 1'000;
  int64_t detailed_dags = 1'000;
  size_t detail_bytes = 12 << 20;  ///< No more DAGs get their detail once it has this size.
  int64_t tasks_per_dag = 200'000;
  /// The attempts that keep their counters, shared out among the DAGs that have their detail.
  int64_t attempt_counters = 10'000;
  int64_t comparisons = 200;
  int64_t simulated_dags = 50;
  int64_t simulated_tasks = 20'000;  ///< Of one DAG.
};

struct ReportOptions {
  Selection selection;
  std::vector<Rule> rules = AuditRules();
  Sharer* sharer = nullptr;  ///< Null unless the page is to be shared.
  ReportLimits limits;
};

struct Report {
  std::string html;
  int64_t dags_found = 0;
  int64_t dags_listed = 0;
  int64_t dags_detailed = 0;
  int64_t failed_queries = 0;
  int64_t finding_groups = 0;
};

Report MakeReport(Database& database, const ReportOptions& options);

}  // namespace tezlens

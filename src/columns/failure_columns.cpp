// The columns of a failure.

#include <fmt/format.h>

#include "rules/failures/failure.h"
#include "src/columns/tables.h"

namespace tezlens {
namespace {

ColumnTable<Failure> WithColumns(TableSpec spec) {
  using C = ColumnsOf<Failure>;
  using F = Failure;
  // A shared failure is concluded from the shared DAG, so no column has a way to be shared.
  return {
      std::move(spec),
      {
          C::Computed("query_id", "", [](const F& f) { return f.query_id; }),
          C::Computed("dag_id", "Its query, and its DAG if it has one",
                      [](const F& f) { return f.dag_id; }),
          C::Computed("state", "`FAILED` or `KILLED`", [](const F& f) { return f.state; }),
          C::Computed("cause", "One of [the causes](failures.md#causes)",
                      [](const F& f) { return f.error.cause->id; }),
          C::Computed("message", "The line that tells the cause, or else the innermost exception",
                      [](const F& f) { return f.error.message; }),
          C::Computed("vertex", "", [](const F& f) { return f.vertex; }),
          C::Computed("task_id", "The vertex at fault, and its task that failed first",
                      [](const F& f) { return f.task_id; }),
          C::Computed("attempts", "That task's attempts, with those that were killed",
                      [](const F& f) { return f.attempts; }),
          C::Computed("failed_attempts", "Those of them that the logs show to have failed",
                      [](const F& f) {
                        return f.attempts ? std::optional<int64_t>(std::ssize(f.failed_attempts))
                                          : std::nullopt;
                      }),
          C::Computed("hosts", "Where this error struck tasks of the vertex, separated by commas",
                      [](const F& f) { return fmt::to_string(fmt::join(f.hosts, ",")); }),
          C::Computed("host_diagnosis", "Whether the error depends on the host",
                      [](const F& f) { return f.host_diagnosis; }),
          C::Computed("container_id", "Of the first attempt that had the error",
                      [](const F& f) { return f.container_id; }),
          C::Computed("remedy", "What to do", [](const F& f) { return f.remedy; }),
          C::Computed("log_command", "The `yarn logs` command for the log with the whole error",
                      [](const F& f) { return f.log_command; }),
          C::Computed("source", "",
                      [](const F& f) { return f.at.source ? *f.at.source : std::string(); })
              .As(ColumnSpec::kSource),
          C::Computed(
              "line", "Where the error is logged",
              [](const F& f) { return f.at.source ? std::optional(f.at.line) : std::nullopt; }),
      }};
}

// A query's failure is that of its failed DAGs. If it has none, its last DAG stands for it.
constexpr std::string_view kShownFailures = R"((
    SELECT t.* FROM {} WHERE d.state IN ('FAILED', 'KILLED', 'ERROR') OR NOT EXISTS (
      SELECT 1 FROM dag_rows other WHERE other.query_id = d.query_id AND (
        other.state IN ('FAILED', 'KILLED', 'ERROR') OR
        (coalesce(other.time, -1), other.dag_id) > (coalesce(d.time, -1), d.dag_id)))
    UNION ALL
    SELECT t.* FROM {} WHERE NOT EXISTS (SELECT 1 FROM dag_rows own WHERE own.query_id = d.query_id)
      AND EXISTS (SELECT 1 FROM queries shown WHERE shown.query_id = d.query_id)) t)";

}  // namespace

const ColumnTable<Failure>& FailureColumns() {
  static const ColumnTable<Failure> kColumns = WithColumns(
      {.table = "failure_rows",
       .view = "failures",
       .doc = "A row is a DAG that failed or was killed, or a query that did so with no such DAG. "
              "A query that Hive\nran again has a row for each DAG that failed.",
       .owner = &DagColumns(),
       .from = fmt::format(kShownFailures, OwnedRows("dag_rows", "failure_rows"),
                           OwnedRows("query_rows", "query_failure_rows"))});
  return kColumns;
}

const ColumnTable<Failure>& QueryFailureColumns() {
  static const ColumnTable<Failure> kColumns =
      WithColumns({.table = "query_failure_rows", .owner = &QueryColumns()});
  return kColumns;
}

}  // namespace tezlens

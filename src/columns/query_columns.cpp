// The columns of a Hive query and its phases.

#include "rules/checks/answer.h"
#include "src/columns/tables.h"
#include "src/format/time.h"

namespace tezlens {
namespace {

using enum ColumnSpec::Form;

// The one place that gives a query's outcome: Hive's own word (src/derive/outcome.h), or else its
// last DAG's.
constexpr std::string_view kState = R"(coalesce(
    (SELECT CASE WHEN t.state IS NOT NULL
          THEN CASE WHEN t.ended_by_hook AND t.state = 'FAILED' AND d.state = 'KILLED' THEN 'KILLED' END
        WHEN d.state = 'ERROR' THEN 'FAILED'
        WHEN d.state <> 'SUCCEEDED' OR NOT t.running THEN d.state END
      FROM dag_rows d WHERE d.query_id = t.query_id ORDER BY time DESC, dag_id DESC),
    t.state))";

// An error that came with no query id gives way to a better copy of the same line.
constexpr const char* kShown = R"(query_rows t
    WHERE NOT (t.error_only AND EXISTS (
      SELECT 1 FROM query_rows o
      WHERE (o.error = t.error OR o.error_without_trace = t.error
          OR t.state = 'KILLED' AND o.error_without_trace = t.error_without_trace)
        AND o.query_id <> t.query_id
        AND CASE WHEN t.failed_at IS NULL THEN NOT o.error_only OR o.failed_at IS NOT NULL
            ELSE NOT o.error_only AND coalesce(o.failed_at = t.failed_at, 1) END)))";

}  // namespace

const ColumnTable<QueryRow>& QueryColumns() {
  using C = ColumnsOf<QueryRow>;
  using Q = QueryRow;
  static const ColumnTable<Q> kColumns(
      {.table = "query_rows",
       .view = "queries",
       .doc = "A row is a Hive query.",
       .key = "query_id",
       .from = kShown,
       .indexes = R"(CREATE INDEX query_errors ON query_rows (error) WHERE error IS NOT NULL;
           CREATE INDEX query_errors_without_trace ON query_rows (error_without_trace)
             WHERE error_without_trace IS NOT NULL;)"},
      {
          C::Member<&Q::id>("query_id", Sharing::kQueryId, ""),
          C::Member<&Q::sql>("sql", Sharing::kSql, "")
              .ShownAs("coalesce(t.sql, (SELECT min(sql) FROM dag_rows d WHERE d.query_id = "
                       "t.query_id))"),
          C::Member<&Q::user>("user", Sharing::kUser, "Its id, its text and who sent it")
              .ShownAs("coalesce(t.user, (SELECT min(user) FROM dag_rows d WHERE d.query_id = "
                       "t.query_id))"),
          C::Computed("started_at", "When Hive began to compile it",
                      [](const Q& q) { return StartTime(q.started_at, q.clock_time); })
              .ShownAs("coalesce(t.started_at, (SELECT min(started_at) FROM dag_rows d WHERE "
                       "d.query_id = t.query_id))"),
          C::Member<&Q::outcome, &Outcome::state>("state", Sharing::kState, "").ShownAs(kState),
          C::Computed("error", "[How it ended](explain.md#how-a-query-ended)",
                      [](const Q& q) { return RootCause(q.outcome.error.value_or("")); }),
          C::Member<&Q::duration_ms>("duration_ms", "Compiling and executing, as Hive logs them"),
          C::Computed("time", "", [](const Q& q) { return q.when(); }).Only(kTable),
          C::Member<&Q::error_only>("error_only", "").Only(kTable),
          C::Member<&Q::failed_at>("failed_at", "").Only(kTable),
          C::Member<&Q::running>("running", "").Only(kTable),
          C::Member<&Q::ended_by_hook>("ended_by_hook", "").Only(kTable),
          C::Computed("error_without_trace", "",
                      [](const Q& q) {
                        const std::string error = q.outcome.error.value_or("");
                        // Beeline and HiveServer2 give a timeout's length in two ways.
                        if (error.starts_with("Query timed out")) return std::string("timeout");
                        return RootCause(error.substr(0, error.find('\n')));
                      })
              .Only(kTable),
      });
  return kColumns;
}

const ColumnTable<QueryPhase>& PhaseColumns() {
  using C = ColumnsOf<QueryPhase>;
  static const ColumnTable<QueryPhase> kColumns(
      {.table = "phase_rows",
       .view = "query_phases",
       .doc = "A row is a phase of a query outside its DAGs. With hive.log the phases are "
              "`compile`, `locks`, "
              "`session`\n(getting a Tez session and its AM), `submit` (handing it a DAG), and "
              "Hive's other "
              "stages, such as `move`\nand `stats`. Without it, Hive's hook or the console's "
              "summary gives "
              "some durations. Neither times the\nopening of a session: they have `session_pool`, "
              "the wait "
              "for a pooled one, and the summary has `prepare`,\nwhich includes both the locks and "
              "the "
              "opening. `compile_wait` is the wait for Hive's compile lock.",
       .owner = &QueryColumns()},
      {
          C::Sql("query_id", "", "d.query_id"),
          C::Member<&QueryPhase::name>("phase", Sharing::kPhase, "Its query and its name"),
          C::Computed("started_at", "NULL without hive.log",
                      [](const QueryPhase& p) { return ClockTime(p.clock_time); }),
          C::Member<&QueryPhase::duration_ms>("duration_ms", "How long it took"),
      });
  return kColumns;
}

}  // namespace tezlens

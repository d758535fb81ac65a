// The columns of a DAG, its vertices, its edges, its critical path and its settings.

#include <fmt/format.h>

#include "rules/checks/answer.h"
#include "rules/model/java.h"
#include "src/columns/tables.h"
#include "src/format/time.h"

namespace tezlens {
namespace {

using enum ColumnSpec::Form;
using enum ColumnSpec::Type;

std::optional<int64_t> TotalTasks(const Dag& dag) {
  std::optional<int64_t> total;
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.tasks) total = java::Add(total.value_or(0), *vertex.tasks);
  }
  return total;
}

std::string PartsOf(const Configuration& configuration) {
  std::string ids;
  for (const Configuration::Part& part : configuration.parts) {
    const fmt::format_int id(part.id);
    ids += ids.empty() ? '[' : ',';
    ids.append(id.data(), id.size());
  }
  return ids + "]";
}

}  // namespace

const ColumnTable<Dag>& DagColumns() {
  using C = ColumnsOf<Dag>;
  static const ColumnTable<Dag> kColumns(
      {.table = "dag_rows",
       .view = "dags",
       .doc = "A row is a DAG.",
       .key = "dag_id",
       .indexes = R"(CREATE INDEX dags_of_application ON dag_rows (application_id);
                     CREATE INDEX dags_of_query ON dag_rows (query_id);
                     CREATE INDEX dags_by_time ON dag_rows (time);)"},
      {
          C::Member<&Dag::id>("dag_id", Sharing::kId, ""),
          C::Member<&Dag::application_id>("application_id", Sharing::kId, ""),
          C::Member<&Dag::query_id>(
              "query_id", Sharing::kQueryId,
              "Its ids. Lines that name no DAG get an id that starts with `anon_`."),
          C::Member<&Dag::name>("name", Sharing::kOmitted, ""),
          C::Member<&Dag::sql>("sql", Sharing::kSql, "Its name in Tez, and its query's text"),
          C::Member<&Dag::user>("user", Sharing::kUser, ""),
          C::Member<&Dag::queue>("queue", Sharing::kQueue, "Who sent the query, and YARN's queue"),
          C::Member<&Dag::state>("state", Sharing::kState, "How the DAG ended"),
          C::Computed("started_at", "",
                      [](const Dag& d) { return StartTime(d.started_at, d.clock_time); }),
          C::Member<&Dag::duration_ms>("duration_ms", "When it started, and how long it ran"),
          C::Member<&Dag::diagnostics>("diagnostics", Sharing::kFailure,
                                       "Tez's words on a failure"),
          C::Member<&Dag::attempt>("attempt", "The last AM attempt that ran it"),
          C::Member<&Dag::tez_version>("tez_version", Sharing::kVersion, "As its AM states it"),
          C::Member<&Dag::counters, &Counters::bytes_read>("bytes_read", ""),
          C::Member<&Dag::counters, &Counters::cpu_ms>("cpu_ms", "As in `vertices`"),
          C::Computed("bottleneck", "The vertex with the largest share of its `critical_path`",
                      [](const Dag& d) { return std::string_view(d.bottleneck); }),
          C::Computed("memory_mb_seconds",
                      "The size of each container that it used, times how long that was held while "
                      "it ran, busy or idle. The AM's own is not counted. NULL on LLAP, and from a "
                      "history alone, which has no sizes.",
                      [](const Dag& d) { return d.memory_mb_seconds; }),
          C::Member<&Dag::outcome, &Outcome::state>(
              "query_state", Sharing::kState, "[How its query ended](explain.md#how-a-query-ended)")
              .ShownAs(
                  R"(CASE WHEN EXISTS (SELECT 1 FROM query_rows q WHERE q.query_id = t.query_id)
                  THEN (SELECT state FROM queries q WHERE q.query_id = t.query_id)
                  ELSE coalesce(t.query_state, replace(t.state, 'ERROR', 'FAILED')) END)"),
          C::Computed("query_error", "",
                      [](const Dag& d) { return RootCause(d.outcome.error.value_or("")); })
              .Only(kJson),
          C::Computed("time", "", [](const Dag& d) { return d.when(); }).Only(kTable),
          C::Computed("total_tasks", "", [](const Dag& d) { return TotalTasks(d); }).Only(kTable),
          C::Member<&Dag::known_to_client_alone>("known_to_client_alone", "").Only(kTable),
          C::Member<&Dag::counters, &Counters::all, &CounterList::names_id>("counter_names", "")
              .Only(kTable),
          C::Member<&Dag::counters, &Counters::all, &CounterList::values>("counter_values",
                                                                          Sharing::kOmitted, "")
              .Only(kTable),
      });
  return kColumns;
}

const ColumnTable<Vertex>& VertexColumns() {
  using C = ColumnsOf<Vertex>;
  using V = Vertex;
  static const ColumnTable<Vertex> kColumns(
      {.table = "vertex_rows",
       .view = "vertices",
       .doc = "A row is a vertex, from its last AM attempt. Its counters are summed over one "
              "attempt of "
              "each task, so\nthey leave out the work of failed and killed attempts.",
       .owner = &DagColumns()},
      {
          C::OfDag("application_id"),
          C::OfDag("dag_id"),
          C::OfDag("query_id"),
          C::Member<&V::name>("vertex", Sharing::kVertexName, ""),
          C::Member<&V::id>("vertex_id", Sharing::kId, "Its name and ids"),
          C::Member<&V::state>("state", Sharing::kState, ""),
          C::Member<&V::diagnostics>("diagnostics", Sharing::kFailure, "How it ended"),
          C::Member<&V::route>("route", "[Who set its task count](explain.md)"),
          C::Computed("input_table", "The table of its first scan",
                      [](const V& v) {
                        return v.inputs.empty() ? std::string_view() : v.inputs.front().table;
                      }),
          C::Member<&V::input_files>("input_files", ""),
          C::Member<&V::input_splits>("input_splits",
                                      "What it read, before grouping. The files are NULL where "
                                      "only Hive's `INPUT_FILES` counter "
                                      "gives them and says 1, as it does of every Iceberg table."),
          C::Member<&V::headroom_mb>("headroom_mb", ""),
          C::Member<&V::headroom_age_ms>("headroom_age_ms", ""),
          C::Member<&V::task_memory_mb>("task_memory_mb", ""),
          C::Member<&V::available_slots>("available_slots", ""),
          C::Member<&V::waves>("waves", "What the request for tasks was made from"),
          C::Member<&V::estimated_tasks>("estimated_tasks", ""),
          C::Member<&V::desired_splits>(
              "desired_splits", "Summed over its source groups, or NULL if one of them logs none"),
          C::Member<&V::length_per_group>("length_per_group",
                                          "NULL if there are several source groups"),
          C::Member<&V::total_length>(
              "total_length",
              "Summed likewise. For ORC and empty files it is a weight, not a size."),
          C::Member<&V::planned_tasks>("planned_tasks", ""),
          C::Member<&V::tasks>("tasks",
                               "The compiled count, if the plan had one, and the final count"),
          C::Computed("limited_by", "", [](const V& v) { return v.limited_by; }),
          C::Computed("verdict", "[What limited the count, and whether it checks](explain.md)",
                      [](const V& v) { return v.verdict; }),
          C::Member<&V::started_at>("started_at", "").As(kTime),
          C::Member<&V::init_ms>("init_ms", ""),
          C::Member<&V::duration_ms>("duration_ms", "Its times"),
          C::Member<&V::failed_attempts>("failed_attempts", "As Tez counts them"),
          C::Member<&V::counters, &Counters::bytes_read>(
              "bytes_read", "From every file system but the local disk"),
          C::Member<&V::counters, &Counters::split_bytes>(
              "split_bytes",
              "The length of its splits, of which a columnar scan reads only a part"),
          C::Member<&V::counters, &Counters::input_records>(
              "input_records",
              "Rows. For a scan, those of its tables by Hive's counters, and NULL without these, "
              "since Tez "
              "counts a vectorised batch as one record. For a reducer, those of all its edges."),
          C::Member<&V::counters, &Counters::output_bytes>(
              "output_bytes", "What it sent along its edges, before compression"),
          C::Member<&V::counters, &Counters::shuffle_bytes>(
              "shuffle_bytes",
              "What it fetched along its edges, as compressed, broadcasts included"),
          C::Member<&V::counters, &Counters::cpu_ms>("cpu_ms", ""),
          C::Member<&V::counters, &Counters::gc_ms>(
              "gc_ms", "Of its tasks' whole JVMs, so CPU time can exceed wall time"),
          C::Computed("answer", "", [](const V& v) { return Answer(v); }).Only(kJson),
          C::Computed("governed_by", "", [](const V& v) { return GoverningSetting(v); })
              .Only(kJson),
          C::Member<&V::adopted_nameless_lines>("adopted_nameless_lines", "").Only(kJson),
          C::Member<&V::index>("vertex_index", "").Only(kTable),
          C::Member<&V::counters, &Counters::all, &CounterList::names_id>("counter_names", "")
              .Only(kTable),
          C::Member<&V::counters, &Counters::all, &CounterList::values>("counter_values",
                                                                        Sharing::kOmitted, "")
              .Only(kTable),
      });
  return kColumns;
}

const ColumnTable<Edge>& EdgeColumns() {
  using C = ColumnsOf<Edge>;
  static const ColumnTable<Edge> kColumns(
      {.table = "edge_rows",
       .view = "edges",
       .doc = "A row is an edge of a DAG.",
       .owner = &DagColumns()},
      {
          C::OfDag("dag_id"),
          C::Member<&Edge::source>("source", Sharing::kVertexName, ""),
          C::Member<&Edge::target>("target", Sharing::kVertexName,
                                   "Its DAG, and the names of its vertices"),
          C::Member<&Edge::movement>(
              "movement", Sharing::kTezWord,
              "`SCATTER_GATHER`, `BROADCAST`, `ONE_TO_ONE` or `CUSTOM`. It comes from "
              "a history, or from the `.dot` file beside the AM's log."),
      });
  return kColumns;
}

const ColumnTable<PathSegment>& PathColumns() {
  using C = ColumnsOf<PathSegment>;
  using S = PathSegment;
  static const ColumnTable<S> kColumns(
      {.table = "segment_rows",
       .view = "critical_path",
       .doc = "A row is a segment of the [critical path](explain.md#where-the-time-went) of a DAG "
              "that has ended.\nA DAG's segments have no gap or overlap, and add up to its "
              "`duration_ms`.",
       .owner = &DagColumns()},
      {
          C::OfDag("dag_id"),
          C::Sql("position", "Its DAG, and its place on the path, from 1", "t.id - d.first_id + 1"),
          C::Member<&S::phase>("phase",
                               "`start`, `splits`, `container_wait`, `launch`, `run`, `retry`, "
                               "`commit` or `unknown`"),
          C::Member<&S::vertex>("vertex", Sharing::kVertexName, ""),
          C::Member<&S::attempt_id>("attempt_id", Sharing::kId, ""),
          C::Member<&S::host>(
              "host", Sharing::kHost,
              "What the DAG waited for. NULL for a phase of the whole DAG, and where the logs "
              "have no attempts."),
          C::Member<&S::started_at>("started_at", "").As(kTime),
          C::Member<&S::duration_ms>("duration_ms",
                                     "When it began, which a console does not say, and its length"),
          C::Member<&S::kept_waiting>(
              "kept_waiting", Sharing::kVertexName,
              "Another vertex, if this one is on the path because it held the containers that "
              "that one needed"),
      });
  return kColumns;
}

const ColumnTable<ConfigurationRow>& SettingColumns() {
  using C = ColumnsOf<ConfigurationRow>;
  static const ColumnTable<ConfigurationRow> kColumns(
      {.table = "configuration_rows",
       .view = "settings",
       .doc = "A row is a setting that the logs state for a DAG. A key can have a row in each "
              "scope. The "
              "query's value\nthen holds, except for the AM's own settings, such as `tez.am.*`, "
              "which are "
              "fixed when the session opens.\n[Which logs hold "
              "settings](getting-logs.md#what-each-log-holds).",
       .owner = &DagColumns(),
       // Only the first part, with what an AM logs itself, can have a key that another has too.
       .from = OwnedRows("dag_rows", "configuration_rows") + R"(
           CROSS JOIN json_each(t.parts) p CROSS JOIN setting_lists s ON s.list = p.value
           WHERE p.key = 0 OR NOT EXISTS (
             SELECT 1 FROM setting_lists first WHERE first.list = t.first_part AND first.key = s.key))"},
      {
          C::OfDag("dag_id"),
          C::Sql("key", "", "s.key"),
          C::Sql("value", "The setting. A [credential](secrets.md) reads `***`.", "s.value"),
          C::Computed(
              "scope",
              "`session`: as it was when the Tez session opened, so a later `SET` is not in it. "
              "`query`: as the query ran with it.",
              [](const ConfigurationRow& row) { return row.scope; }),
          C::Computed("parts", "",
                      [](const ConfigurationRow& row) { return PartsOf(*row.configuration); })
              .Only(kTable),
          C::Computed(
              "first_part", "",
              [](const ConfigurationRow& row) { return row.configuration->parts.front().id; })
              .Only(kTable),
      });
  return kColumns;
}

}  // namespace tezlens

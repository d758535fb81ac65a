#include "src/store/rows.h"

#include <fmt/core.h>

#include "rules/checks/answer.h"
#include "src/derive/application.h"
#include "src/derive/dag.h"
#include "src/derive/tasks.h"
#include "src/render/time.h"
#include "src/store/scope_key.h"
#include "src/store/stored_scopes.h"

namespace tezlens {
namespace {

constexpr std::optional<int64_t> kNextId;

/// Gives each source that a check cites a number, as paths are long and checks many.
class Citations {
 public:
  explicit Citations(Database& database) : database_(database) {}

  std::optional<int64_t> Of(const Position& at) {
    if (!at.source) return std::nullopt;
    if (at.source.get() == last_) return id_;
    last_ = at.source.get();
    database_.Cached("INSERT OR IGNORE INTO cited_sources (source) VALUES (?)").Run(*last_);
    Statement& select =
        database_.Cached("SELECT id FROM cited_sources WHERE source = ?").With(*last_);
    id_ = select.Step() ? select.Integer(0) : std::nullopt;
    select.Reset();
    return id_;
  }

 private:
  Database& database_;
  const std::string* last_ = nullptr;
  std::optional<int64_t> id_;
};

/// Inserts `count` rows, many with one statement. `bind` adds the values of one.
template <typename Bind>
void InsertRows(Database& database, const char* table, int columns, size_t count,
                const Bind& bind) {
  for (size_t row = 0; row < count;) {
    const size_t rows = count - row >= 32 ? 32 : (count - row >= 4 ? 4 : 1);
    Statement& insert = database.Inserting(table, columns, rows).With();
    for (const size_t end = row + rows; row < end; ++row) bind(insert, row);
    insert.Step();
  }
}

/// Inserts a row for each of the `parts` of each vertex, and returns how many. `bind` adds the
/// values of one.
template <typename Part, typename Bind>
size_t InsertParts(Database& database, const char* table, int columns, const Dag& dag,
                   std::vector<Part> Vertex::*parts, const Bind& bind) {
  std::vector<std::pair<const Vertex*, const Part*>> all;
  for (const Vertex& vertex : dag.vertices) {
    for (const Part& part : vertex.*parts) all.emplace_back(&vertex, &part);
  }
  InsertRows(database, table, columns, all.size(), [&](Statement& insert, size_t row) {
    bind(insert, row, all[row].first->name, *all[row].second);
  });
  return all.size();
}

void WriteVertices(Database& database, const Dag& dag) {
  InsertRows(database, "vertex_rows", 35, dag.vertices.size(), [&](Statement& insert, size_t row) {
    const Vertex& v = dag.vertices[row];
    // As a double, 1.7f would read 1.7000000476837158.
    const auto waves =
        v.waves ? std::optional(std::stod(fmt::format("{}", *v.waves))) : std::nullopt;
    const Counters& c = v.counters;
    insert.Add(dag.id, row, v.name, v.index, v.id, v.state, v.diagnostics, Name(v.route),
               v.inputs.empty() ? std::string_view() : v.inputs.front().table, v.input_files,
               v.input_splits, v.headroom_mb, v.headroom_age_ms, v.task_memory_mb,
               v.available_slots, waves, v.estimated_tasks, v.desired_splits, v.length_per_group,
               v.total_length, v.planned_tasks, v.tasks, Name(v.limited_by), Name(v.verdict),
               v.started_at, v.init_ms, v.duration_ms, v.failed_attempts, c.bytes_read,
               c.split_bytes, c.input_records, c.output_bytes, c.shuffle_bytes, c.cpu_ms, c.gc_ms);
  });
}

void WriteDag(Database& database, const std::string& key, const Dag& dag) {
  WriteVertices(database, dag);
  InsertParts(database, "grouping_rows", 10, dag, &Vertex::groupings,
              [&](Statement& insert, size_t row, std::string_view vertex, const Grouping& g) {
                insert.Add(dag.id, row, vertex, g.bucket, g.input_splits, g.estimated_tasks,
                           g.desired_splits, g.total_length, g.length_per_group, g.Made());
              });
  InsertParts(database, "pruning_rows", 9, dag, &Vertex::pruning,
              [&](Statement& insert, size_t row, std::string_view vertex, const Pruning& p) {
                insert.Add(dag.id, row, vertex, p.alias, Name(p.kind), p.filter, p.directories_kept,
                           p.directories_pruned, p.waited_ms);
              });
  Citations citations(database);
  const size_t checks = InsertParts(
      database, "check_rows", 11, dag, &Vertex::steps,
      [&](Statement& insert, size_t /*row*/, std::string_view vertex, const Step& s) {
        const std::optional<int64_t> source = citations.Of(s.logged.at);
        insert.Add(kNextId, vertex, s.name, s.bucket, s.logged, s.recomputed, s.low, s.high,
                   Name(s.result), source, source ? std::optional(s.logged.at.line) : std::nullopt);
      });
  database
      .Cached(R"(INSERT INTO dag_rows VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,
          last_insert_rowid() + 1 - ?, last_insert_rowid()))")
      .Run(dag.id, dag.application_id, dag.query_id, dag.name, dag.sql, dag.user, dag.queue,
           dag.state, StartTime(dag), dag.duration_ms, dag.diagnostics, dag.attempt,
           dag.tez_version, dag.counters.bytes_read, dag.counters.cpu_ms, key, dag.when(),
           dag.outcome.state, checks);
}

void WriteHeadroom(Database& database, Scopes& scopes, const std::string& key, bool is_new) {
  if (!is_new) database.Cached("DELETE FROM headroom_rows WHERE application_id = ?").Run(key);
  const Application application(scopes, scopes.Load(key));
  int64_t place = 0;
  for (const HeadroomReading& reading : application.readings()) {
    database.Cached("INSERT INTO headroom_rows VALUES (?,?,?,?,?)")
        .Run(key, place++, reading.attempt, ClockTime(reading.clock_time), reading.megabytes);
  }
}

void WriteQuery(Database& database, Scopes& scopes, const std::string& key, bool is_new) {
  const QueryLog log = DeriveQuery(scopes, std::string_view(key).substr(kQueryPrefix.size()));
  const Query& query = log.query;
  const std::string error = query.outcome.error.value_or("");
  database.Cached("INSERT OR REPLACE INTO query_rows VALUES (?,?,?,?,?,?,?,?,?,?,?,?)")
      .Run(query.id, query.sql, query.user, ClockTime(query.clock_time), query.outcome.state,
           RootCause(error), query.clock_time,
           query.id.starts_with(kAnonymousPrefix) && query.sql.empty(), log.failed_at,
           query.duration_ms, log.running, RootCause(error.substr(0, error.find('\n'))));
  // A new query's rows may have been written already, on behalf of its links.
  if (!is_new || !log.dags.empty()) {
    std::vector<std::string> old;
    Statement& select = database
                            .Cached(R"(SELECT dag_id FROM dag_rows
            WHERE query_id = ? AND dag_id GLOB 'anon_*' AND scope = ?)")
                            .With(query.id, key);
    while (select.Step()) old.emplace_back(select.Text(0));
    for (const std::string& dag_id : old) DeleteDagRows(database, dag_id);
  }
  for (const Dag& dag : DeriveClientDags(scopes, log)) WriteDag(database, key, dag);
}

void WriteTasks(Database& database, Scopes& scopes, const std::string& key, bool is_new) {
  const std::string_view dag_id = std::string_view(key).substr(0, key.find('/'));
  const int64_t slice = std::stoll(key.substr(key.rfind('/') + 1));
  if (!is_new) {
    database
        .Cached(R"(DELETE FROM task_rows WHERE id
            BETWEEN (SELECT first_id FROM task_slices WHERE dag_id = ?1 AND slice = ?2)
            AND (SELECT last_id FROM task_slices WHERE dag_id = ?1 AND slice = ?2))")
        .Run(dag_id, slice);
  }
  const std::vector<VertexTask> tasks = DeriveTasks(scopes, scopes.Load(key));
  InsertRows(database, "task_rows", 10, tasks.size(), [&](Statement& insert, size_t row) {
    const Task& task = tasks[row].all_attempts;
    const bool waited = task.scheduled_at && task.started_at >= task.scheduled_at;
    insert.Add(kNextId, tasks[row].vertex, task.index, task.state, task.started_at,
               task.duration_ms(),
               waited ? std::optional(*task.started_at - *task.scheduled_at) : std::nullopt,
               task.bytes_read, task.split_bytes, task.shuffle_bytes);
  });
  database
      .Cached(R"(INSERT OR REPLACE INTO task_slices
          VALUES (?, ?, last_insert_rowid() + 1 - ?, last_insert_rowid()))")
      .Run(dag_id, slice, tasks.size());
}

}  // namespace

void DeleteDagRows(Database& database, std::string_view dag_id) {
  for (const char* sql :
       {R"(DELETE FROM check_rows WHERE id
            BETWEEN (SELECT first_check FROM dag_rows WHERE dag_id = ?1)
            AND (SELECT last_check FROM dag_rows WHERE dag_id = ?1))",
        "DELETE FROM dag_rows WHERE dag_id = ?", "DELETE FROM vertex_rows WHERE dag_id = ?",
        "DELETE FROM grouping_rows WHERE dag_id = ?", "DELETE FROM pruning_rows WHERE dag_id = ?",
        "DELETE FROM headroom_rows WHERE application_id = ?"}) {
    database.Cached(sql).Run(dag_id);
  }
}

void WriteRows(Database& database, const Batch* written, const std::string& key, bool is_new) {
  StoredScopes scopes(database, written);
  switch (TypeOfScope(key)) {
    case ScopeType::kApplication:
      return WriteHeadroom(database, scopes, key, is_new);
    case ScopeType::kTasks:
      return WriteTasks(database, scopes, key, is_new);
    case ScopeType::kUnclaimed:
      return;
    case ScopeType::kLinks:
      return WriteRows(database, written, QueryKey(key.substr(kLinksPrefix.size())), false);
    case ScopeType::kQuery:
      WriteQuery(database, scopes, key, is_new);
      if (!is_new && key.starts_with(QueryKey(kAnonymousPrefix)) && scopes.Load(key).empty()) {
        database.Cached("DELETE FROM query_rows WHERE query_id = ?")
            .Run(key.substr(kQueryPrefix.size()));
      }
      break;
    case ScopeType::kDag:
      if (!is_new) DeleteDagRows(database, key);
      if (scopes.Load(key).empty()) return;
      WriteDag(database, key, DeriveDag(scopes, key));
      if (key.starts_with(kAnonymousPrefix)) WriteHeadroom(database, scopes, key, true);
      break;
  }
  for (const auto& [needed, loaded] : scopes.loaded()) {
    if (needed != key)
      database.Cached("INSERT OR IGNORE INTO needs VALUES (?, ?)").Run(needed, key);
  }
}

}  // namespace tezlens

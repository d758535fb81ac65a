#include "src/store/reader.h"

#include <algorithm>
#include <atomic>
#include <deque>

#include "src/derive/dag.h"
#include "src/derive/dag_tasks.h"
#include "src/derive/unused_containers.h"
#include "src/observation/scope_key.h"
#include "src/store/stored_scopes.h"
#include "src/store/workers.h"

namespace tezlens {
namespace {

constexpr size_t kDagsAtOnce = 128;
constexpr size_t kTasksAtOnce = 30'000;

/// Only the conditions that are set are written, so that SQLite uses their indexes.
std::string Conditions(const Selection& s, std::string_view id_matches, bool or_undated = false) {
  const std::string end = or_undated ? " OR time IS NULL AND state = 'FAILED')" : ")";
  std::string sql = " WHERE 1";
  if (!s.id.empty()) sql.append(" AND ").append(id_matches);
  if (s.since) sql += " AND (time >= ?2" + end;
  if (s.until) sql += " AND (time < ?3" + end;
  if (!s.user.empty()) sql += " AND user = ?4";
  if (!s.queue.empty()) sql += " AND queue = ?5";
  return sql;
}

constexpr std::string_view kDagMatches = "(dag_id = ?1 OR application_id = ?1 OR query_id = ?1)";

constexpr const char* kSelectDags = R"(
  SELECT dag_id, CASE WHEN known_to_client_alone THEN query_id END,
    (SELECT query_state FROM dags shown WHERE shown.dag_id = d.dag_id),
    query_id IS NULL OR dag_id = (
      SELECT dag_id FROM dag_rows other WHERE other.query_id = d.query_id
      ORDER BY state IS NOT NULL AND state IN ('FAILED', 'KILLED', 'ERROR') DESC, time DESC,
        dag_id DESC)
  FROM dag_rows d)";

std::string Order(const Selection& s, const std::string& id) {
  const std::string direction = s.newest_first ? " DESC" : "";
  return " ORDER BY time" + direction + ", " + id + direction + " LIMIT " +
         std::to_string(s.limit.value_or(-1));
}

Statement& Bound(Statement& statement, const Selection& s) {
  return statement.With(s.id, s.since, s.until, s.user, s.queue);
}

struct Wanted {
  std::string id;
  std::string query_id;  ///< Set if the DAG is known from its query's lines alone.
  std::string query_state;
  bool stands_for_query = false;
  std::optional<Dag> dag;
};

void Derive(SharedReader& reader, bool with_tasks, Wanted& wanted) {
  StoredScopes scopes(reader);
  if (wanted.query_id.empty()) {
    wanted.dag = DeriveDag(scopes, wanted.id);
    if (with_tasks) LoadTasks(scopes, *wanted.dag);
    if (with_tasks) LoadUnusedContainers(scopes, *wanted.dag);
    return;
  }
  for (Dag& dag : DeriveClientDags(scopes, DeriveQuery(scopes, wanted.query_id))) {
    if (dag.id == wanted.id) wanted.dag = std::move(dag);
  }
}

/// Derives the first of `queue`, as many as fit in memory, and returns how many.
size_t DeriveSome(SharedReader& reader, bool with_tasks, std::deque<Wanted>& queue) {
  std::atomic<size_t> tasks = 0;
  return OnWorkers(queue.size(), [&](size_t i) {
    Derive(reader, with_tasks, queue[i]);
    if (!queue[i].dag) return true;
    for (const Vertex& vertex : queue[i].dag->vertices) tasks += vertex.task_list.size();
    return tasks < kTasksAtOnce;
  });
}

/// All that is known of an undated line is that it was logged before its input was read.
bool IngestedBefore(Database& database, const Position& line, std::optional<int64_t> time) {
  if (!time || !line.source) return false;
  Statement select(database, R"(
    SELECT max(ingested_at) < strftime('%Y-%m-%dT%H:%M:%fZ', ?2 / 1000.0, 'unixepoch')
    FROM sources WHERE substr(?1, 1, length(source)) = source)");
  select.With(*line.source, time).Step();
  return select.Integer(0) == 1;
}

}  // namespace

void ForEachDag(Database& database, const Selection& selection,
                const std::function<void(Dag&)>& visit) {
  Statement select(database,
                   kSelectDags + Conditions(selection, kDagMatches) + Order(selection, "dag_id"));
  // While this statement has a row, all reads see one state of the database.
  Statement snapshot(database, "SELECT 1 FROM cache_state");
  snapshot.Step();
  SharedReader reader(database);
  std::deque<Wanted> queue;
  for (bool more = Bound(select, selection).Step(); more || !queue.empty();) {
    for (; more && queue.size() < kDagsAtOnce; more = select.Step()) {
      queue.push_back({std::string(select.Text(0)), std::string(select.Text(1)),
                       std::string(select.Text(2)), select.Integer(3) == 1});
    }
    for (size_t done = DeriveSome(reader, selection.with_tasks, queue); done > 0; --done) {
      if (Wanted& next = queue.front(); next.dag) {
        next.dag->outcome.state = next.query_state;
        next.dag->stands_for_query = next.stands_for_query;
        visit(*next.dag);
      }
      queue.pop_front();
    }
  }
}

int64_t CountDags(Database& database, const Selection& selection) {
  Statement select(database, "SELECT count(*) FROM dag_rows" + Conditions(selection, kDagMatches));
  Bound(select, selection).Step();
  return select.Integer(0).value_or(0);
}

DagTotals TotalsOfDags(Database& database, const Selection& selection) {
  Statement select(database, R"(
    SELECT count(*),
      sum((SELECT query_state FROM dags shown WHERE shown.dag_id = d.dag_id) IN ('FAILED', 'KILLED')),
      iif(count(duration_ms), total(duration_ms), NULL),
      iif(count(memory_mb_seconds), total(memory_mb_seconds), NULL), count(memory_mb_seconds),
      min(time)
    FROM dag_rows d)" + Conditions(selection, kDagMatches));
  Bound(select, selection).Step();
  return {select.Integer(0).value_or(0),
          select.Integer(1).value_or(0),
          select.Integer(2),
          select.Integer(3),
          select.Integer(4).value_or(0),
          select.Integer(5)};
}

void ForEachQueryWithoutDag(Database& database, const Selection& selection,
                            const std::function<void(const Query&)>& visit) {
  if (!selection.queue.empty()) return;
  Statement select(
      database, "SELECT query_id FROM query_rows q" + Conditions(selection, "query_id = ?1", true) +
                    " AND NOT EXISTS (SELECT 1 FROM dag_rows d WHERE d.query_id = q.query_id)"
                    " AND EXISTS (SELECT 1 FROM queries shown WHERE shown.query_id = q.query_id)" +
                    Order(selection, "query_id"));
  for (Bound(select, selection); select.Step();) {
    SharedReader reader(database);
    StoredScopes scopes(reader);
    const Query query = DeriveQuery(scopes, select.Text(0)).query;
    if (!query.when() && IngestedBefore(database, query.outcome.error.at, selection.since))
      continue;
    visit(query);
  }
}

void ForEachRemainder(Database& database, const Selection& selection,
                      const std::function<void(Dag&)>& visit) {
  Statement select(database, selection.id.empty()
                                 ? "SELECT key FROM scopes WHERE ?1 IS NULL ORDER BY key"
                                 : "SELECT key FROM scopes WHERE key = ?1");
  for (select.With(selection.id); select.Step();) {
    const std::string key(select.Text(0));
    if (TypeOfScope(key) != ScopeType::kApplication && TypeOfScope(key) != ScopeType::kUnclaimed)
      continue;
    SharedReader reader(database);
    StoredScopes scopes(reader);
    Dag dag = DeriveDag(scopes, key);
    if (!dag.vertices.empty()) visit(dag);
  }
}

}  // namespace tezlens

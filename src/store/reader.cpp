#include "src/store/reader.h"

#include <algorithm>

#include "src/derive/dag.h"
#include "src/derive/tasks.h"
#include "src/store/scope_key.h"
#include "src/store/stored_scopes.h"

namespace tezlens {
namespace {

/// Only the conditions that are set are written, so that SQLite uses their indexes.
std::string Conditions(const Selection& s, std::string_view id_matches) {
  std::string sql = " WHERE 1";
  if (!s.id.empty()) sql.append(" AND ").append(id_matches);
  if (s.since) sql += " AND time >= ?2";
  if (s.until) sql += " AND time < ?3";
  if (!s.user.empty()) sql += " AND user = ?4";
  if (!s.queue.empty()) sql += " AND queue = ?5";
  return sql;
}

constexpr std::string_view kDagMatches = "(dag_id = ?1 OR application_id = ?1 OR query_id = ?1)";

std::string Order(const Selection& s, const std::string& id) {
  const std::string direction = s.newest_first ? " DESC" : "";
  return " ORDER BY time" + direction + ", " + id + direction + " LIMIT " +
         std::to_string(s.limit.value_or(-1));
}

Statement& Bound(Statement& statement, const Selection& s) {
  return statement.With(s.id, s.since, s.until, s.user, s.queue);
}

void LoadTasks(Database& database, Dag& dag) {
  const std::string from = TasksPrefix(dag.id);
  const std::string to = from + '\x7f';
  Statement& select = database.Cached(
      "SELECT observations FROM scopes WHERE key >= ? AND key < ? ORDER BY length(key), key");
  StoredScopes scopes(database);
  for (select.With(from, to); select.Step();) {
    auto vertex = dag.vertices.end();
    for (VertexTask& task : DeriveTasks(scopes, ReadObservations(select.Bytes(0)))) {
      if (vertex == dag.vertices.end() || vertex->index != task.vertex)
        vertex = std::ranges::find(dag.vertices, task.vertex, &Vertex::index);
      if (vertex != dag.vertices.end()) vertex->task_list.push_back(std::move(task.task));
    }
  }
}

}  // namespace

void ForEachDag(Database& database, const Selection& selection,
                const std::function<void(Dag&)>& visit) {
  Statement select(database, "SELECT dag_id, scope FROM dag_rows" +
                                 Conditions(selection, kDagMatches) + Order(selection, "dag_id"));
  for (Bound(select, selection); select.Step();) {
    const std::string key(select.Text(1));
    StoredScopes scopes(database);
    if (TypeOfScope(key) == ScopeType::kQuery) {
      for (Dag& dag : DeriveClientDags(
               scopes, DeriveQuery(scopes, std::string_view(key).substr(kQueryPrefix.size())))) {
        if (dag.id == select.Text(0)) visit(dag);
      }
      continue;
    }
    Dag dag = DeriveDag(scopes, key);
    if (selection.with_tasks) LoadTasks(database, dag);
    visit(dag);
  }
}

int64_t CountDags(Database& database, const Selection& selection) {
  Statement select(database, "SELECT count(*) FROM dag_rows" + Conditions(selection, kDagMatches));
  Bound(select, selection).Step();
  return select.Integer(0).value_or(0);
}

void ForEachQueryWithoutDag(Database& database, const Selection& selection,
                            const std::function<void(const Query&)>& visit) {
  if (!selection.queue.empty()) return;
  Statement select(
      database, "SELECT query_id FROM query_rows q" + Conditions(selection, "query_id = ?1") +
                    " AND NOT EXISTS (SELECT 1 FROM dag_rows d WHERE d.query_id = q.query_id)"
                    " AND EXISTS (SELECT 1 FROM queries shown WHERE shown.query_id = q.query_id)" +
                    Order(selection, "query_id"));
  for (Bound(select, selection); select.Step();) {
    StoredScopes scopes(database);
    visit(DeriveQuery(scopes, select.Text(0)).query);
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
    StoredScopes scopes(database);
    Dag dag = DeriveDag(scopes, key);
    if (!dag.vertices.empty()) visit(dag);
  }
}

}  // namespace tezlens

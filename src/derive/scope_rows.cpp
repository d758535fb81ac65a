#include "src/derive/scope_rows.h"

#include "rules/failures/failure.h"
#include "src/derive/application.h"
#include "src/derive/containers.h"
#include "src/derive/dag.h"
#include "src/derive/dag_tasks.h"
#include "src/derive/tasks.h"
#include "src/observation/scope_key.h"

namespace tezlens {
namespace {

template <typename Part>
void AddParts(const ColumnTable<Part>& table, const Dag& dag, std::vector<Part> Vertex::*parts,
              Rows& rows) {
  for (const Vertex& vertex : dag.vertices) {
    for (const Part& part : vertex.*parts) rows.Add(table, part, vertex.name);
  }
}

void AddDag(Dag&& dag, Rows& rows) {
  rows.Add(DagColumns(), dag);
  for (const Vertex& vertex : dag.vertices) rows.Add(VertexColumns(), vertex);
  for (const Edge& edge : dag.edges) rows.Add(EdgeColumns(), edge);
  for (const PathSegment& segment : dag.critical_path) rows.Add(PathColumns(), segment);
  for (const ConfigurationRow& row : {ConfigurationRow{"session", &dag.session_settings},
                                      ConfigurationRow{"query", &dag.query_settings}}) {
    if (!row.configuration->parts.empty()) rows.Add(SettingColumns(), row);
  }
  AddParts(GroupingColumns(), dag, &Vertex::groupings, rows);
  AddParts(PruningColumns(), dag, &Vertex::pruning, rows);
  AddParts(CheckColumns(), dag, &Vertex::steps, rows);
  // Only the view knows which of a query's DAGs stands for it.
  dag.stands_for_query = true;
  if (const std::optional<Failure> failure = FailureOf(dag)) rows.Add(FailureColumns(), *failure);
}

/// A DAG that is still running has no path, so its tasks are not read again as each one ends.
Dag DeriveWithPath(Scopes& scopes, const std::string& key, const SliceVisitor& visit = nullptr) {
  Dag dag = DeriveDag(scopes, key);
  if (!dag.duration_ms && !dag.unsuccessful()) return dag;
  LoadTasks(scopes, dag, [&](const std::string& slice, std::vector<Task>& tasks) {
    if (visit) visit(slice, tasks);
    // They take much of the memory, and the DAG's own rows need none of them.
    for (Task& task : tasks) {
      for (Attempt& attempt : task.attempts) attempt.counters = {};
    }
  });
  return dag;
}

void AddHeadroom(Scopes& scopes, const std::string& key, Rows& rows) {
  const Application application(scopes, scopes.Load(key));
  if (!application.readings().empty()) rows.Add(ApplicationColumns(), Slice{key});
  for (const HeadroomReading& reading : application.readings())
    rows.Add(HeadroomColumns(), reading);
}

void AddQuery(Scopes& scopes, const std::string& key, Rows& rows) {
  const std::string_view id = std::string_view(key).substr(kQueryPrefix.size());
  const bool anonymous = id.starts_with(kAnonymousPrefix);
  if (anonymous && scopes.Load(key).empty()) return;
  const QueryLog log = DeriveQuery(scopes, id);
  rows.Add(QueryColumns(), QueryRow{log.query, log.failed_at, log.running, log.ended_by_hook,
                                    anonymous && log.query.sql.empty()});
  for (const QueryPhase& phase : log.query.phases) rows.Add(PhaseColumns(), phase);
  if (log.query.outcome.unsuccessful()) rows.Add(QueryFailureColumns(), *FailureOf(log.query));
  for (Dag& dag : DeriveClientDags(scopes, log)) AddDag(std::move(dag), rows);
}

void AddTasks(const std::string& key, const std::vector<Task>& tasks, Rows& rows) {
  rows.Add(TaskSliceColumns(), Slice{std::string(OwnerOfSlice(key)), NumberOfSlice(key)});
  for (const Task& task : tasks) rows.Add(TaskColumns(), task);
  for (const Task& task : tasks) {
    for (const Attempt& attempt : task.attempts) rows.Add(AttemptColumns(), attempt);
  }
}

void AddContainers(Scopes& scopes, const std::string& key, Rows& rows) {
  rows.Add(ContainerSliceColumns(), Slice{std::string(OwnerOfSlice(key)), NumberOfSlice(key)});
  const auto slice = scopes.Containers(key);
  for (const YarnContainer& container : slice->containers) rows.Add(ContainerColumns(), container);
}

}  // namespace

Rows DeriveRows(Scopes& scopes, const std::string& key) {
  Rows rows;
  switch (TypeOfScope(key)) {
    case ScopeType::kApplication:
      AddHeadroom(scopes, key, rows);
      break;
    case ScopeType::kContainers:
      AddContainers(scopes, key, rows);
      break;
    case ScopeType::kDag:
      if (scopes.Load(key).empty()) break;
      AddDag(DeriveWithPath(scopes, key), rows);
      if (key.starts_with(kAnonymousPrefix)) AddHeadroom(scopes, key, rows);
      break;
    case ScopeType::kTasks:
      AddTasks(key, DeriveTasks(scopes, scopes.Load(key)), rows);
      break;
    case ScopeType::kQuery:
      AddQuery(scopes, key, rows);
      break;
    case ScopeType::kLinks:
    case ScopeType::kUnclaimed:
      break;
  }
  return rows;
}

Rows DeriveRows(Scopes& scopes, const std::string& dag_key, const std::string& slice_key) {
  Rows rows;
  bool added = false;
  const auto add = [&](const std::string& key, const std::vector<Task>& tasks) {
    if (key != slice_key) return;
    AddTasks(key, tasks, rows);
    added = true;
  };
  if (!scopes.Load(dag_key).empty()) AddDag(DeriveWithPath(scopes, dag_key, add), rows);
  if (!added) add(slice_key, DeriveTasks(scopes, scopes.Load(slice_key)));
  return rows;
}

}  // namespace tezlens

#include "src/derive/dag.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "parsers/event/query_id.h"
#include "parsers/text.h"
#include "rules/checks/check.h"
#include "rules/model/settings.h"
#include "rules/path/critical_path.h"
#include "src/derive/compilation.h"
#include "src/derive/edges.h"
#include "src/derive/vertex.h"
#include "src/observation/scope_key.h"

namespace tezlens {
namespace {

/// Reads the lines about the DAG as a whole, best source first. Returns when it was recovered.
std::optional<int64_t> ReadHeader(Scopes& scopes, const Lines& all, const QueryLog& log, Dag& dag,
                                  TezId& id) {
  Lines lines;
  for (auto line = all.rbegin(); line != all.rend(); ++line) {
    const Observation& o = **line;
    if (o.Time() && (o.origin == Origin::kAmLog || !dag.clock_time)) dag.clock_time = o.time;
    if (o.id.attempt > dag.attempt.value_or(0)) dag.attempt = o.id.attempt;
    if (!id.has_application() && o.id.has_application()) id = {o.id.cluster, o.id.application};
    if (ScopeOf(o.kind) == EventScope::kDag || o.kind == EventKind::kDagEnded) lines.push_back(&o);
  }
  std::ranges::stable_sort(lines, {}, &Observation::origin);
  std::optional<int64_t> recovered_at;
  std::optional<int64_t> finished_at;
  std::string caller;
  const Observation* settings = log.settings;
  for (const Observation* line : lines) {
    Default(dag.name, line->Text(Field::kName));
    Default(dag.query_id, QueryIdIn(line->fields));
    Default(dag.user, line->Text(Field::kUser));
    Default(caller, CallerUserIn(line->fields));
    Default(dag.duration_ms, line->Number(Field::kDurationMs));
    Default(dag.queue, line->Text(Field::kQueue));
    Default(dag.sql, line->Text(Field::kSql));
    Default(dag.state, StateOf(scopes, *line));
    Default(dag.diagnostics, scopes.TextOf(*line, Field::kDiagnostics));
    Default(dag.started_at, line->Number(Field::kStartedAt));
    Default(finished_at, line->Number(Field::kFinishedAt));
    if (line->kind == EventKind::kDagFinished) ReadCounters(scopes, *line, dag.counters);
    if (line->kind == EventKind::kDagRecovered) Default(recovered_at, line->Time());
    if (line->kind == EventKind::kDagSettings) Default(settings, line);
    Default(dag.submitted_at, line->Number(Field::kSubmittedAt));
  }
  if (dag.started_at && finished_at >= dag.started_at)
    dag.duration_ms = *finished_at - *dag.started_at;
  if (settings != nullptr) ReadSettings(scopes, *settings, dag.query_settings);
  dag.query_settings.whole = settings != nullptr;
  // With doAs off, Tez knows only the server's account. Hive 4.0 has that in the caller's id too.
  if (log.submitter_known) caller = log.query.user;
  if (!caller.empty()) dag.user = caller;
  return recovered_at;
}

/// The state of a DAG whose own end is not logged. A failed vertex fails its DAG, and the client
/// reports killed ones only once the DAG has ended.
Fact<std::string> ImpliedState(Scopes& scopes, const Lines& lines, const Dag& dag,
                               const ClientDag* client) {
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.state == "FAILED") return {"FAILED", vertex.state.at};
  }
  for (const Observation* line : lines) {
    if (line->kind != EventKind::kVertexFailed) continue;
    const bool bystander = Contains(line->Text(Field::kDiagnostics), "OTHER_VERTEX_FAILURE");
    return {bystander ? "FAILED" : "KILLED", scopes.At(*line)};
  }
  if (client == nullptr || client->passed == nullptr) return {};
  return {"SUCCEEDED", scopes.At(*client->passed)};
}

void StateSettings(Dag& dag) {
  for (const bool of_dag : {true, false}) {
    for (const std::string_view key : kStatedKeys) {
      const Fact<std::string> value = (of_dag ? dag.query_settings : dag.session_settings)[key];
      if (value && !value->empty())
        dag.stated_settings.push_back({std::string(key), *value, of_dag, value.at});
    }
  }
}

bool IsOfEarlierRelease(Observations own) {
  constexpr int kFirstToKeepAttempts = 4;
  bool earlier = false;
  for (const Observation& line : own) {
    if (line.origin != Origin::kAmLog && line.origin != Origin::kHistory) continue;
    if (line.parser >= kFirstToKeepAttempts) return false;
    earlier = true;
  }
  return earlier;
}

/// Hive 4 adds the user to the caller id that it gives Tez.
std::optional<bool> IsHive4(const Lines& lines) {
  std::optional<bool> hive4;
  for (const Observation* line : lines) {
    if (!CallerUserIn(line->fields).empty()) return true;
    if (line->kind == EventKind::kRunningDag || line->kind == EventKind::kDagSubmitting)
      hive4 = false;
  }
  return hive4;
}

bool ComesBefore(const Vertex& a, const Vertex& b) {
  if (a.name.empty() || b.name.empty())
    return std::tuple(a.name.empty(), a.index) < std::tuple(b.name.empty(), b.index);
  return strverscmp(a.name.c_str(), b.name.c_str()) < 0;
}

/// Pruning lines that were pasted apart from the AM's are found by their first directory.
Lines PastedScan(Scopes& scopes, const std::vector<Vertex>& vertices) {
  Lines lines;
  if (vertices.size() != 1 || vertices.front().inputs.size() != 1) return lines;
  const std::vector<std::string>& paths = vertices.front().inputs.front().paths;
  const std::string key = paths.empty() ? "" : ScanKey(paths.front());
  if (key.empty()) return lines;
  for (const Observation& line : scopes.Load(key)) lines.push_back(&line);
  return lines;
}

/// `own` are the observations of the DAG's scope, and `lines` those and the client's.
void Complete(Scopes& scopes, Observations own, const Lines& lines, const QueryLog& log,
              const ClientDag* client, TezId id, Dag& dag) {
  const std::optional<int64_t> recovered_at = ReadHeader(scopes, lines, log, dag, id);
  if (id.has_application()) dag.application_id = id.ApplicationId();
  const bool pasted_headroom =
      std::ranges::count(own, EventKind::kHeadroom, &Observation::kind) > 0;
  const Application application(
      scopes, id.has_application() && !pasted_headroom ? scopes.Load(dag.application_id) : own);
  if (!log.query.sql.empty()) dag.sql = log.query.sql;
  Default(dag.user, log.query.user);
  Default(dag.clock_time, log.query.clock_time);
  dag.outcome = log.query.outcome;
  dag.query_phases = log.query.phases;
  application.FillDag(scopes, dag);
  StateSettings(dag);
  dag.read_by_earlier_release = IsOfEarlierRelease(own);

  std::vector<VertexLines> by_vertex = LinesByVertex(lines, dag.anonymous);
  if (by_vertex.empty() && pasted_headroom) by_vertex.emplace_back();
  dag.vertices.reserve(by_vertex.size());
  const std::optional<bool> hive4 = IsHive4(lines);
  for (const VertexLines& of_vertex : by_vertex) {
    Vertex& vertex =
        dag.vertices.emplace_back(DeriveVertex(scopes, of_vertex, application, recovered_at));
    vertex.hive4 = hive4;
    if (vertex.index && id.dag >= 0) vertex.id = id.VertexId(*vertex.index);
  }
  JoinEdges(by_vertex, own, dag);
  if (!dag.state) dag.state = ImpliedState(scopes, lines, dag, client);
  if (dag.state != "SUCCEEDED" && log.client_dags.size() <= 1)
    Default(dag.diagnostics, dag.outcome.error);
  JoinScans(
      scopes,
      dag.anonymous && log.compilation.empty() ? PastedScan(scopes, dag.vertices) : log.compilation,
      dag.vertices);
  JoinSinks(scopes, log.compilation, dag.vertices);
  if (!std::ranges::is_sorted(dag.vertices, ComesBefore)) {
    // A vertex is large, so the order is found first and each is moved once.
    std::vector<Vertex*> order;
    order.reserve(dag.vertices.size());
    for (Vertex& vertex : dag.vertices) order.push_back(&vertex);
    std::ranges::stable_sort(order,
                             [](const Vertex* a, const Vertex* b) { return ComesBefore(*a, *b); });
    std::vector<Vertex> sorted;
    sorted.reserve(order.size());
    for (Vertex* vertex : order) sorted.push_back(std::move(*vertex));
    dag.vertices = std::move(sorted);
  }
  CheckDag(dag);
}

}  // namespace

Dag DeriveDag(Scopes& scopes, const std::string& key) {
  const Observations own = scopes.Load(key);
  const TezId id = TezId::Parse(key).value_or(TezId());
  Dag dag{.id = key, .anonymous = id.dag < 0};
  if (TypeOfScope(key) != ScopeType::kDag)
    dag.id = AnonymousId(ContentHash(WriteObservations(own)));
  Lines lines;
  lines.reserve(own.size());
  std::string_view query_id;
  std::string_view name;
  for (const Observation& line : own) {
    lines.push_back(&line);
    if (ScopeOf(line.kind) != EventScope::kDag) continue;
    if (query_id.empty()) query_id = QueryIdIn(line.fields);
    if (name.empty()) name = line.Text(Field::kName);
  }
  const QueryLog log =
      query_id.empty() ? DeriveQuery(scopes, lines) : DeriveQuery(scopes, query_id);
  const ClientDag* client = query_id.empty() ? nullptr : log.ClientDagOf(id, name);
  if (client != nullptr) lines.insert(lines.end(), client->lines.begin(), client->lines.end());
  if (query_id.empty() && log.client_dags.size() == 1) client = &log.client_dags.front();
  Complete(scopes, own, lines, log, client, id, dag);
  if (client != nullptr) Default(dag.name, client->name);
  return dag;
}

std::vector<Dag> DeriveClientDags(Scopes& scopes, const QueryLog& log) {
  std::vector<Dag> dags;
  const auto is_known = [&](const ClientDag& client) {
    return std::ranges::any_of(
        log.dags, [&](const TezId& id) { return client.id.dag >= 0 && client.id.SameDag(id); });
  };
  // Any client with no id could be a known DAG that no client names.
  if (std::ranges::count_if(log.client_dags, is_known) < std::ssize(log.dags)) return dags;
  for (const ClientDag& client : log.client_dags) {
    if (is_known(client) ||
        (!log.dags.empty() && client.lines.back()->kind == EventKind::kDagSubmitting))
      continue;
    Dag& dag = dags.emplace_back(Dag{.id = fmt::format("{}{}_{}", kAnonymousPrefix, log.query.id,
                                                       &client - log.client_dags.data() + 1),
                                     .anonymous = true,
                                     .known_to_client_alone = true,
                                     .query_id = log.query.id,
                                     .name = std::string(client.name)});
    Complete(scopes, {}, client.lines, log, &client, TezId(), dag);
    TraceDag(dag);
  }
  return dags;
}

}  // namespace tezlens

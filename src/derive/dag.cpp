#include "src/derive/dag.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "parsers/query_id.h"
#include "parsers/text.h"
#include "rules/checks/check.h"
#include "src/derive/compilation.h"
#include "src/derive/vertex.h"
#include "src/store/scope_key.h"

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
    if (HomeOf(o.kind) == Home::kDag || o.kind == Kind::kDagEnded) lines.push_back(&o);
  }
  std::ranges::stable_sort(lines, {}, &Observation::origin);
  std::optional<int64_t> recovered_at;
  std::optional<int64_t> finished_at;
  std::string caller;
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
    if (line->kind == Kind::kDagFinished) ReadCounters(scopes, *line, dag.counters);
    if (line->kind == Kind::kDagRecovered) Default(recovered_at, line->Time());
    if (line->kind == Kind::kDagSetting) {
      dag.stated_settings.push_back({std::string(line->Text(Field::kKey)),
                                     std::string(line->Text(Field::kValue)), true,
                                     scopes.At(*line)});
    }
  }
  if (dag.started_at && finished_at >= dag.started_at)
    dag.duration_ms = *finished_at - *dag.started_at;
  // With doAs off, Tez knows only the server's account. Hive 4.0 has that in the caller's id too.
  if (log.submitter_known) caller = log.query.user;
  if (!caller.empty()) dag.user = caller;
  return recovered_at;
}

/// The state of a DAG whose own end is not logged. A failed vertex fails its DAG, and the client
/// reports killed ones only once the DAG has ended.
Fact<std::string> ImpliedState(Scopes& scopes, const Lines& lines, const Dag& dag,
                               const ClientRun* run) {
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.state == "FAILED") return {"FAILED", vertex.state.at};
  }
  for (const Observation* line : lines) {
    if (line->kind != Kind::kVertexFailed) continue;
    const bool bystander = Contains(line->Text(Field::kDiagnostics), "OTHER_VERTEX_FAILURE");
    return {bystander ? "FAILED" : "KILLED", scopes.At(*line)};
  }
  if (run == nullptr || run->passed == nullptr) return {};
  return {"SUCCEEDED", scopes.At(*run->passed)};
}

std::vector<std::string> UpstreamOf(const Draft& draft, const std::vector<Draft>& drafts) {
  std::vector<std::string> names;
  for (const Observation* line : draft.lines) {
    std::string_view name = line->kind == Kind::kVertexSeen ? line->Text(Field::kSource) : "";
    if (line->kind == Kind::kEdge) {
      const auto source =
          std::ranges::find(drafts, line->Number(Field::kSourceIndex), &Draft::index);
      if (source != drafts.end()) name = source->name;
    }
    if (!name.empty() && std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  std::ranges::sort(names, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return names;
}

/// Hive 4 adds the user to the caller id that it gives Tez.
std::optional<bool> IsHive4(const Lines& lines) {
  std::optional<bool> hive4;
  for (const Observation* line : lines) {
    if (!CallerUserIn(line->fields).empty()) return true;
    if (line->kind == Kind::kRunningDag || line->kind == Kind::kDagSubmitting) hive4 = false;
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
              const ClientRun* run, TezId id, Dag& dag) {
  const std::optional<int64_t> recovered_at = ReadHeader(scopes, lines, log, dag, id);
  if (id.has_application()) dag.application_id = id.ApplicationId();
  const bool pasted_headroom = std::ranges::count(own, Kind::kHeadroom, &Observation::kind) > 0;
  const Application application(
      scopes, id.has_application() && !pasted_headroom ? scopes.Load(dag.application_id) : own);
  if (!log.query.sql.empty()) dag.sql = log.query.sql;
  Default(dag.user, log.query.user);
  Default(dag.clock_time, log.query.clock_time);
  dag.outcome = log.query.outcome;
  application.FillDag(dag);

  std::vector<Draft> drafts = DraftVertices(lines, dag.anonymous);
  if (drafts.empty() && pasted_headroom) drafts.emplace_back();
  dag.vertices.reserve(drafts.size());
  const std::optional<bool> hive4 = IsHive4(lines);
  for (const Draft& draft : drafts) {
    Vertex& vertex =
        dag.vertices.emplace_back(DeriveVertex(scopes, draft, application, recovered_at));
    vertex.hive4 = hive4;
    if (vertex.index && id.dag >= 0) vertex.id = id.VertexId(*vertex.index);
    vertex.upstream = UpstreamOf(draft, drafts);
  }
  if (!dag.state) dag.state = ImpliedState(scopes, lines, dag, run);
  if (dag.state != "SUCCEEDED" && log.runs.size() <= 1) Default(dag.diagnostics, dag.outcome.error);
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
    if (HomeOf(line.kind) != Home::kDag) continue;
    if (query_id.empty()) query_id = QueryIdIn(line.fields);
    if (name.empty()) name = line.Text(Field::kName);
  }
  const QueryLog log =
      query_id.empty() ? DeriveQuery(scopes, lines) : DeriveQuery(scopes, query_id);
  const ClientRun* run = query_id.empty() ? nullptr : log.RunOf(id, name);
  if (run != nullptr) lines.insert(lines.end(), run->lines.begin(), run->lines.end());
  if (query_id.empty() && log.runs.size() == 1) run = &log.runs.front();
  Complete(scopes, own, lines, log, run, id, dag);
  if (run != nullptr) Default(dag.name, run->name);
  return dag;
}

std::vector<Dag> DeriveClientDags(Scopes& scopes, const QueryLog& log) {
  std::vector<Dag> dags;
  const auto is_known = [&](const ClientRun& run) {
    return std::ranges::any_of(
        log.dags, [&](const TezId& id) { return run.id.dag >= 0 && run.id.SameDag(id); });
  };
  // Any run with no id could be a known DAG that no run names.
  if (std::ranges::count_if(log.runs, is_known) < std::ssize(log.dags)) return dags;
  for (const ClientRun& run : log.runs) {
    if (is_known(run) || (!log.dags.empty() && run.lines.back()->kind == Kind::kDagSubmitting))
      continue;
    Dag& dag = dags.emplace_back(Dag{
        .id = fmt::format("{}{}_{}", kAnonymousPrefix, log.query.id, &run - log.runs.data() + 1),
        .anonymous = true,
        .query_id = log.query.id,
        .name = std::string(run.name)});
    Complete(scopes, {}, run.lines, log, &run, TezId(), dag);
  }
  return dags;
}

}  // namespace tezlens

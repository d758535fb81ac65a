#include "rules/checks/answer.h"
#include "src/render/explain.h"
#include "src/render/json.h"
#include "src/render/time.h"

namespace tezlens {
namespace {

std::string CauseOf(const Outcome& outcome) { return RootCause(outcome.error.value_or("")); }

void WritePosition(JsonWriter& json, const Position& at) {
  json.Text("source", at.source ? *at.source : "");
  json.Member("line", at.source ? std::optional(at.line) : std::nullopt);
}

void WriteInputs(JsonWriter& json, const Vertex& vertex, const ExplainContext& context) {
  json.Objects("inputs", vertex.inputs, [&](const Input& input) {
    json.Text("alias", input.alias).Text("table", input.table).Member("paths", input.paths);
    json.Member("directories", input.directories);
    json.Member("known_partitions", context.partitions ? context.partitions(input) : std::nullopt);
  });
  json.Objects("pruning", vertex.pruning, [&](const Pruning& pruning) {
    json.Text("alias", pruning.alias)
        .Text("kind", Name(pruning.kind))
        .Text("filter", pruning.filter);
    json.Member("directories_kept", pruning.directories_kept)
        .Member("directories_pruned", pruning.directories_pruned);
    json.Member("waited_for", pruning.waited_for).Member("waited_ms", pruning.waited_ms);
    WritePosition(json, pruning.at);
  });
}

void WriteChecks(JsonWriter& json, const Vertex& vertex) {
  json.Objects("groupings", vertex.groupings, [&](const Grouping& g) {
    json.Member("bucket", g.bucket)
        .Member("input_splits", g.input_splits)
        .Member("estimated_tasks", g.estimated_tasks);
    json.Member("desired_splits", g.desired_splits).Member("total_length", g.total_length);
    json.Member("length_per_group", g.length_per_group).Member("created", g.Made());
  });
  json.Objects("settings", vertex.settings, [&](const Setting& setting) {
    json.Text("name", setting.key).Text("basis", Name(setting.basis)).Text("value", setting.value);
    json.Member("low", setting.low).Member("high", setting.high).Text("note", setting.note);
    WritePosition(json, setting.at);
  });
  json.Objects("steps", vertex.steps, [&](const Step& step) {
    json.Text("step", step.name).Member("bucket", step.bucket).Text("formula", step.formula);
    json.Member("recomputed", step.recomputed).Member("low", step.low).Member("high", step.high);
    json.Member("logged", step.logged).Text("result", Name(step.result));
    WritePosition(json, step.logged.at);
  });
  json.Objects("missing", vertex.gaps,
               [&](const Gap& gap) { json.Text("what", gap.line).Text("remedy", gap.remedy); });
}

}  // namespace

void WriteDag(JsonWriter& json, const Dag& dag) {
  json.BeginObject()
      .Text("dag_id", dag.id)
      .Text("application_id", dag.application_id)
      .Text("query_id", dag.query_id);
  json.Text("name", dag.name)
      .Text("sql", dag.sql)
      .Text("user", dag.user)
      .Text("queue", dag.queue)
      .Member("state", dag.state);
  json.Text("started_at", StartTime(dag))
      .Member("duration_ms", dag.duration_ms)
      .Member("diagnostics", dag.diagnostics);
  json.Text("query_state", dag.outcome.state).Text("query_error", CauseOf(dag.outcome));
  json.Member("attempt", dag.attempt).Text("tez_version", dag.tez_version);
  json.Member("bytes_read", dag.counters.bytes_read)
      .Member("cpu_ms", dag.counters.cpu_ms)
      .EndObject();
}

void WriteVertex(JsonWriter& json, const Dag& dag, const Vertex& v, const ExplainContext& context) {
  json.BeginObject()
      .Text("application_id", dag.application_id)
      .Text("dag_id", dag.id)
      .Text("query_id", dag.query_id);
  json.Text("vertex", v.name)
      .Text("vertex_id", v.id)
      .Member("state", v.state)
      .Member("diagnostics", v.diagnostics);
  json.Member("tasks", v.tasks)
      .Member("planned_tasks", v.planned_tasks)
      .Text("limited_by", Name(v.limited_by));
  json.Text("verdict", Name(v.verdict))
      .Text("answer", Answer(v))
      .Text("governed_by", GoverningSetting(v));
  json.Text("route", Name(v.route))
      .Member("upstream", v.upstream)
      .Member("adopted_nameless_lines", v.adopted_nameless_lines);
  json.Member("input_files", v.input_files)
      .Member("input_splits", v.input_splits)
      .Member("headroom_mb", v.headroom_mb);
  json.Member("headroom_age_ms", v.headroom_age_ms).Member("task_memory_mb", v.task_memory_mb);
  json.Member("available_slots", v.available_slots)
      .Member("waves", v.waves)
      .Member("estimated_tasks", v.estimated_tasks);
  json.Member("desired_splits", v.desired_splits)
      .Member("length_per_group", v.length_per_group)
      .Member("total_length", v.total_length);
  json.Text("started_at", UtcTime(v.started_at))
      .Member("init_ms", v.init_ms)
      .Member("duration_ms", v.duration_ms);
  json.Member("bytes_read", v.counters.bytes_read).Member("split_bytes", v.counters.split_bytes);
  WriteInputs(json, v, context);
  WriteChecks(json, v);
  json.EndObject();
}

void WriteQuery(JsonWriter& json, const Query& query) {
  json.BeginObject().Text("query_id", query.id).Text("sql", query.sql).Text("user", query.user);
  json.Text("started_at", ClockTime(query.clock_time)).Text("state", query.outcome.state);
  json.Text("error", CauseOf(query.outcome)).Member("duration_ms", query.duration_ms).EndObject();
}

}  // namespace tezlens

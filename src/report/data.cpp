#include "src/report/data.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "rules/advice/waves.h"
#include "rules/checks/answer.h"
#include "rules/failures/diagnostics.h"
#include "rules/failures/failure.h"
#include "rules/path/critical_path.h"
#include "rules/task_times.h"
#include "src/format/terminal.h"
#include "src/render/vertex_label.h"
#include "src/report/attempts.h"

namespace tezlens {
namespace {

constexpr size_t kQueryBytes = 64 << 10;
constexpr size_t kFailedQueryBytes = 4 << 10;
constexpr size_t kLineBytes = 2 << 10;

void TextOrNull(JsonWriter& json, std::string_view text) {
  text.empty() ? json.Null() : json.Value(text);
}

void AddTables(const Vertex& vertex, std::set<std::string>& tables) {
  for (const Input& input : vertex.inputs) tables.insert(input.Label());
}

std::string Listed(const std::set<std::string>& names) {
  return Clipped(fmt::to_string(fmt::join(names, ", ")), kLineBytes);
}

void WriteSql(JsonWriter& json, const std::string& sql, size_t limit) {
  json.Text("sql", Clipped(sql, limit));
  if (sql.size() > limit) json.Member("sql_cut", sql.size() - limit);
}

void WriteCause(JsonWriter& json, const Fact<std::string>& diagnostics) {
  if (!diagnostics) return;
  json.Text("cause", Clipped(RootCause(*diagnostics), kLineBytes));
  json.Text("cause_cite", diagnostics.at.Cite());
}

void WriteFailure(JsonWriter& json, const std::optional<Failure>& failure) {
  if (!failure) return;
  json.Key("failure").BeginObject();
  json.Text("cause", failure->error.cause->id)
      .Text("summary", failure->Summary())
      .Text("message", failure->error.message)
      .Text("cite", failure->at.Cite())
      .Text("task", failure->task_id)
      .Member("attempts", failure->attempts)
      .Text("hosts", Listed({failure->hosts.begin(), failure->hosts.end()}))
      .Text("host_diagnosis", failure->host_diagnosis)
      .Text("remedy", failure->remedy)
      .Text("command", failure->log_command);
  json.EndObject();
}

/// For the list of failures.
void WriteCauseOfRun(JsonWriter& json, const std::optional<Failure>& failure) {
  constexpr size_t kMessageBytes = 240;
  if (!failure) return;
  json.Text("cause", failure->error.cause->id)
      .Text("error", Clipped(failure->error.message, kMessageBytes));
}

void WriteNotableTasks(JsonWriter& json, const TaskTimes& times) {
  if (times.tasks.empty()) return;
  const TimedTask* last = &*std::ranges::max_element(times.tasks, {}, &TimedTask::end);
  for (const auto& [key, timed] : {std::pair("slowest", &times.tasks.back()), {"last", last}}) {
    json.Key(key).BeginObject().Member("index", timed->task->index).Member("ms", timed->ms);
    json.Text("host", timed->host()).Text("cite", timed->task->at.Cite()).EndObject();
  }
  json.Member("net_of_waiting", times.net_of_waiting);
}

std::string WithApplicationId(std::string_view remedy, const Dag& dag) {
  constexpr std::string_view kOpen = "-applicationId ID";
  std::string text(remedy);
  if (const size_t at = text.find(kOpen); at != std::string::npos && !dag.application_id.empty())
    text.replace(at, kOpen.size(), "-applicationId " + dag.application_id);
  return text;
}

bool IsTimed(const Task& task) { return task.duration_ms() && *task.started_at >= 0; }

/// Its wait begins here. A time that cannot be right counts as no wait.
int64_t DueAt(const Task& task) {
  return task.scheduled_at > 0 ? std::min(*task.scheduled_at, *task.started_at) : *task.started_at;
}

/// A row a task: index, start, duration, wait, and the state unless it succeeded.
void WriteTimeline(JsonWriter& json, const std::vector<Task>& tasks) {
  int64_t origin = INT64_MAX;
  for (const Task& task : tasks) {
    if (IsTimed(task)) origin = std::min(origin, DueAt(task));
  }
  json.Key("timeline").BeginArray();
  for (const Task& task : tasks) {
    if (!IsTimed(task)) continue;
    json.BeginArray().Value(task.index).Value(*task.started_at - origin).Value(task.duration_ms());
    task.scheduled_at > 0 ? json.Value(*task.started_at - DueAt(task)) : json.Null();
    if (task.state != "SUCCEEDED") TextOrNull(json, task.state);
    json.EndArray();
  }
  json.EndArray();
}

void WriteWaves(JsonWriter& json, const Waves& waves) {
  json.Key("waves")
      .BeginObject()
      .Member("count", waves.count())
      .Member("peak", waves.peak)
      .Member("includes_queued", waves.includes_queued)
      .Member("tail_ms", waves.tail_ms)
      .Member("median_ms", waves.median_ms)
      .Member("stragglers", waves.stragglers.size());
  json.Key("slow_tasks").BeginArray();
  for (const Straggler& straggler : waves.stragglers) json.Value(straggler.index);
  json.EndArray().EndObject();
}

void WriteInput(JsonWriter& json, const Vertex& vertex) {
  std::set<std::string> tables;
  AddTables(vertex, tables);
  json.Text("tables", Listed(tables))
      .Member("upstream", vertex.upstream)
      .Member("files", vertex.input_files)
      .Member("splits", vertex.input_splits)
      .Member("bytes_read", vertex.counters.bytes_read)
      .Member("shuffle_bytes", vertex.counters.shuffle_bytes);
  json.Objects("inputs", vertex.inputs, [&](const Input& input) {
    json.Text("table", input.table)
        .Text("alias", input.alias)
        .Text("path", input.paths.empty() ? "" : Clipped(input.paths.front(), kLineBytes))
        .Member("directories", input.directories);
  });
  json.Objects("pruning", vertex.pruning, [&](const Pruning& pruning) {
    json.Member("kind", Name(pruning.kind))
        .Text("filter", Clipped(pruning.filter, kLineBytes))
        .Member("kept", pruning.directories_kept)
        .Member("pruned", pruning.directories_pruned)
        .Member("waited_ms", pruning.waited_ms)
        .Text("cite", pruning.at.Cite());
  });
}

void WriteDerivation(JsonWriter& json, const Dag& dag, const Vertex& vertex) {
  json.Member("answer", Answer(vertex)).Member("adopted", vertex.adopted_nameless_lines);
  json.Objects("steps", vertex.steps, [&](const Step& step) {
    json.Member("name", step.name)
        .Member("bucket", vertex.groupings.size() > 1 ? step.bucket : std::nullopt)
        .Member("formula", step.formula)
        .Member("recomputed", step.recomputed)
        .Member("low", step.low)
        .Member("high", step.high)
        .Member("logged", step.logged)
        .Text("cite", step.logged.at.Cite())
        .Member("result", Name(step.result));
  });
  json.Objects("settings", vertex.settings, [&](const Setting& setting) {
    json.Member("key", setting.key)
        .Member("basis", Name(setting.basis))
        .Text("value", setting.value)
        .Member("low", setting.low)
        .Member("high", setting.high)
        .Text("note", setting.note)
        .Text("cite", setting.at.Cite());
  });
  json.Objects("gaps", vertex.gaps, [&](const Gap& gap) {
    json.Member("line", gap.line).Member("remedy", WithApplicationId(gap.remedy, dag));
  });
}

}  // namespace

void WriteSummary(JsonWriter& json, const Dag& dag) {
  std::set<std::string> tables;
  std::optional<int64_t> headroom_mb;
  json.Key("vertices").BeginArray();
  for (const Vertex& vertex : dag.vertices) {
    AddTables(vertex, tables);
    if (!headroom_mb) headroom_mb = vertex.headroom_mb;
    if (HoldsOnlyScans(vertex)) continue;
    // By position, as names would be most of the page.
    json.BeginArray();
    TextOrNull(json, vertex.name);
    TextOrNull(json, vertex.state.value_or(""));
    json.Value(vertex.tasks).Value(vertex.duration_ms);
    TextOrNull(json, Name(vertex.limited_by));
    json.Value(Name(vertex.verdict)).EndArray();
  }
  json.EndArray()
      .Member("id", dag.id)
      .Text("application_id", dag.application_id)
      .Member("attempt", dag.attempt)
      .Text("query_id", dag.query_id)
      .Text("query", Abridged(dag.sql.empty() ? dag.name : dag.sql, kTitleCharacters))
      .Member("tables", std::vector(tables.begin(), tables.end()))
      .Member("mb_seconds", dag.memory_mb_seconds)
      .Text("user", dag.user)
      .Text("queue", dag.queue)
      .Text("state", dag.outcome.state)
      .Member("at", dag.when())
      .Member("utc", dag.started_at.has_value())
      .Member("ms", dag.duration_ms)
      .Member("headroom_mb", headroom_mb);
  if (dag.state && *dag.state != dag.outcome.state) json.Member("dag_state", *dag.state);
  WriteCauseOfRun(json, FailureOf(dag));
  if (dag.sql.empty()) json.Member("name_only", true);
  if (dag.anonymous) json.Member("anonymous", true);
}

void WriteDetail(JsonWriter& json, const Dag& dag, int64_t max_tasks, DataBlocks& blocks) {
  WriteSql(json, dag.sql, kQueryBytes);
  WriteFailure(json, FailureOf(dag));
  json.Text("tez_version", dag.tez_version);
  WriteCounters(json, dag.counters.all, blocks);
  WriteSettings(json, dag, blocks);
  json.Objects("vertices", dag.vertices, [&](const Vertex& vertex) {
    WriteInput(json, vertex);
    if (HoldsOnlyScans(vertex)) return void(json.Member("only_scans", true));
    const std::optional<int64_t> ready_at = InputsReadyAt(dag, vertex);
    json.Member("slots", vertex.available_slots)
        .Member("started_at", vertex.started_at)
        .Member("ready_at", ready_at)
        .Member("init_ms", vertex.init_ms)
        .Member("path_ms", vertex.name.empty() ? 0 : PathMsOf(dag, vertex.name))
        .Member("failed_attempts", vertex.failed_attempts);
    if (!IsBystander(vertex.diagnostics.value_or(""))) WriteCause(json, vertex.diagnostics);
    WriteDerivation(json, dag, vertex);
    WriteCounters(json, vertex.counters.all, blocks);
    WriteNotableTasks(json, TaskTimes(vertex, ready_at));
    if (std::ssize(vertex.task_list) > max_tasks) return;
    max_tasks -= std::ssize(vertex.task_list);
    WriteTimeline(json, vertex.task_list);
    if (const auto waves = WavesAsRun(vertex, ready_at)) WriteWaves(json, *waves);
  });
}

void WriteFailedQuery(JsonWriter& json, const Query& query) {
  json.Member("id", query.id)
      .Member("without_dag", true)
      .Text("query", Abridged(query.sql, kTitleCharacters))
      .Text("user", query.user)
      .Text("state", query.outcome.state)
      .Member("ms", query.duration_ms)
      .Member("at", query.when());
  WriteSql(json, query.sql, kFailedQueryBytes);
  const std::optional<Failure> failure = FailureOf(query);
  WriteCauseOfRun(json, failure);
  WriteFailure(json, failure);
}

void WriteFinding(JsonWriter& json, const Finding& finding) {
  json.Member("rule", finding.rule)
      .Member("severity", Name(finding.severity))
      .Member("dag", finding.run_id())
      .Text("vertex", finding.vertex)
      .Member("message", finding.message)
      .Member("advice", finding.advice);
  json.Objects("evidence", finding.evidence, [&](const Evidence& evidence) {
    json.Member("name", evidence.name)
        .Member("amount", evidence.Amount())
        .Member("basis", Name(evidence.basis))
        .Text("cite", evidence.at.Cite());
  });
}

}  // namespace tezlens

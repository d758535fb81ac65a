#include "src/share/sharer.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <type_traits>

#include "rules/audit/shape.h"
#include "rules/checks/check.h"
#include "src/share/vocabulary.h"

namespace tezlens {
namespace {

template <typename T>
concept Textless = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <Textless T, typename Move>
T Copy(T value, const Move& /*move*/) {
  return value;
}

template <Textless T, typename Move>
std::optional<T> Copy(const std::optional<T>& value, const Move& /*move*/) {
  return value;
}

template <Textless T, typename Move>
Fact<T> Copy(const Fact<T>& fact, const Move& move) {
  return fact ? Fact<T>(*fact, move(fact.at)) : Fact<T>();
}

}  // namespace

template <typename Struct, typename... Members>
Struct Sharer::Numbers(const Struct& from, Members Struct::*... members) {
  const auto move = [this](const Position& at) { return Shared(at); };
  Struct to;
  ((to.*members = Copy(from.*members, move)), ...);
  return to;
}

Dag Sharer::Shared(const Dag& dag) {
  Dag to = Numbers(dag, &Dag::anonymous, &Dag::attempt, &Dag::started_at, &Dag::duration_ms,
                   &Dag::clock_time, &Dag::stands_for_query);
  // A made-up id holds a hash of the lines, or the query's id.
  to.id = dag.anonymous ? names_.Of("run", dag.id) : Id("run", dag.id);
  to.application_id = Id("app", dag.application_id);
  to.tez_version = KnownVersion(dag.tez_version);
  to.query_id = names_.Of("id", dag.query_id);
  to.sql = Sql(dag.sql);
  if (dag.sql.empty()) to.name = names_.Of("query", ShapeOf(dag));
  to.user = names_.Of("user", dag.user);
  to.queue = names_.Of("queue", dag.queue);
  to.state = Filtered(dag.state, KnownState);
  to.diagnostics = Filtered(dag.diagnostics, KnownFailures);
  to.outcome = Shared(dag.outcome);
  to.counters = Shared(dag.counters);
  for (const StatedSetting& setting : dag.stated_settings) {
    if (!IsPlainSetting(setting.key, setting.value)) continue;
    to.stated_settings.push_back({setting.key, setting.value, setting.of_dag, Shared(setting.at)});
  }
  for (const Vertex& vertex : dag.vertices) to.vertices.push_back(Shared(vertex));
  CheckDag(to);
  return to;
}

Query Sharer::Shared(const Query& query) {
  Query to = Numbers(query, &Query::clock_time, &Query::duration_ms);
  to.id = names_.Of("id", query.id);
  to.sql = Sql(query.sql);
  to.user = names_.Of("user", query.user);
  to.outcome = Shared(query.outcome);
  return to;
}

Outcome Sharer::Shared(const Outcome& outcome) {
  Outcome to = Numbers(outcome, &Outcome::cancelled);
  to.state = KnownState(outcome.state);
  to.error = Filtered(outcome.error, KnownFailures);
  return to;
}

Vertex Sharer::Shared(const Vertex& vertex) {
  using V = Vertex;
  Vertex to =
      Numbers(vertex, &V::index, &V::route, &V::adopted_nameless_lines, &V::orc, &V::input_files,
              &V::input_splits, &V::preferred_split_size, &V::source_groups, &V::pruned_splits,
              &V::headroom_mb, &V::headroom_age_ms, &V::llap, &V::task_memory_mb,
              &V::available_slots, &V::waves, &V::estimated_tasks, &V::desired_splits,
              &V::length_per_group, &V::total_length, &V::split_groups, &V::planned_tasks,
              &V::parallelism, &V::tasks, &V::init_ms, &V::started_at, &V::duration_ms,
              &V::failed_attempts, &V::init_failed, &V::ambiguous, &V::custom_manager, &V::hive4);
  to.name = VertexName(vertex.name);
  to.id = Id("vertex_id", vertex.id);
  to.state = Filtered(vertex.state, KnownState);
  to.diagnostics = Filtered(vertex.diagnostics, KnownFailures);
  to.reduction = Shared(vertex.reduction);
  to.counters = Shared(vertex.counters);
  for (const std::string& name : vertex.upstream) to.upstream.push_back(VertexName(name));
  for (const Input& input : vertex.inputs) to.inputs.push_back(Shared(input));
  for (const Pruning& pruning : vertex.pruning) to.pruning.push_back(Shared(pruning));
  for (const Grouping& grouping : vertex.groupings) to.groupings.push_back(Shared(grouping));
  for (const Task& task : vertex.task_list) to.task_list.push_back(Shared(task));
  return to;
}

Input Sharer::Shared(const Input& input) {
  Input to = Numbers(input, &Input::directories);
  to.table = names_.Of("table", input.table);
  to.alias = names_.Of("alias", input.alias);
  for (const std::string& path : input.paths) to.paths.push_back(Path(path));
  return to;
}

Pruning Sharer::Shared(const Pruning& pruning) {
  Pruning to = Numbers(pruning, &Pruning::kind, &Pruning::directories_kept,
                       &Pruning::directories_pruned, &Pruning::waited_ms);
  to.alias = names_.Of("alias", pruning.alias);
  to.filter = names_.Of("filter", pruning.filter);
  for (const std::string& name : pruning.waited_for) to.waited_for.push_back(VertexName(name));
  to.at = Shared(pruning.at);
  return to;
}

Grouping Sharer::Shared(const Grouping& grouping) {
  using G = Grouping;
  Grouping to = Numbers(grouping, &G::pass, &G::bucket, &G::estimated_tasks, &G::input_splits,
                        &G::total_length, &G::seen_from_start, &G::adjustment, &G::requested,
                        &G::requested_length, &G::min_size, &G::max_size, &G::proposed,
                        &G::adjusted, &G::adjusted_total_length, &G::adjusted_input_splits,
                        &G::all_localhost, &G::unreached, &G::desired_splits, &G::length_per_group,
                        &G::locations, &G::splits_per_location, &G::splits_in_group, &G::by_length,
                        &G::by_count, &G::node_local_only, &G::closing_desired, &G::closing_splits,
                        &G::created, &G::hive_splits, &G::hive_groups);
  to.rack_phase = Shared(grouping.rack_phase);
  to.small_phase = Shared(grouping.small_phase);
  return to;
}

PackingPhase Sharer::Shared(const PackingPhase& phase) {
  return Numbers(phase, &PackingPhase::splits_done, &PackingPhase::groups_made,
                 &PackingPhase::length_per_group);
}

Reduction Sharer::Shared(const Reduction& reduction) {
  using R = Reduction;
  return Numbers(reduction, &R::origin, &R::estimate, &R::auto_parallel, &R::target_bytes,
                 &R::min_tasks, &R::expected_bytes, &R::decision, &R::before, &R::after,
                 &R::wanted);
}

Counters Sharer::Shared(const Counters& counters) {
  using C = Counters;
  return Numbers(counters, &C::bytes_read, &C::split_bytes, &C::input_records, &C::output_bytes,
                 &C::shuffle_bytes, &C::cpu_ms, &C::gc_ms);
}

Task Sharer::Shared(const Task& task) {
  Task to =
      Numbers(task, &Task::index, &Task::retried, &Task::scheduled_at, &Task::started_at,
              &Task::finished_at, &Task::bytes_read, &Task::split_bytes, &Task::shuffle_bytes);
  to.state = KnownState(task.state);
  to.at = Shared(task.at);
  return to;
}

Position Sharer::Shared(const Position& position) {
  if (!position.source) return {};
  if (position.source != source_) {
    source_ = position.source;
    shared_source_ = std::make_shared<const std::string>(names_.Of("file", *source_));
  }
  return {shared_source_, position.line};
}

Fact<std::string> Sharer::Filtered(const Fact<std::string>& fact,
                                   std::string (*known)(std::string_view)) {
  if (!fact) return {};
  return {known(*fact), Shared(fact.at)};
}

std::string Sharer::Id(const std::string& kind, const std::string& id) {
  return IsNumericId(id) ? id : names_.Of(kind, id);
}

std::string Sharer::VertexName(const std::string& name) {
  return IsHiveVertexName(name) ? name : names_.Of("vertex", name);
}

std::string Sharer::Path(const std::string& path) {
  static const RE2 uri(R"(^(\w+)://([^/]*))");
  std::string whole = "/" + names_.Of("path", path);
  std::string scheme;
  std::string host;
  if (!RE2::PartialMatch(path, uri, &scheme, &host)) return whole;
  return KnownScheme(scheme) + "://" + names_.Of("host", host) + whole;
}

/// Queries of one shape keep one shape, so that the audit groups and compares the same runs.
std::string Sharer::Sql(const std::string& sql) {
  std::string shape = names_.Of("query", QueryShape(sql));
  if (shape.empty()) return shape;
  const int64_t variant = names_.Ordinal(shape, sql);
  return variant == 1 ? shape : fmt::format("{} /* variant {} */", shape, variant);
}

}  // namespace tezlens

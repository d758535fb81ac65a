#include "src/share/sharer.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <type_traits>

#include "rules/checks/check.h"
#include "rules/failures/diagnostics.h"
#include "rules/path/critical_path.h"
#include "rules/shape.h"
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

template <typename Entity, typename... Members>
Entity Sharer::Columns(const ColumnTable<Entity>& table, const Entity& from, Members... members) {
  [[maybe_unused]] const auto move = [this](const Position& at) { return Shared(at); };
  Entity to;
  ((to.*members = Copy(from.*members, move)), ...);
  ShareColumns(table, from, to, *this);
  return to;
}

Dag Sharer::Shared(const Dag& dag) {
  Dag to = Columns(DagColumns(), dag, &Dag::anonymous, &Dag::started_at, &Dag::clock_time,
                   &Dag::stands_for_query, &Dag::submitted_at, &Dag::application_submitted_at,
                   &Dag::am_launched_at);
  if (dag.sql.empty()) to.name = names_.Of("query", ShapeOf(dag));
  to.withheld_query = dag.query_traits();
  to.outcome = Shared(dag.outcome);
  to.counters.all = Shared(dag.counters.all);
  to.query_phases = Shared(dag.query_phases);
  to.session_settings = Shared(dag.session_settings);
  to.query_settings = Shared(dag.query_settings);
  for (const StatedSetting& setting : dag.stated_settings) {
    if (!IsPlainSetting(setting.key, setting.value)) continue;
    to.stated_settings.push_back({setting.key, setting.value, setting.of_dag, Shared(setting.at)});
  }
  for (const Vertex& vertex : dag.vertices) to.vertices.push_back(Shared(vertex));
  for (const Edge& edge : dag.edges) to.edges.push_back(Columns(EdgeColumns(), edge));
  for (const YarnContainer& container : dag.containers) {
    to.containers.push_back(Columns(ContainerColumns(), container, &YarnContainer::stopped_at));
    to.containers.back().at = Shared(container.at);
  }
  for (const YarnContainer& container : dag.unused_containers)
    to.unused_containers.push_back(
        Columns(ContainerColumns(), container, &YarnContainer::stopped_at));
  CheckDag(to);
  if (!dag.critical_path.empty()) TraceDag(to);
  return to;
}

Query Sharer::Shared(const Query& query) {
  Query to = Columns(QueryColumns(), QueryRow{query}, &Query::clock_time, &Query::started_at);
  to.outcome = Shared(query.outcome);
  to.phases = Shared(query.phases);
  return to;
}

SettingValues Sharer::Shared(const SettingValues& given) {
  SettingValues to;
  for (const auto& [key, value] : given) {
    const std::string flags = MemoryFlagsOf(key, value);
    to.Set(key, flags.empty() ? value : flags);
  }
  return to;
}

std::vector<QueryPhase> Sharer::Shared(const std::vector<QueryPhase>& phases) {
  std::vector<QueryPhase> to;
  for (const QueryPhase& phase : phases) {
    to.push_back(Columns(PhaseColumns(), phase, &QueryPhase::clock_time));
    to.back().at = Shared(phase.at);
  }
  return to;
}

Outcome Sharer::Shared(const Outcome& outcome) {
  Outcome to = Numbers(outcome, &Outcome::cancelled);
  to.state = KnownState(outcome.state);
  if (outcome.error)
    to.error = {Shared(Sharing::kFailure, *outcome.error), Shared(outcome.error.at)};
  return to;
}

Vertex Sharer::Shared(const Vertex& vertex) {
  using V = Vertex;
  Vertex to =
      Columns(VertexColumns(), vertex, &V::orc, &V::preferred_split_size, &V::source_groups,
              &V::pruned_splits, &V::llap, &V::split_groups, &V::parallelism, &V::init_failed,
              &V::ambiguous, &V::custom_manager, &V::hive4, &V::summary_ms);
  to.reduction = Shared(vertex.reduction);
  to.counters.all = Shared(vertex.counters.all);
  to.counters.all_at = Shared(vertex.counters.all_at);
  for (const std::string& name : vertex.upstream)
    to.upstream.push_back(Shared(Sharing::kVertexName, name));
  for (const Input& input : vertex.inputs) to.inputs.push_back(Shared(input));
  for (const Pruning& pruning : vertex.pruning) to.pruning.push_back(Shared(pruning));
  for (const Grouping& grouping : vertex.groupings) to.groupings.push_back(Shared(grouping));
  to.task_list.reserve(vertex.task_list.size());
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
  Pruning to = Columns(PruningColumns(), pruning);
  for (const std::string& name : pruning.waited_for)
    to.waited_for.push_back(Shared(Sharing::kVertexName, name));
  to.at = Shared(pruning.at);
  return to;
}

Grouping Sharer::Shared(const Grouping& grouping) {
  using G = Grouping;
  Grouping to =
      Columns(GroupingColumns(), grouping, &G::pass, &G::seen_from_start, &G::adjustment,
              &G::requested, &G::requested_length, &G::min_size, &G::max_size, &G::proposed,
              &G::adjusted, &G::adjusted_total_length, &G::adjusted_input_splits, &G::all_localhost,
              &G::unreached, &G::locations, &G::splits_per_location, &G::splits_in_group,
              &G::by_length, &G::by_count, &G::node_local_only, &G::closing_desired,
              &G::closing_splits, &G::created, &G::hive_splits, &G::hive_groups);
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

Task Sharer::Shared(const Task& task) {
  Task to = Columns(TaskColumns(), task, &Task::retried, &Task::scheduled_at, &Task::started_at,
                    &Task::finished_at, &Task::first_scheduled_at);
  to.at = Shared(task.at);
  for (const Attempt& attempt : task.attempts) to.attempts.push_back(Shared(attempt));
  return to;
}

Attempt Sharer::Shared(const Attempt& attempt) {
  Attempt to = Columns(AttemptColumns(), attempt);
  to.caused_by = attempt.caused_by;
  to.data_events = attempt.data_events;
  to.counters = Shared(attempt.counters);
  to.at = Shared(attempt.at);
  return to;
}

/// Hive puts the names of tables into those of counters, and a UDF may count anything.
CounterList Sharer::Shared(const CounterList& counters) {
  if (!counters.names) return {};
  std::shared_ptr<const TextPairs>& names = counter_names_[counters.names_id];
  if (!names) {
    TextPairs shown;
    for (const auto& [group, name] : *counters.names)
      shown.emplace_back("", IsKnownCounter(group, name) ? name : names_.Of("counter", name));
    names = std::make_shared<const TextPairs>(std::move(shown));
  }
  return {counters.names_id, names, counters.values};
}

Configuration Sharer::Shared(const Configuration& configuration) {
  Configuration to{.whole = configuration.whole};
  for (const Configuration::Part& part : configuration.parts) {
    if (!part.settings) continue;
    TextPairs shown;
    for (const auto& [key, value] : *part.settings) {
      if (IsPlainSetting(key, value)) shown.emplace_back(key, value);
      if (std::string flags = MemoryFlagsOf(key, value); !flags.empty())
        shown.emplace_back(key, std::move(flags));
    }
    if (!shown.empty())
      to.parts.push_back({0, std::make_shared<const TextPairs>(std::move(shown)), Shared(part.at)});
  }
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

std::string Sharer::Shared(Sharing sharing, const std::string& text) {
  if (text.empty()) return "";
  switch (sharing) {
    case Sharing::kOmitted:
      return "";
    case Sharing::kId:
      // A made-up id holds a hash of the lines, or the query's id.
      return IsNumericId(text) ? text : names_.Of("run", text);
    case Sharing::kQueryId:
      return names_.Of("id", text);
    case Sharing::kUser:
      return names_.Of("user", text);
    case Sharing::kQueue:
      return names_.Of("queue", text);
    case Sharing::kHost:
      return names_.Of("host", text);
    case Sharing::kAlias:
      return names_.Of("alias", text);
    case Sharing::kFilter:
      return names_.Of("filter", text);
    case Sharing::kSql:
      return Sql(text);
    case Sharing::kVertexName:
      return IsHiveVertexName(text) ? text : names_.Of("vertex", text);
    case Sharing::kState:
      return KnownState(text);
    case Sharing::kTezWord:
      return KnownTezWord(text);
    case Sharing::kPhase:
      return KnownPhase(text);
    case Sharing::kVersion:
      return KnownVersion(text);
    case Sharing::kFailure:
      return WithCause(KnownFailures(text), ReadDiagnostics(text));
  }
  return "";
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

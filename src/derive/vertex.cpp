#include "src/derive/vertex.h"

#include <algorithm>
#include <array>

#include "parsers/text.h"

namespace tezlens {
namespace {

/// Chooses among the counts that the sources give a vertex.
class Counts {
 public:
  void Add(const Observation& line) {
    const auto origin = static_cast<size_t>(line.origin);
    finished_[origin] |= line.kind == EventKind::kVertexFinished;
    if (line.Number(Field::kTasks).value_or(-1) < 0) return;
    of_am_ += line.origin == Origin::kAmLog ? 1 : 0;
    const bool early = line.kind == EventKind::kPlannedTasks ||
                       line.kind == EventKind::kVertexInitialized ||
                       line.kind == EventKind::kVertexFinished;
    const Observation*& kept = (early ? early_ : late_)[origin];
    // The line that sets a count is cited in preference to the history event that repeats it.
    if (kept == nullptr || early || kept->Number(Field::kTasks) != line.Number(Field::kTasks) ||
        line.kind == EventKind::kParallelism) {
      kept = &line;
    }
    if (line.kind == EventKind::kProgress && first_progress_ == nullptr) first_progress_ = &line;
  }

  const Observation* OfAm() const { return late_[0] != nullptr ? late_[0] : early_[0]; }

  /// By rank of source. A count from before auto-reduce is final only if its source saw the end.
  const Observation* Final() const {
    for (size_t origin = 0; origin < late_.size(); ++origin) {
      if (late_[origin] != nullptr) return late_[origin];
      if (finished_[origin] && early_[origin] != nullptr) return early_[origin];
    }
    const auto* early =
        std::ranges::find_if(early_, [](const Observation* line) { return line != nullptr; });
    return early == early_.end() ? nullptr : *early;
  }

  int of_am() const { return of_am_; }
  const Observation* first_progress() const { return first_progress_; }

 private:
  std::array<const Observation*, 4> early_{};
  std::array<const Observation*, 4> late_{};
  std::array<bool, 4> finished_{};
  int of_am_ = 0;
  const Observation* first_progress_ = nullptr;
};

void ReadReduction(Scopes& scopes, const Observation& line, Reduction& reduction) {
  const auto number = [&](Field field) { return scopes.NumberOf(line, field); };
  Update(reduction.auto_parallel, scopes.FlagOf(line, Field::kEnabled));
  Update(reduction.target_bytes, number(Field::kTargetBytes));
  Update(reduction.min_tasks, number(Field::kMinTasks));
  Update(reduction.expected_bytes, number(Field::kBytes));
  Update(reduction.before, number(Field::kPrevious));
  Update(reduction.after, number(Field::kTasks));
  Update(reduction.wanted, number(Field::kDesired));
  if (line.kind == EventKind::kReduced) reduction.decision = Reduction::Decision::kReduced;
  if (line.kind == EventKind::kNotReduced) reduction.decision = Reduction::Decision::kEnoughInput;
  if (line.kind == EventKind::kNotHalved) reduction.decision = Reduction::Decision::kLessThanHalf;
  if (ScopeOf(line.kind) == EventScope::kVertex)
    Default(reduction.auto_parallel, {true, scopes.At(line)});
}

/// State, times and counters. The first line to give one counts, so call it best source first.
void ReadOutcome(Scopes& scopes, const Observation& line, Vertex& vertex) {
  Default(vertex.state, StateOf(scopes, line));
  Default(vertex.diagnostics, scopes.TextOf(line, Field::kDiagnostics));
  Default(vertex.started_at, line.Number(Field::kStartedAt));
  Default(vertex.init_ms, Elapsed(line, Field::kInitRequestedAt, Field::kInitedAt));
  Default(vertex.failed_attempts, scopes.NumberOf(line, Field::kFailedAttempts));
  if (line.kind != EventKind::kVertexFinished && line.kind != EventKind::kProgress) return;
  if (line.kind == EventKind::kProgress)
    Default(vertex.summary_ms, scopes.NumberOf(line, Field::kDurationMs));
  ReadCounters(scopes, line, vertex.counters);
  // For one of Hive's scans, Tez's records may be batches or broadcast rows.
  if (!vertex.name.empty() && !vertex.name.starts_with("Map ") && vertex.name != "File Merge")
    Default(vertex.counters.input_records, scopes.NumberOf(line, Field::kRecordsRead));
}

/// What a vertex's lines say about how it gets its count.
struct Signs {
  bool count_at_run_time = false;
  bool shuffles = false;
  bool has_initializer = false;
  std::string_view manager;
  std::string_view initializer;
};

Route RouteOf(const Vertex& vertex, const Signs& signs) {
  if (Contains(signs.manager, "CustomPartitionVertex")) return Route::kBucketJoin;
  if (vertex.route != Route::kUnknown) return vertex.route;
  if (Contains(signs.initializer, "HiveSplitGenerator")) return Route::kHiveGrouping;
  if (Contains(signs.initializer, "MRInputAMSplitGenerator")) return Route::kTezGrouping;
  if (Contains(signs.initializer, "SplitDistributor")) return Route::kClientSplits;
  if (!vertex.groupings.empty() || signs.count_at_run_time) return Route::kUnknown;
  if (vertex.name.starts_with("Reducer") || (signs.shuffles && !signs.has_initializer))
    return Route::kReducer;
  if (Contains(signs.manager, "ImmediateStart")) return Route::kClientSplits;
  if (!vertex.planned_tasks) return Route::kUnknown;
  const bool reads = signs.has_initializer || vertex.name.starts_with("Map");
  return reads ? Route::kClientSplits : Route::kReducer;
}

void ReadLine(Scopes& scopes, const Observation& line, const std::vector<SplitPass>& passes,
              Vertex& vertex, Signs& signs) {
  const auto number = [&](Field field) { return scopes.NumberOf(line, field); };
  switch (line.kind) {
    case EventKind::kTaskMemory:
      return Update(vertex.task_memory_mb, number(Field::kMemoryMb));
    case EventKind::kCountAtRunTime:
      signs.count_at_run_time = true;
      return;
    case EventKind::kPlannedTasks:
      return Default(vertex.planned_tasks, number(Field::kTasks));
    case EventKind::kVertexManager:
      signs.manager = line.Text(Field::kClass);
      signs.shuffles |= Contains(signs.manager, "Shuffle");
      return;
    case EventKind::kInitializerFailed:
    case EventKind::kInitializerError:
      vertex.init_failed = true;
      [[fallthrough]];
    case EventKind::kVertexSeen:
    case EventKind::kInitializerClass:
    case EventKind::kInitializerStarted:
      if (const std::string alias(line.Text(Field::kInput)); !alias.empty()) {
        signs.has_initializer = true;
        if (!line.Text(Field::kClass).empty()) signs.initializer = line.Text(Field::kClass);
        if (vertex.inputs.size() == 1) Default(vertex.inputs.front().alias, alias);
        if (std::ranges::count(vertex.inputs, alias, &Input::alias) == 0 &&
            std::ranges::count(passes, alias, &SplitPass::input) == 0)
          vertex.inputs.push_back({alias});
      }
      return;
    case EventKind::kParallelism:
      // Tez 0.7.0 prints the new count as the old one too.
      if (line.Number(Field::kPrevious) > line.Number(Field::kTasks)) {
        Default(vertex.reduction.before, number(Field::kPrevious));
        signs.shuffles |= signs.manager.empty();
      }
      return;
    case EventKind::kVertexInitialized:
      vertex.llap |= !line.Text(Field::kClass).empty();
      return;
    case EventKind::kReduced:
    case EventKind::kNotReduced:
    case EventKind::kNotHalved:
    case EventKind::kShuffleSettings:
    case EventKind::kExpectedOutput:
      signs.shuffles = true;
      return ReadReduction(scopes, line, vertex.reduction);
    case EventKind::kVertexFinished:
    case EventKind::kProgress:
      // Hive counts the paths of splits, and all those of an Iceberg table have the table's.
      if (line.Number(Field::kFiles) != 1) Default(vertex.input_files, number(Field::kFiles));
      return Default(vertex.input_splits, number(Field::kSplits));
    default:
      return;
  }
}

void ChooseCounts(Scopes& scopes, const Lines& lines, const Signs& signs, Vertex& vertex) {
  Counts counts;
  for (const Observation* line : lines) counts.Add(*line);
  const auto tasks = [&](const Observation* line) {
    return line == nullptr ? Number() : scopes.NumberOf(*line, Field::kTasks);
  };
  vertex.parallelism = tasks(counts.OfAm());
  vertex.tasks = tasks(counts.Final());
  Default(vertex.tasks, vertex.split_groups);
  if (!vertex.tasks && vertex.route != Route::kBucketJoin) {
    const auto is_done = [](const Grouping& g) { return g.Made().has_value(); };
    const bool all_seen = vertex.source_groups.value_or(0) <= std::ssize(vertex.groupings);
    if (all_seen && std::ranges::all_of(vertex.groupings, is_done)) {
      for (const Grouping& grouping : vertex.groupings) AddTo(vertex.tasks, grouping.Made());
    }
  }
  // Hive's counter of grouped splits is the last resort: a bucket join runs another number of
  // tasks.
  for (const Observation* line : lines) {
    if (line->kind == EventKind::kProgress && vertex.route != Route::kBucketJoin)
      Default(vertex.tasks, scopes.NumberOf(*line, Field::kGroups));
  }
  if (signs.count_at_run_time) vertex.planned_tasks = {};
  if (vertex.route != Route::kReducer && vertex.route != Route::kClientSplits) return;
  // One line cannot be checked against itself.
  if (counts.of_am() < 2) vertex.parallelism = {};
  for (const Observation* line : lines) {
    if (line->kind == EventKind::kVertexInitialized && line->Number(Field::kTasks) >= 0)
      Default(vertex.planned_tasks, tasks(line));
  }
  Default(vertex.planned_tasks, vertex.reduction.before);
  // The client's first report may come after the cut, so it counts only if a cut followed.
  const Number first = tasks(counts.first_progress());
  if (first && *first > vertex.tasks.value_or(0)) Default(vertex.planned_tasks, first);
}

}  // namespace

Vertex DeriveVertex(Scopes& scopes, const VertexLines& own, const Application& application,
                    std::optional<int64_t> recovered_at) {
  Vertex vertex;
  vertex.name = own.name;
  if (own.index >= 0) vertex.index = own.index;
  vertex.adopted_nameless_lines = own.adopted;
  SplitTimes times = DeriveSplits(scopes, own.passes, vertex);

  Signs signs;
  Lines current;
  Number requested_memory;
  for (const Observation* line : own.lines) {
    // What an earlier AM attempt made of its own splits no longer holds.
    const bool outcome = line->Number(Field::kTasks) || line->kind == EventKind::kVertexFinished ||
                         line->kind == EventKind::kInitializerFailed ||
                         line->kind == EventKind::kInitializerError;
    if (times.repeated && outcome && line->origin == Origin::kAmLog && line->Time() &&
        line->Time() < times.began)
      continue;
    current.push_back(line);
    ReadLine(scopes, *line, own.passes, vertex, signs);
    if (line->kind == EventKind::kTaskRequest)
      Default(requested_memory, scopes.NumberOf(*line, Field::kMemoryMb));
    if (own.passes.empty() && line->origin == Origin::kAmLog && line->Time()) {
      times.sized = line->time;
      times.attempt = line->id.attempt;
    }
  }
  Default(vertex.task_memory_mb, requested_memory);
  vertex.route = RouteOf(vertex, signs);
  vertex.custom_manager = !signs.manager.empty() && !Contains(signs.manager, "RootInput");
  ChooseCounts(scopes, current, signs, vertex);

  // The best source first, and of each the latest line. But the client's word that the vertex
  // failed is final, and of its copies a later one may be cut off.
  std::ranges::reverse(current);
  std::ranges::stable_sort(current, {}, [](const Observation* line) {
    if (line->kind != EventKind::kVertexFailed)
      return std::tuple(line->origin, int64_t{1}, int64_t{0});
    return std::tuple(line->origin, -int64_t{std::ssize(line->Text(Field::kDiagnostics))},
                      line->line);
  });
  std::optional<int64_t> finished_at;
  for (const Observation* line : current) {
    if (!Has(line->kind, kVertexOutcome)) continue;
    ReadOutcome(scopes, *line, vertex);
    Default(finished_at, line->Number(Field::kFinishedAt));
  }
  if (vertex.started_at && finished_at >= vertex.started_at)
    vertex.duration_ms = *finished_at - *vertex.started_at;
  vertex.init_failed |=
      vertex.diagnostics && Contains(*vertex.diagnostics, "ROOT_INPUT_INIT_FAILURE");
  if (vertex.init_failed && !vertex.failed()) vertex.state = {"FAILED", vertex.diagnostics.at};

  application.FillHeadroom(times, recovered_at && times.sized >= recovered_at, vertex);
  return vertex;
}

}  // namespace tezlens

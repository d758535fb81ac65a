#include "src/derive/splits.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "parsers/text.h"
#include "src/derive/groupings.h"

namespace tezlens {
namespace {

Fact<float> WavesOf(Scopes& scopes, const Observation& line) {
  const std::string_view text = line.Text(Field::kWaves);
  float waves = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), waves).ec != std::errc()) return {};
  return {waves, scopes.At(line)};
}

bool IsOfManager(const SplitPass& pass) {
  return std::ranges::any_of(pass.lines,
                             [](const Observation* line) { return Has(line->kind, kBucketJoin); });
}

void ReadInput(Scopes& scopes, const SplitPass& pass, Vertex& vertex) {
  Input input{.alias = std::string(pass.input)};
  // A side input bears the name of a vertex that Hive merged away, and not its scan's.
  const auto alias = std::ranges::find(pass.lines, EventKind::kAlias, &Observation::kind);
  if (alias != pass.lines.end() && pass.input.starts_with("Map "))
    input.alias = (*alias)->Text(Field::kInput);
  std::set<std::string_view> seen;
  Number listed;
  for (const Observation* line : pass.lines) {
    if (ScopeOf(line->kind) != EventScope::kListing) continue;
    const std::string_view path = line->Text(Field::kPath);
    const bool is_new = !path.empty() && seen.insert(path).second;
    if (is_new) input.paths.emplace_back(path);
    if (is_new && line->kind == EventKind::kInputDirectory) AddTo(listed, {1, scopes.At(*line)});
    Update(input.directories, scopes.NumberOf(*line, Field::kDirectories));
  }
  Default(input.directories, listed);
  if (!input.paths.empty()) input.table = TableOf(input.paths.front());
  const bool known =
      std::ranges::find(vertex.inputs, input.alias, &Input::alias) != vertex.inputs.end();
  if (!known && !(input.alias.empty() && input.paths.empty()))
    vertex.inputs.push_back(std::move(input));
}

void ReadDynamicPruning(Scopes& scopes, const SplitPass& pass, Vertex& vertex) {
  Pruning pruning{
      .kind = Pruning::kDynamic, .alias = std::string(pass.input), .directories_pruned = 0};
  std::optional<int64_t> began;
  bool done = false;
  for (const Observation* line : pass.lines) {
    if (!Has(line->kind, kDynamicPruning)) continue;
    if (!pruning.at.source) pruning.at = scopes.At(*line);
    const std::string source(line->Text(Field::kSource));
    if (!source.empty() && std::ranges::count(pruning.waited_for, source) == 0)
      pruning.waited_for.push_back(source);
    if (line->kind == EventKind::kPruningWait) began = line->Time();
    if (line->kind == EventKind::kPrunedPath) ++*pruning.directories_pruned;
    if (line->kind == EventKind::kPruningDone && began && line->Time())
      pruning.waited_ms = line->time - *began;
    done |= line->kind == EventKind::kPruningDone;
  }
  if (!pruning.at.source) return;
  if (!done && pruning.directories_pruned == 0) pruning.directories_pruned.reset();
  if (!vertex.inputs.empty()) pruning.directories_kept = vertex.inputs.back().directories;
  vertex.pruning.push_back(std::move(pruning));
}

void ReadCounts(Scopes& scopes, const SplitPass& pass, Vertex& vertex) {
  Number splits;
  Number orc_files;
  Number files;
  for (const Observation* line : pass.lines) {
    const auto number = [&](Field field) { return scopes.NumberOf(*line, field); };
    switch (line->kind) {
      case EventKind::kInputFiles:
        AddTo(files, number(Field::kFiles));
        break;
      case EventKind::kOrcFiles:
        vertex.orc = true;
        AddTo(orc_files, number(Field::kFiles));
        break;
      case EventKind::kRawSplits:
        Default(splits, number(Field::kSplits));
        break;
      case EventKind::kCombinedSplits:
        vertex.route = Route::kUngrouped;
        splits = vertex.split_groups = number(Field::kSplits);
        break;
      case EventKind::kPreferredSize:
        vertex.preferred_split_size = number(Field::kBytes);
        break;
      case EventKind::kSlots:
        splits = number(Field::kSplits);
        [[fallthrough]];
      case EventKind::kBucketSlots:
      case EventKind::kTezRequest:
        Update(vertex.available_slots, number(Field::kSlots));
        Update(vertex.headroom_mb, number(Field::kHeadroomMb));
        Update(vertex.task_memory_mb, number(Field::kMemoryMb));
        Update(vertex.estimated_tasks, number(Field::kEstimate));
        Update(vertex.waves, WavesOf(scopes, *line));
        if (line->kind == EventKind::kTezRequest) {
          vertex.route =
              line->Number(Field::kEnabled) == 0 ? Route::kUngrouped : Route::kTezGrouping;
        }
        break;
      case EventKind::kPrunedSplit:
        AddTo(vertex.pruned_splits, {1, scopes.At(*line)});
        break;
      case EventKind::kSourceGroups:
        // Hive logs its counter after raising it.
        if (!IsOfManager(pass)) vertex.source_groups = {};
        AddTo(vertex.source_groups, {*number(Field::kGroups) - 1, scopes.At(*line)});
        break;
      case EventKind::kSplitGroups:
        vertex.split_groups = number(Field::kGroups);
        break;
      case EventKind::kBucketTasks:
        if (!pass.Has(EventKind::kBucketSideInput)) vertex.split_groups = number(Field::kTasks);
        break;
      default:
        break;
    }
  }
  // ORC counts only the files whose footers it read, so 0 says nothing of the rest.
  if (orc_files.value_or(0) > 0) AddTo(files, orc_files);
  AddTo(vertex.input_files, files);
  AddTo(vertex.input_splits, splits);
}

/// Unknown unless every source group logs it: a part would pass for the whole.
Number SumOf(const Vertex& vertex, Number Grouping::*member) {
  if (vertex.source_groups > std::ssize(vertex.groupings)) return {};
  Number sum;
  for (const Grouping& grouping : vertex.groupings) {
    if (grouping.pass == Grouping::kSecond) continue;
    if (!(grouping.*member)) return {};
    AddTo(sum, grouping.*member);
  }
  return sum;
}

void SumGroupings(Vertex& vertex) {
  const Number estimated = SumOf(vertex, &Grouping::estimated_tasks);
  vertex.desired_splits = SumOf(vertex, &Grouping::desired_splits);
  vertex.total_length = SumOf(vertex, &Grouping::total_length);
  if (vertex.groupings.size() == 1) {
    Grouping& only = vertex.groupings.front();
    vertex.length_per_group = only.length_per_group;
    if (vertex.route == Route::kTezGrouping) only.estimated_tasks = vertex.estimated_tasks;
  }
  Update(vertex.estimated_tasks, estimated);
  Default(vertex.input_splits, SumOf(vertex, &Grouping::input_splits));
}

/// Hive logs an estimate for every call of a bucket join but those of the second pass.
void MarkPasses(const SplitPass& pass, std::vector<Grouping>& groupings) {
  const bool side = pass.Has(EventKind::kBucketSideInput);
  const bool estimates = pass.Has(EventKind::kEstimate);
  for (Grouping& grouping : groupings) {
    if (side) grouping.pass = Grouping::kSideInput;
    if (!side && estimates && !grouping.estimated_tasks) grouping.pass = Grouping::kSecond;
  }
}

/// Puts the input that decides a bucket join's count first.
void PutMainInputFirst(const std::vector<SplitPass>& passes, Vertex& vertex) {
  for (const SplitPass& pass : passes) {
    if (!pass.Has(EventKind::kBucketTasks)) continue;
    std::ranges::stable_partition(vertex.inputs,
                                  [&](const Input& input) { return input.alias == pass.input; });
  }
}

}  // namespace

std::string TableOf(std::string_view path) {
  if (const size_t equals = path.find('='); equals != kNpos)
    path = path.substr(0, path.rfind('/', equals));
  while (path.ends_with('/')) path.remove_suffix(1);
  return std::string(path.substr(path.rfind('/') + 1));
}

SplitTimes DeriveSplits(Scopes& scopes, const std::vector<SplitPass>& passes, Vertex& vertex) {
  SplitTimes times;
  int grouped_passes = 0;
  bool hive_lines = false;
  for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
    // A restarted AM runs the initializer again, and only its pass counts.
    const auto repeats = [&](const SplitPass& later) {
      return IsOfManager(later) == IsOfManager(*pass) &&
             (later.input == pass->input || later.input.empty() || pass->input.empty());
    };
    if (std::any_of(pass + 1, passes.end(), repeats)) {
      times.repeated = true;
      continue;
    }
    vertex.ambiguous |= pass->ambiguous;
    const auto initializes = [&](const SplitPass& other) {
      return !IsOfManager(other) && other.input == pass->input;
    };
    if (!IsOfManager(*pass) || std::ranges::none_of(passes, initializes))
      ReadInput(scopes, *pass, vertex);
    ReadDynamicPruning(scopes, *pass, vertex);
    ReadCounts(scopes, *pass, vertex);
    hive_lines |= pass->Has(EventKind::kSlots) || pass->Has(EventKind::kEstimate) ||
                  pass->Has(EventKind::kPreferredSize) || pass->Has(EventKind::kSplitGroups) ||
                  pass->Has(EventKind::kGroupSummary);
    // Grep can leave a call's first line and drop its adjustment, but hardly these as well.
    const bool unfiltered = pass->started != nullptr && (pass->Has(EventKind::kSourceGroups) ||
                                                         pass->Has(EventKind::kTezRequest));
    std::vector<Grouping> groupings = DeriveGroupings(scopes, pass->lines);
    if (IsOfManager(*pass)) MarkPasses(*pass, groupings);
    grouped_passes += groupings.empty() ? 0 : 1;
    for (Grouping& grouping : groupings) {
      grouping.seen_from_start &= unfiltered;
      vertex.groupings.push_back(std::move(grouping));
    }

    const Observation* first = pass->started != nullptr ? pass->started : pass->lines.front();
    const auto slots = std::ranges::find(pass->lines, EventKind::kSlots, &Observation::kind);
    Default(times.began, first->Time());
    times.sized = (slots != pass->lines.end() ? *slots
                   : pass->lines.empty()      ? first
                                              : pass->lines.back())
                      ->Time();
    times.attempt = first->id.attempt;
  }
  if (std::ranges::any_of(passes, IsOfManager)) {
    vertex.route = Route::kBucketJoin;
    // Tez's own generator logs a request too, but leaves the grouping to the join.
    vertex.estimated_tasks = {};
    PutMainInputFirst(passes, vertex);
  } else if (vertex.route == Route::kUnknown && hive_lines) {
    vertex.route = Route::kHiveGrouping;
  }
  vertex.ambiguous |= grouped_passes > 1 && vertex.route != Route::kBucketJoin;
  SumGroupings(vertex);
  return times;
}

}  // namespace tezlens

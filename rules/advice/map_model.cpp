#include "rules/advice/map_model.h"

#include <fmt/core.h>

#include <cmath>

#include "rules/model/arithmetic.h"
#include "rules/model/file_splits.h"
#include "rules/model/java.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// S3A's, the smallest default of any file system.
constexpr int64_t kSmallestBlock = 32 << 20;

int64_t Scaled(int64_t value, double factor) {
  return factor == 1 ? value : java::Cast<int64_t>(static_cast<double>(value) * factor);
}

/// Numbers that no real log holds are treated as not logged, which keeps the models' sums in range.
std::optional<int64_t> Within(const std::optional<int64_t>& number, int64_t least,
                              int64_t most = INT32_MAX) {
  return number && *number >= least && *number <= most ? number : std::nullopt;
}

/// Sets `value`, which comes in as the default, to the limit's value or to a guess at it.
SizeLimit ReadLimit(const Vertex& vertex, const SettingValues& known, std::string_view key,
                    int64_t& value, int64_t most = INT64_MAX) {
  if (known.Read(key, value) && known.States(key)) return {SizeLimit::kKnown, value, value};
  SizeLimit limit{.from_am = known.Presumed(key)};
  const Setting* setting = vertex.FindSetting(key);
  if (setting != nullptr) {
    limit.low = std::max<int64_t>(setting->low.value_or(1), 1);
    limit.high = std::max(setting->high.value_or(INT64_MAX), limit.low);
  }
  limit.high = std::clamp(most, limit.low, limit.high);
  // The preferred split size says more than a default does.
  const bool hinted =
      key == kMinSizeKey && setting != nullptr && setting->basis == Setting::kAssumed;
  if (value >= limit.low && value <= limit.high && (!hinted || limit.from_am)) return limit;
  limit.basis = limit.low == limit.high ? SizeLimit::kKnown : SizeLimit::kGuessed;
  if (hinted) {
    value = limit.low;
    return limit;
  }
  value = value > limit.high ? limit.high / 4 : Scaled(limit.low, key == kMinSizeKey ? 2 : 4);
  value = std::clamp(value, limit.low, limit.high);
  return limit;
}

/// The settings that need no more than reading.
void ReadPlainSettings(const SettingValues& values, MapInputs& inputs) {
  values.Read(kWavesKey, inputs.config.waves);
  values.Read(kByLengthKey, inputs.config.by_length);
  values.Read(kByCountKey, inputs.config.by_count);
  values.Read(kNodeLocalOnlyKey, inputs.config.node_local_only);
  values.Read(kRackReductionKey, inputs.config.rack_reduction);
  values.Read(kSplitMinSizeKey, inputs.split_minsize);
}

std::optional<bool> HonoursMinSize(const Vertex& vertex) {
  std::optional<bool> honours;
  for (const Grouping& grouping : vertex.groupings) {
    if (grouping.all_localhost) return !*grouping.all_localhost;
    if (grouping.adjustment == Adjustment::kMinSize || grouping.locations.value_or(1) > 1) {
      honours = true;
    }
  }
  return honours;
}

std::optional<int64_t> LoggedRequest(const Grouping& grouping, Route route) {
  if (const auto estimate = Within(grouping.estimated_tasks, 0)) {
    return route == Route::kTezGrouping ? *estimate : HiveRequest(*estimate);
  }
  if (grouping.adjustment == Adjustment::kNone) return Within(grouping.Wanted(), 0);
  return Within(grouping.requested, 0);
}

/// Where Tez packs nothing it logs no total, but the counters have one, and min-size did not fire.
int64_t LargestMinSize(const Vertex& vertex) {
  if (vertex.groupings.size() != 1 || vertex.orc) return INT64_MAX;
  const Grouping& grouping = vertex.groupings[0];
  const auto wanted = Within(grouping.unreached, 1);
  const auto bytes = Within(vertex.counters.split_bytes, 1, kMostBytes);
  const bool shown = wanted && wanted == LoggedRequest(grouping, vertex.route) &&
                     grouping.adjustment == Adjustment::kNone && bytes && !vertex.failed();
  return shown ? *bytes / *wanted : INT64_MAX;
}

bool PacksAlike(const PackingTerms& a, const PackingTerms& b) {
  const auto packing = [](const PackingTerms& terms) {
    const GroupingConfig& config = terms.config;
    return std::tuple(terms.total_length, terms.wanted, terms.files_scale, config.by_length,
                      config.by_count, config.node_local_only, config.rack_reduction);
  };
  return packing(a) == packing(b);
}

/// Tez logs no total when it packs nothing, but then neither size limit fired.
Estimate GuessLength(const GroupingConfig& config, int64_t requested) {
  const auto request = static_cast<double>(std::max<int64_t>(requested, 1));
  const int64_t least = std::clamp<int64_t>(Scaled(config.min_size, request), 1, kMostBytes);
  const int64_t most = std::clamp(Scaled(config.max_size, request), least, kMostBytes);
  return {std::min(Scaled(least, 2), most), least, most};
}

std::string_view FirstPath(const Vertex& vertex) {
  if (vertex.inputs.empty() || vertex.inputs[0].paths.empty()) return {};
  return vertex.inputs[0].paths[0];
}

void AddTo(std::optional<int64_t>& sum, int64_t value) { sum = sum.value_or(0) + value; }

}  // namespace

int64_t MapInputs::MinSplitSize() const {
  return split_minsize > 1 ? split_minsize : std::min(half_block, config.min_size);
}

int64_t MapInputs::Hint() const {
  return SplitHint(slots.value_or(0), config.waves, hive4, directories);
}

Limit LimitOf(const GroupPlan& plan, int64_t splits) {
  if (SkipsPacking(plan.wanted, splits)) return Limit::kInputSplits;
  switch (plan.adjustment) {
    case Adjustment::kSplitCount:
      return Limit::kSplitCount;
    case Adjustment::kMinSize:
      return Limit::kMinSize;
    case Adjustment::kMaxSize:
      return Limit::kMaxSize;
    case Adjustment::kNone:
      break;
  }
  return Limit::kSlots;
}

MapModel::MapModel(const Vertex& vertex, const SettingValues& known)
    : route_(vertex.route),
      tasks_(Within(vertex.tasks, 0)),
      limited_by_(vertex.limited_by),
      recut_(!vertex.orc && route_ != Route::kTezGrouping),
      shows_cutting_(vertex.input_files && vertex.input_splits > *vertex.input_files),
      hive_release_known_(vertex.hive4.has_value()),
      honours_min_size_(HonoursMinSize(vertex)) {
  logged_.hive4 = vertex.hive4.value_or(false);
  if (vertex.inputs.size() == 1) {
    logged_.directories = Within(vertex.inputs[0].directories, 1).value_or(1);
  }
  const SettingValues settings = KnownSettings(vertex, known);
  ReadSettings(vertex, settings);
  ReadSlots(vertex, settings);
  ReadCalls(vertex);
}

void MapModel::ReadSettings(const Vertex& vertex, const SettingValues& known) {
  GroupingConfig& config = logged_.config;
  ReadPlainSettings(known, logged_);
  if (vertex.groupings.empty()) known.Read(kSplitCountKey, config.split_count);
  config.waves = vertex.waves.value_or(config.waves);
  min_size_ = ReadLimit(vertex, known, kMinSizeKey, config.min_size, LargestMinSize(vertex));
  max_size_ = ReadLimit(vertex, known, kMaxSizeKey, config.max_size);
  logged_.honours_min_size = honours_min_size_.value_or(true);
  for (const Grouping& grouping : vertex.groupings) {
    config.by_length = grouping.by_length.value_or(config.by_length);
    config.by_count = grouping.by_count.value_or(config.by_count);
    config.node_local_only = grouping.node_local_only.value_or(config.node_local_only);
    if (grouping.adjustment == Adjustment::kSplitCount) {
      config.split_count = Within(grouping.Wanted(), 1).value_or(0);
    }
  }

  const bool on_s3 = FirstPath(vertex).starts_with("s3");
  on_hdfs_ = FirstPath(vertex).starts_with("hdfs:");
  int64_t block = 0;
  if (known.Read(on_s3 ? kS3BlockSizeKey : kBlockSizeKey, block)) block_size_ = block;
  if (known.Read(kBlockSizeKey, block)) logged_.half_block = block / 2;
  if (const auto preferred = Within(vertex.preferred_split_size, 1, INT64_MAX)) {
    // It is the lesser of min-size and half a block.
    const bool is_half_block = *preferred < config.min_size || *preferred > logged_.half_block;
    if (is_half_block) logged_.half_block = *preferred;
    logged_.split_minsize = 0;
  }
}

void MapModel::ReadSlots(const Vertex& vertex, const SettingValues& known) {
  logged_.slots = Within(vertex.available_slots, INT32_MIN);
  logged_.task_memory_mb = Within(vertex.task_memory_mb, 1);
  if (!vertex.llap) logged_.headroom_mb = Within(vertex.headroom_mb, INT32_MIN);
  for (const std::string_view key : {kContainerSizeKey, kMapMemoryKey}) {
    int64_t memory = 0;
    if (!logged_.task_memory_mb && known.Read(key, memory) && memory > 0) {
      logged_.task_memory_mb = memory;
    }
  }
  if (!logged_.slots && logged_.headroom_mb && logged_.task_memory_mb) {
    logged_.slots = Slots(*logged_.headroom_mb, *logged_.task_memory_mb);
  }
  if (!logged_.slots && vertex.groupings.size() == 1 && logged_.config.waves > 0) {
    if (const auto request = LoggedRequest(vertex.groupings[0], route_)) {
      logged_.slots = java::Cast<int32_t>(std::ceil(*request / double{logged_.config.waves}));
      notes_.push_back(fmt::format("The log has no slots; {} are inferred at {} waves.",
                                   Commas(*logged_.slots), logged_.config.waves));
    }
  }
}

void MapModel::ReadCalls(const Vertex& vertex) {
  if (route_ == Route::kUngrouped || route_ == Route::kClientSplits) {
    missing_ = "Tez did not group this vertex's splits, so its input format decides the count";
    return;
  }
  const bool alone = vertex.groupings.size() == 1;
  int64_t total = 0;
  int64_t made = 0;
  Estimate guessed;
  for (const Grouping& grouping : vertex.groupings) {
    Call call{.requested = LoggedRequest(grouping, route_), .made = Within(grouping.Made(), 0)};
    auto splits = Within(grouping.input_splits, 0);
    if (!splits && alone) splits = Within(vertex.input_splits, 0);
    if (!call.made && alone) call.made = tasks_;
    auto length = Within(grouping.total_length, 0, kMostBytes);
    if (!length && alone && !vertex.orc)
      length = Within(vertex.counters.split_bytes, 0, kMostBytes);
    if (!length && call.requested) {
      const Estimate guess = GuessLength(logged_.config, *call.requested);
      length = guess.best;
      ++guessed_calls_;
      guessed = {guessed.best + guess.best, guessed.low + guess.low,
                 std::min(guessed.high + guess.high, kMostBytes)};
      // That bounds nothing if Tez never came to try the limits.
      if (vertex.init_failed || !call.made || grouping.adjustment == Adjustment::kSplitCount) {
        total_unbounded_ = true;
      }
    }
    if (!splits || !length || total > kMostBytes) {
      calls_.clear();
      break;
    }
    call.splits = *splits;
    call.total_length = *length;
    call.locations_logged = grouping.locations.has_value();
    call.terms.locations = Within(grouping.locations, 1).value_or(1);
    total += *length;
    made += call.made.value_or(0);
    calls_.push_back(call);
  }
  if (calls_.empty()) {
    logged_.total_length = Within(vertex.total_length, 0, kMostBytes);
    if (vertex.input_splits != 0) {
      missing_ =
          "the log lacks Tez's line \"Desired numSplits\", which `yarn logs -applicationId ID` has";
    }
    return;
  }
  if (route_ == Route::kBucketJoin && made != tasks_) {
    missing_ = "this bucket join regrouped its splits, which the model does not follow";
    return;
  }
  logged_.total_length = total;
  if (guessed_calls_ > 0) {
    const int64_t stated = total - guessed.best;
    possible_totals_ = {stated + guessed.low, stated + guessed.high};
    least_total_ = total_unbounded_ ? 0 : stated + guessed.low;
    if (shows_cutting_) {
      // Only the last split of a file can be below the least split size.
      const double whole = 1.0 * vertex.input_splits.value_or(0) - vertex.input_files.value_or(0);
      least_total_ = std::max(least_total_, Scaled(logged_.MinSplitSize(), whole));
    }
    total_known_ = !total_unbounded_ && guessed.high <= stated / 10;
    if (!alone && !total_unbounded_) notes_.push_back(GuessedSizeNote());
  }
  if (vertex.orc) notes_.emplace_back("The ORC splits are taken to stay as they were.");
  if (!hive_release_known_ && alone && !total_unbounded_ && CutLessThanHive3Would(total)) {
    logged_.hive4 = hive_release_known_ = true;
  }
  FitPacking(vertex);
}

bool MapModel::CutLessThanHive3Would(int64_t total_length) const {
  const auto fewest_splits = [&](bool hive4) {
    MapInputs inputs = logged_;
    inputs.hive4 = hive4;
    const int64_t size = SplitSize(total_length, inputs.Hint(), inputs.MinSplitSize(), INT64_MAX);
    return static_cast<double>(total_length) / static_cast<double>(size) / kSplitSlop;
  };
  const auto splits = static_cast<double>(LoggedSplits());
  return recut_ && shows_cutting_ && splits < fewest_splits(false) && splits >= fewest_splits(true);
}

void MapModel::FitPacking(const Vertex& vertex) {
  for (size_t i = 0; i < calls_.size(); ++i) {
    Call& call = calls_[i];
    const Grouping& grouping = vertex.groupings[i];
    call.terms = Terms(logged_, call);
    call.terms.wanted = Within(grouping.Wanted(), 0).value_or(call.requested.value_or(0));
    if (call.splits == 0) continue;
    ObservedPacking observed{.terms = call.terms,
                             .splits = call.splits,
                             .made = call.made,
                             .block_size = block_size_,
                             .recut = recut_,
                             // The line gained this field in the release that Hive 2 came with.
                             .sorted_odds = grouping.node_local_only ? 0.9 : 0.5};
    if (vertex.input_files && Within(vertex.input_splits, 1)) {
      observed.files = Scaled(*vertex.input_files, 1.0 * call.splits / *vertex.input_splits);
    }
    const auto before_small = Within(grouping.small_phase.groups_made, 0);
    if (call.made && before_small && !grouping.rack_phase.groups_made) {
      observed.small_groups = std::max<int64_t>(*call.made - *before_small, 0);
    }
    call.estimator.emplace(observed);
  }
}

PackingTerms MapModel::Terms(const MapInputs& inputs, const Call& call) const {
  const int64_t all = inputs.total_length.value_or(0);
  const int64_t logged_all = logged_.total_length.value_or(0);
  const bool block_assumed = inputs.split_minsize <= 1 && !block_size_ &&
                             inputs.half_block == kDefaultBlockSize / 2 &&
                             (on_hdfs_ || call.terms.locations > 1);
  return {.total_length = calls_.size() == 1 || logged_all == 0
                              ? all
                              : Scaled(call.total_length, 1.0 * all / logged_all),
          .split_goal = all / std::max<int64_t>(inputs.Hint(), 1),
          .min_split_size = inputs.MinSplitSize(),
          .least_half_block = block_assumed ? logged_.MinSplitSize() : INT64_MAX,
          .locations = call.terms.locations,
          .files_scale = inputs.files_scale,
          .config = inputs.config};
}

std::optional<int64_t> MapModel::Request(const MapInputs& inputs, int64_t bytes,
                                         int64_t all_bytes) const {
  if (route_ == Route::kTezGrouping && inputs.headroom_mb && inputs.task_memory_mb) {
    return TezEstimate(*inputs.headroom_mb, inputs.config.waves, *inputs.task_memory_mb);
  }
  if (!inputs.slots) return std::nullopt;
  // Each bucket of a join asks for all the slots.
  if (route_ == Route::kBucketJoin) all_bytes = bytes;
  return HiveRequest(HiveEstimate(*inputs.slots, inputs.config.waves, bytes, all_bytes));
}

Prediction MapModel::Count(const MapInputs& inputs) const {
  Prediction result{.limited_by = limited_by_, .slots = inputs.slots};
  const bool unchanged = inputs == logged_ && tasks_;
  if (!missing_.empty() || calls_.empty()) {
    if (unchanged || missing_.empty()) result.tasks = Estimate::Exactly(tasks_.value_or(0));
    if (!result.tasks) result.missing = missing_;
    return result;
  }
  const bool same_request =
      inputs.slots == logged_.slots && inputs.config.waves == logged_.config.waves &&
      (route_ != Route::kTezGrouping || (inputs.headroom_mb == logged_.headroom_mb &&
                                         inputs.task_memory_mb == logged_.task_memory_mb));
  Estimate sum;
  int64_t most = -1;
  for (const Call& call : calls_) {
    PackingTerms terms = Terms(inputs, call);
    auto requested = same_request ? call.requested : std::nullopt;
    if (!requested)
      requested = Request(inputs, terms.total_length, inputs.total_length.value_or(0));
    if (!requested && inputs.config.split_count <= 0 && !unchanged) {
      return {.missing = "the log lacks Hive's line with the available slots"};
    }
    GroupPlan plan = PlanGroups(inputs.config, requested.value_or(0), terms.total_length,
                                call.splits, inputs.honours_min_size);
    if (unchanged) plan = {call.terms.wanted};
    if (!plan.failure.empty()) return {.failure = plan.failure};
    terms.wanted = plan.wanted;

    PackingEstimate packed = call.estimator ? call.estimator->Predict(terms) : PackingEstimate{};
    if (call.estimator && call.made && PacksAlike(terms, call.terms) &&
        packed.splits == call.splits) {
      const bool same_cut = terms.split_goal == call.terms.split_goal &&
                            terms.min_split_size == call.terms.min_split_size;
      packed.groups.best = *call.made;
      packed.groups.Cover(Estimate::Exactly(*call.made));
      if (same_cut || call.estimator->CutsAlike(terms))
        packed.groups = Estimate::Exactly(*call.made);
    } else if (call.estimator && !call.locations_logged) {
      terms.locations = std::min<int64_t>(call.splits, 9);
      packed.groups.Cover(call.estimator->Predict(terms).groups);
    }
    sum = {sum.best + packed.groups.best, sum.low + packed.groups.low,
           sum.high + packed.groups.high};
    if (requested) AddTo(result.requested, *requested);
    AddTo(result.wanted, plan.wanted);
    AddTo(result.splits, packed.splits);
    if (packed.groups.best > most && !unchanged) result.limited_by = LimitOf(plan, packed.splits);
    most = std::max(most, packed.groups.best);
  }
  result.tasks = unchanged ? Estimate::Exactly(*tasks_) : sum;
  return result;
}

std::string MapModel::Apply(const Change& change, MapInputs& inputs) const {
  const SettingValues& set = change.set;
  GroupingConfig& config = inputs.config;
  ReadPlainSettings(set, inputs);
  set.Read(kSplitCountKey, config.split_count);
  if (int64_t block = 0; set.Read(kBlockSizeKey, block)) inputs.half_block = block / 2;
  config.split_count = std::max<int64_t>(config.split_count, 0);
  // A guess must not be what makes Tez fail.
  const bool min_set = set.Read(kMinSizeKey, config.min_size);
  const bool max_set = set.Read(kMaxSizeKey, config.max_size);
  if (!min_set && min_size_.basis == SizeLimit::kGuessed) {
    config.min_size = std::max(std::min(config.min_size, config.max_size), min_size_.low);
  }
  if (!max_set && max_size_.basis == SizeLimit::kGuessed) {
    config.max_size = std::min(std::max(config.max_size, config.min_size), max_size_.high);
  }

  int64_t memory = 0;
  if (!set.Read(kContainerSizeKey, memory) || memory <= 0) set.Read(kMapMemoryKey, memory);
  if (memory > 0) inputs.task_memory_mb = memory;
  if (change.headroom_mb) inputs.headroom_mb = change.headroom_mb;
  if (inputs.task_memory_mb == logged_.task_memory_mb &&
      inputs.headroom_mb == logged_.headroom_mb) {
    return "";
  }
  const int64_t slots = logged_.slots.value_or(0);
  if (!inputs.headroom_mb && logged_.slots && logged_.task_memory_mb) {
    inputs.headroom_mb = slots * *logged_.task_memory_mb + *logged_.task_memory_mb / 2;
  }
  if (!inputs.task_memory_mb && slots > 0 && logged_.headroom_mb >= slots) {
    inputs.task_memory_mb = logged_.headroom_mb.value_or(slots) / slots;
  }
  if (!inputs.headroom_mb) return "the log lacks the headroom; give --headroom-mb";
  if (!inputs.task_memory_mb) {
    return fmt::format("the log lacks the task memory; give --set {}=MB", kContainerSizeKey);
  }
  inputs.slots = Slots(*inputs.headroom_mb, *inputs.task_memory_mb);
  return "";
}

int64_t MapModel::LoggedSplits() const {
  int64_t splits = 0;
  for (const Call& call : calls_) splits += call.splits;
  return splits;
}

std::string MapModel::GuessedSizeNote() const {
  if (calls_.size() == 1)
    return "The log does not state the input's size; --listing would narrow the range.";
  return fmt::format(
      "The log has no size for {} of the {} source groups. The answer assumes one "
      "between min-size and max-size for each task asked for.",
      Commas(guessed_calls_), Commas(std::ssize(calls_)));
}

/// Takes out of a prediction all that came from the guess at the input's size.
Prediction MapModel::WithoutSize(const MapInputs& inputs, Prediction guessed) const {
  const int64_t splits = LoggedSplits();
  int64_t most = splits;
  if (recut_ &&
      (inputs.MinSplitSize() < logged_.MinSplitSize() || inputs.Hint() > logged_.Hint())) {
    // A file is cut into blocks, or else the whole input into as many pieces as Hive's hint.
    const int64_t block = block_size_.value_or(kSmallestBlock);
    most = Scaled(splits, std::max(1.0, 1.0 * std::max(logged_.MinSplitSize(), block) /
                                            std::max(inputs.MinSplitSize(), block)));
    most = java::Add(most, std::max<int64_t>(inputs.Hint(), 0));
  }
  most = std::max(most, guessed.splits.value_or(0));
  if (!guessed.tasks || most <= 1) return guessed;
  guessed.tasks = {std::clamp<int64_t>(guessed.tasks->best, 1, most), 1, most};
  guessed.range_only = true;
  guessed.limited_by = Limit::kUnknown;
  guessed.wanted.reset();
  guessed.notes.push_back(fmt::format(
      "The input's size is not logged, so its {}{} may make any count in this range{}.",
      Counted(splits, "split"), most > splits ? ", which these settings may cut finer," : "",
      calls_.size() == 1 ? "; --listing would narrow it" : ""));
  return guessed;
}

/// Says why a prediction has other raw splits than the log, or more tasks than splits.
void MapModel::NoteRecutting(Prediction& prediction) const {
  if (!prediction.tasks || !prediction.splits) return;
  if (*prediction.splits != LoggedSplits()) {
    prediction.notes.push_back(
        fmt::format("Slots, waves and min-size also set where Hive cuts files: the log's {} would "
                    "be about {}.",
                    Counted(LoggedSplits(), "split"), Commas(*prediction.splits)));
    if (!shows_cutting_ && prediction.tasks->high > LoggedSplits()) {
      prediction.tasks->Cover(Estimate::Exactly(LoggedSplits()));
      prediction.notes.push_back(
          fmt::format("The log does not show that the files can be split. If not, as with gzip "
                      "text, there are at most {}.",
                      Counted(LoggedSplits(), "task")));
    }
  } else if (prediction.tasks->high > *prediction.splits) {
    prediction.notes.push_back(
        fmt::format("The range goes past {} because these settings would cut the files finer, "
                    "if they can be split after all.",
                    Counted(*prediction.splits, "split")));
  }
}

Prediction MapModel::Predict(const Change& change, const Counter& counter) const {
  const auto count = [&](const MapInputs& inputs) {
    return counter ? counter(inputs) : Count(inputs);
  };
  MapInputs inputs = logged_;
  if (const std::string missing = Apply(change, inputs); !missing.empty()) {
    return {.missing = missing_.empty() ? missing : missing_};
  }
  Prediction result = count(inputs);
  if (inputs == logged_ && tasks_) return result;
  result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
  if (!counter && total_unbounded_ && inputs.config.split_count <= 0) {
    return WithoutSize(inputs, std::move(result));
  }
  if (!counter) NoteRecutting(result);

  // Widens the range by another reading of the log, and says so if that matters.
  const auto doubt = [&](const MapInputs& other, const std::string& note) {
    const Prediction second = result.tasks ? count(other) : Prediction{};
    if (!result.tasks || !second.tasks || second.tasks == result.tasks) return;
    result.tasks->Cover(*second.tasks);
    result.exact = false;
    if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
  };
  if (!honours_min_size_) {
    MapInputs other = inputs;
    other.honours_min_size = false;
    doubt(other,
          "Tez ignores min-size if it sees every split on localhost, and this log does not show "
          "whether it would; the range covers both.");
  }
  if (!hive_release_known_ && recut_ && !counter && inputs.config.waves != logged_.config.waves) {
    MapInputs other = inputs;
    other.hive4 = true;
    doubt(other,
          "Hive 4 cuts files by whole waves only, and this log does not show the release; the "
          "range covers both.");
  }
  for (const int64_t total : counter ? std::vector<int64_t>() : possible_totals_) {
    MapInputs other = inputs;
    other.total_length = total;
    doubt(other, GuessedSizeNote());
  }
  const int64_t wanted_before = calls_.size() == 1 ? calls_[0].terms.wanted : -1;
  for (const bool is_min : {true, false}) {
    const std::string_view key = is_min ? kMinSizeKey : kMaxSizeKey;
    const SizeLimit& limit = is_min ? min_size_ : max_size_;
    const auto member = is_min ? &GroupingConfig::min_size : &GroupingConfig::max_size;
    if (change.set.contains(key) || inputs.config.split_count > 0) continue;
    if (limit.basis == SizeLimit::kGuessed) {
      for (const int64_t end : {limit.low, limit.high}) {
        MapInputs other = inputs;
        other.config.*member =
            is_min ? std::min(end, inputs.config.max_size) : std::max(end, inputs.config.min_size);
        doubt(other, fmt::format("The log only bounds {}; --conf would narrow the range.", key));
      }
    } else if (limit.basis == SizeLimit::kDefault && result.missing.empty()) {
      const int64_t wanted = result.wanted.value_or(wanted_before);
      const bool moved_towards_it = is_min ? wanted > wanted_before : wanted < wanted_before;
      if (!moved_towards_it && wanted_before >= 0 && result.failure.empty()) continue;
      result.notes.push_back(fmt::format("{} is assumed to be {}, {}; --conf can say.", key,
                                         limit.from_am ? "the AM's" : "the default",
                                         HumanBytes(inputs.config.*member)));
    }
  }
  return result;
}

}  // namespace tezlens

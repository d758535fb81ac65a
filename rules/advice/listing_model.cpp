#include "rules/advice/listing_model.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <random>

#include "rules/model/arithmetic.h"
#include "rules/model/file_splits.h"
#include "rules/model/java.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr int64_t kMostSplits = 20'000'000;
constexpr int64_t kMostHosts = 10'000;
constexpr size_t kLargestShown = 5;
constexpr uint32_t kPlacements = 7;
/// Hosts tried where neither the log nor the listing counts them.
constexpr std::array<int64_t, kPlacements> kUsualHosts = {10, 3, 5, 8, 15, 25, 50};

/// The logged directory, or else a listed path: whichever has a scheme.
std::string_view SamplePath(const Vertex& vertex, const FileSelection& selection) {
  for (const Input& input : vertex.inputs) {
    if (!input.paths.empty() && input.paths[0].find("://") != std::string::npos) {
      return input.paths[0];
    }
  }
  return selection.files.empty() ? std::string_view() : selection.files[0]->path;
}

bool OnHdfs(std::string_view path) {
  return path.starts_with('/') || path.starts_with("hdfs:") || path.starts_with("viewfs:") ||
         path.starts_with("webhdfs:");
}

Vertex Completed(Vertex vertex, const FileSelection& selection) {
  if (!vertex.counters.split_bytes &&
      vertex.input_files == static_cast<int64_t>(selection.files.size())) {
    vertex.counters.split_bytes = selection.bytes;
  }
  return vertex;
}

/// Puts three replicas of each split on hosts at random, on one or two racks.
void Place(Splits& splits, int64_t hosts, uint32_t seed) {
  for (int64_t host = 0; host < hosts; ++host) {
    splits.hosts.push_back(std::to_string(host));
    splits.racks.push_back(std::to_string(host % (1 + seed % 2)));
  }
  std::mt19937 random(seed);
  for (size_t split = 0; split < splits.lengths.size(); ++split) {
    const auto first = static_cast<std::ptrdiff_t>(splits.locations.size());
    while (std::ssize(splits.locations) < first + std::min<int64_t>(hosts, 3)) {
      const auto host = static_cast<uint32_t>(random() % hosts);
      if (std::count(splits.locations.begin() + first, splits.locations.end(), host) == 0) {
        splits.locations.push_back(host);
      }
    }
    splits.location_ends.push_back(static_cast<uint32_t>(splits.locations.size()));
  }
}

bool Near(const Number& logged, int64_t listed) {
  return !logged || std::abs(1.0 * *logged - listed) <= 0.1 * *logged;
}

}  // namespace

Vertex PlannedVertex(const FileSelection& selection, int64_t headroom_mb, int64_t task_memory_mb) {
  Vertex vertex{.route = Route::kHiveGrouping};
  vertex.headroom_mb = headroom_mb;
  vertex.task_memory_mb = task_memory_mb;
  vertex.total_length = selection.bytes;
  if (!selection.files.empty()) vertex.inputs = {{.paths = {selection.files[0]->path}}};
  return vertex;
}

ListingModel::ListingModel(const Vertex& vertex, const SettingValues& known,
                           FileSelection selection)
    : selection_(std::move(selection)),
      vertex_(Completed(vertex, selection_)),
      model_(vertex_, known),
      check_{.files = std::ssize(selection_.files), .bytes = selection_.bytes} {
  std::vector<const ListedFile*> largest(std::min(kLargestShown, selection_.files.size()));
  std::partial_sort_copy(selection_.files.begin(), selection_.files.end(), largest.begin(),
                         largest.end(), [](const ListedFile* a, const ListedFile* b) {
                           return std::tie(b->size, a->path) < std::tie(a->size, b->path);
                         });
  for (const ListedFile* file : largest) check_.largest.push_back(*file);

  if (vertex_.input_files && vertex_.input_files != check_.files) {
    check_.disagreements.push_back(fmt::format("the listing has {}, the log {}",
                                               Counted(check_.files, "file"),
                                               Commas(vertex_.input_files.value_or(0))));
  }
  if (vertex_.groupings.size() > 1) {
    check_.disagreements.emplace_back("a listing does not show each file's source group");
  } else if (selection_.files.empty()) {
    check_.disagreements.emplace_back("the listing has no file that Hive would read");
  } else if (vertex_.groupings.empty() && vertex_.tasks) {
    check_.disagreements.emplace_back("the log shows no grouping to compare with");
  } else {
    Fit();
  }
}

std::vector<ListingModel::Layout> ListingModel::Layouts() const {
  const std::string_view path = SamplePath(vertex_, selection_);
  std::vector<int64_t> blocks = {64 << 20, 32 << 20, 128 << 20};
  if (path.starts_with("s3a:")) blocks = {32 << 20, 64 << 20, 128 << 20};
  if (OnHdfs(path)) blocks = {kDefaultBlockSize, 2 * model_.logged().half_block, 256 << 20};
  if (const auto block = model_.block_size()) blocks = {*block};
  if (std::ranges::none_of(selection_.files,
                           [](const ListedFile* file) { return IsSplittable(file->path); })) {
    blocks.clear();
  }
  // Hive cuts no file of a table with a header to skip.
  if (blocks.empty() || !vertex_.groupings.empty()) blocks.push_back(0);

  std::vector<Layout> layouts;
  layouts.reserve(4 * blocks.size());
  for (const int64_t block : blocks) layouts.push_back({block});
  if (!model_.hive_release_known()) {
    for (const int64_t block : blocks) layouts.push_back({.block_size = block, .hive4 = true});
  }
  if (vertex_.groupings.empty()) return layouts;
  for (const int64_t block : blocks) layouts.push_back({block, false, false});
  for (const int64_t block : blocks) layouts.push_back({block, false, true});
  return layouts;
}

void ListingModel::Fit() {
  const Grouping none;
  const Grouping& logged = vertex_.groupings.empty() ? none : vertex_.groupings[0];
  const bool spread =
      logged.locations ? logged.locations > 1 : OnHdfs(SamplePath(vertex_, selection_));
  const int64_t hosts = std::min(logged.locations.value_or(kUsualHosts[0]), kMostHosts);

  // Keeps the layouts that account for most of the log.
  int best_score = -1;
  GrouperCall best_call;
  for (Layout layout : Layouts()) {
    if (spread) layout.hosts = hosts;
    const auto replay = Run(layout, model_.logged());
    if (!replay || replay->calls.empty()) continue;
    const GrouperCall& call = replay->calls[0];
    const int score = 4 * (logged.input_splits.value_or(call.splits) == call.splits) +
                      2 * (logged.total_length.value_or(call.total_length) == call.total_length) +
                      (!spread && logged.Made() == call.created);
    if (score > best_score) {
      best_score = score;
      best_call = call;
      logged_groups_ = replay->group_bytes;
      layouts_ = {layout};
    } else if (score == best_score && (layout.block_size == 0) == (layouts_[0].block_size == 0) &&
               (layout.sorted == layouts_[0].sorted || !logged.node_local_only)) {
      // A Tez that logs nodeLocalOnly comes with a Hive that sorts, so there the order is no rival.
      layouts_.push_back(layout);
    }
  }
  if (vertex_.groupings.empty() && layouts_.empty()) layouts_ = Layouts();
  if (layouts_.empty()) {
    check_.disagreements.emplace_back("the logged settings cannot be replayed");
    return;
  }
  for (uint32_t seed = 1; spread && seed < kPlacements; ++seed) {
    Layout layout = layouts_[0];
    layout.seed = seed;
    layout.hosts = logged.locations ? hosts : kUsualHosts.at(seed);
    layouts_.push_back(layout);
  }
  check_.used = true;
  if (vertex_.groupings.empty()) return;
  CompareTotals(best_call);
  check_.reproduces = check_.disagreements.empty() && logged.Made() == best_call.created;
}

void ListingModel::CompareTotals(const GrouperCall& replayed) {
  const Grouping& logged = vertex_.groupings[0];
  if (logged.total_length && logged.total_length != replayed.total_length) {
    check_.disagreements.push_back(fmt::format(
        "the listing totals {} bytes, the log {}{}", Commas(replayed.total_length),
        Commas(logged.total_length.value_or(0)),
        vertex_.orc ? " (for ORC that is a weight of the columns read, which no listing shows)"
                    : ""));
  }
  if (logged.input_splits && logged.input_splits != replayed.splits) {
    check_.disagreements.push_back(
        fmt::format("the listing gives {}, the log {}{}", Counted(replayed.splits, "split"),
                    Commas(logged.input_splits.value_or(0)),
                    check_.disagreements.empty() ? "; --conf can give the block size" : ""));
  }
  check_.replayed = replayed.created;
  check_.used = Near(logged.total_length, replayed.total_length) &&
                Near(logged.input_splits, replayed.splits);
}

std::optional<Replay> ListingModel::Run(const Layout& layout, MapInputs inputs) const {
  inputs.hive4 = inputs.hive4 || layout.hive4;
  const int64_t bytes = selection_.bytes;
  const int64_t size = SplitSize(bytes, inputs.Hint(), inputs.MinSplitSize(), layout.block_size);
  const auto requested = model_.Request(inputs, bytes, bytes);
  if (!requested && inputs.config.split_count <= 0) return std::nullopt;
  if (layout.block_size > 0 && bytes / size > kMostSplits) return std::nullopt;

  Splits splits;
  for (const ListedFile* file : selection_.files) {
    if (layout.block_size > 0 && file->size > size && IsSplittable(file->path)) {
      CutFile(file->size, size, splits.lengths);
    } else {
      splits.lengths.push_back(file->size);
    }
  }
  if (layout.sorted) std::sort(splits.lengths.rbegin(), splits.lengths.rend());
  if (layout.hosts > 1) {
    Place(splits, layout.hosts, layout.seed);
  } else if (!inputs.honours_min_size) {
    Place(splits, 1, 0);
    splits.hosts = {"localhost"};
  }
  return ReplayTez(splits, requested.value_or(0), inputs.config,
                   {.weighs_splits = layout.weighs_empty, .drops_localhost = false});
}

Prediction ListingModel::Count(const MapInputs& inputs) const {
  Prediction result{.slots = inputs.slots};
  std::vector<int64_t> counts;
  bool as_logged = false;
  for (const Layout& layout : layouts_) {
    const auto replay = Run(layout, inputs);
    if (!replay && !inputs.slots) return model_.Count(inputs);
    if (!replay) return {.missing = "these settings cut the files into over 20 million splits"};
    if (!replay->failure.empty()) return {.failure = replay->failure};
    if (counts.empty()) {
      const GrouperCall& call = replay->calls[0];
      result.limited_by = LimitOf(call.plan, call.splits);
      result.requested = call.requested;
      result.wanted = call.plan.wanted;
      result.splits = call.splits;
      as_logged = vertex_.tasks && replay->group_bytes == logged_groups_;
    }
    counts.push_back(replay->tasks());
  }
  const bool spread = layouts_[0].hosts > 1;
  Estimate tasks{counts[0], *std::ranges::min_element(counts), *std::ranges::max_element(counts)};
  if (spread) {
    std::ranges::sort(counts);
    tasks.best = counts[counts.size() / 2];
    result.notes.emplace_back(
        "A listing does not show which hosts hold each block, so replicas were placed at random.");
  } else if (tasks.low != tasks.high) {
    result.notes.push_back(fmt::format(
        "The range covers the block sizes and Hive releases that fit; --conf can give {} or {}.",
        kBlockSizeKey, kS3BlockSizeKey));
  }
  const int64_t logged = vertex_.tasks.value_or(0);
  const bool off = check_.replayed && !check_.reproduces;
  if (off && !spread) {
    tasks.best = java::Cast<int32_t>(std::round(1.0 * tasks.best * logged / *check_.replayed));
    tasks.best = std::clamp<int64_t>(tasks.best, 1, result.splits.value_or(1));
    tasks.Cover(Estimate::Exactly(tasks.best));
  }
  if ((off || spread) && result.limited_by != Limit::kInputSplits) {
    const int64_t margin = 1 + tasks.best / 30;
    tasks.Cover({0, std::max<int64_t>(tasks.low - margin, 1), tasks.high + margin});
  }
  if (as_logged && (inputs == model_.logged() || off || spread)) tasks = Estimate::Exactly(logged);
  result.tasks = tasks;
  result.exact = check_.reproduces && !spread && tasks.low == tasks.high;
  return result;
}

Prediction ListingModel::Predict(const Change& change) const {
  if (!check_.used) return model_.Predict(change);
  return model_.Predict(change, [this](const MapInputs& inputs) { return Count(inputs); });
}

std::vector<int64_t> ListingModel::GroupBytes(const Change& change) const {
  MapInputs inputs = model_.logged();
  if (!check_.used || !model_.Apply(change, inputs).empty()) return {};
  std::vector<int64_t> bytes = Run(layouts_[0], inputs).value_or(Replay()).group_bytes;
  std::ranges::sort(bytes);
  return bytes;
}

}  // namespace tezlens

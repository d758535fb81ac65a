#include "tests/rules/advice/simulated_run.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "rules/checks/check.h"
#include "rules/model/arithmetic.h"
#include "rules/model/file_splits.h"

namespace tezlens::test {
namespace {

int64_t PreferredSize(const SimulatedSettings& settings) {
  if (settings.split_minsize > 1) return settings.split_minsize;
  return std::min(kDefaultBlockSize / 2, settings.config.min_size);
}

Splits RawSplits(const SimulatedTable& table, const SimulatedSettings& settings) {
  const int64_t slots = Slots(settings.headroom_mb, settings.task_memory_mb);
  const int64_t size = SplitSize(std::reduce(table.files.begin(), table.files.end()),
                                 SlotsTimesWaves(slots, settings.config.waves),
                                 PreferredSize(settings), table.block_size);
  struct Piece {
    int64_t length;
    uint32_t block;
  };
  std::vector<Piece> pieces;
  uint32_t first_block = table.seed;
  for (const int64_t file : table.files) {
    std::vector<int64_t> lengths;
    CutFile(file, table.splittable ? size : INT64_MAX, lengths);
    int64_t offset = 0;
    for (const int64_t length : lengths) {
      pieces.push_back({length, first_block + static_cast<uint32_t>(offset / table.block_size)});
      offset += length;
    }
    first_block += static_cast<uint32_t>(file / table.block_size) + 1;
  }
  if (table.sorted) std::ranges::stable_sort(pieces, std::greater(), &Piece::length);

  Splits splits;
  for (int64_t host = 0; host < table.hosts; ++host) {
    splits.hosts.push_back(table.hosts == 1 ? "localhost" : "node" + std::to_string(host));
    splits.racks.push_back("/rack" + std::to_string(host % table.racks));
  }
  for (const Piece& piece : pieces) {
    splits.lengths.push_back(piece.length);
    std::linear_congruential_engine<uint64_t, 6364136223846793005U, 1, 0> random(
        (piece.block + 1ULL) * (piece.block + 77ULL) * 0x9E3779B97F4A7C15U);
    const auto first = std::ssize(splits.locations);
    while (std::ssize(splits.locations) < first + std::min(table.replicas, table.hosts)) {
      const auto host = static_cast<uint32_t>((random() >> 33) % table.hosts);
      if (std::count(splits.locations.begin() + first, splits.locations.end(), host) == 0) {
        splits.locations.push_back(host);
      }
    }
    splits.location_ends.push_back(static_cast<uint32_t>(splits.locations.size()));
  }
  return splits;
}

Grouping LoggedGrouping(const GrouperCall& call, const GroupingConfig& config, bool localhost) {
  Grouping logged{.bucket = 1, .input_splits = call.splits, .seen_from_start = true};
  logged.adjustment = call.plan.adjustment;
  const int64_t length = RequestedLength(call.total_length, call.requested, call.splits);
  if (config.split_count > 0) {
    logged.adjusted = config.split_count;
  } else if (length > config.max_size || length < config.min_size) {
    const bool above = length > config.max_size;
    (above ? logged.max_size : logged.min_size) = above ? config.max_size : config.min_size;
    (above ? logged.requested : logged.proposed) =
        above ? call.requested : CountAtLimit(call.total_length, config.min_size);
    if (!above) logged.all_localhost = localhost;
    logged.requested_length = length;
    logged.adjusted = call.plan.wanted;
    logged.total_length = logged.adjusted_total_length = call.total_length;
    logged.adjusted_input_splits = call.splits;
  }
  logged.hive_splits = call.splits;
  logged.hive_groups = call.created;
  if (call.locations == 0) {
    logged.unreached = call.plan.wanted;
    return logged;
  }
  logged.total_length = call.total_length;
  logged.desired_splits = call.plan.wanted;
  logged.length_per_group = call.total_length / call.plan.wanted;
  logged.locations = call.locations;
  logged.by_length = config.by_length;
  logged.by_count = config.by_count;
  logged.node_local_only = config.node_local_only;
  if (call.groups_before_racks) logged.rack_phase.groups_made = *call.groups_before_racks;
  if (call.groups_before_small) logged.small_phase.groups_made = *call.groups_before_small;
  logged.created = call.created;
  return logged;
}

}  // namespace

Replay Simulate(const SimulatedTable& table, const SimulatedSettings& settings) {
  return ReplayHive(RawSplits(table, settings),
                    Slots(settings.headroom_mb, settings.task_memory_mb), settings.config,
                    {.drops_localhost = !table.sees_localhost});
}

Vertex LoggedVertex(const SimulatedTable& table, const SimulatedSettings& settings) {
  const GrouperCall call = Simulate(table, settings).calls.at(0);
  Grouping grouping =
      LoggedGrouping(call, settings.config, table.sees_localhost && table.hosts == 1);
  const int64_t slots = Slots(settings.headroom_mb, settings.task_memory_mb);
  const int64_t bytes = std::reduce(table.files.begin(), table.files.end());
  grouping.estimated_tasks = HiveEstimate(slots, settings.config.waves, bytes, bytes);

  Vertex vertex{.name = "Map 1", .route = Route::kHiveGrouping};
  vertex.hive4 = false;
  vertex.input_files = std::ssize(table.files);
  vertex.input_splits = call.splits;
  vertex.preferred_split_size = PreferredSize(settings);
  vertex.headroom_mb = settings.headroom_mb;
  vertex.task_memory_mb = settings.task_memory_mb;
  vertex.available_slots = slots;
  vertex.waves = settings.config.waves;
  vertex.groupings = {grouping};
  vertex.estimated_tasks = grouping.estimated_tasks;
  vertex.desired_splits = grouping.desired_splits;
  vertex.length_per_group = grouping.length_per_group;
  vertex.total_length = grouping.total_length;
  vertex.tasks = call.created;
  Dag dag{.vertices = {vertex}};
  CheckDag(dag);
  return dag.vertices[0];
}

SimulatedSettings Changed(SimulatedSettings settings, const Change& change) {
  settings.headroom_mb = change.headroom_mb.value_or(settings.headroom_mb);
  change.set.Read(kContainerSizeKey, settings.task_memory_mb);
  change.set.Read(kWavesKey, settings.config.waves);
  change.set.Read(kMinSizeKey, settings.config.min_size);
  change.set.Read(kMaxSizeKey, settings.config.max_size);
  change.set.Read(kSplitMinSizeKey, settings.split_minsize);
  change.set.Read(kSplitCountKey, settings.config.split_count);
  change.set.Read(kByLengthKey, settings.config.by_length);
  change.set.Read(kByCountKey, settings.config.by_count);
  return settings;
}

}  // namespace tezlens::test

#include "rules/tuning/lever.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "rules/advice/map_model.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "rules/simulation/averages.h"
#include "rules/simulation/heap.h"
#include "rules/units.h"

namespace tezlens::tuning {
namespace {

using simulation::Heap;
using simulation::MeasuredTask;
using simulation::MeasuredVertex;
using simulation::VertexForecast;
using Candidates = std::vector<SettingValues>;

/// A heap keeps this many times the most that a task reserved.
constexpr double kHeapMargin = 1.5;
// The most of the heap that each of these gets.
constexpr double kSortShare = 0.4;
constexpr double kUnorderedShare = 0.1;
constexpr double kMapJoinShare = 1.0 / 3;
constexpr int64_t kDefaultBufferMb = 100;

SettingValues Only(std::string_view key, std::string value) {
  return SettingValues().Set(key, std::move(value));
}

/// The scans with the most work, as far as they matter beside the first.
std::vector<const MeasuredVertex*> HeavyScans(const Forecaster& forecaster) {
  constexpr size_t kMost = 2;
  const auto work = [](const MeasuredVertex* scan) {
    return SumOf(scan->tasks, &MeasuredTask::ms);
  };
  std::vector<const MeasuredVertex*> scans;
  for (const MeasuredVertex& vertex : forecaster.run().vertices) {
    if (!vertex.vertex->groupings.empty() && !vertex.tasks.empty()) scans.push_back(&vertex);
  }
  std::ranges::stable_sort(scans, std::greater(), work);
  while (scans.size() > kMost || (!scans.empty() && work(scans.back()) < work(scans[0]) / 10))
    scans.pop_back();
  return scans;
}

/// Counts that fill the containers a whole number of times, or only some of them.
std::set<int64_t> CountsFor(int64_t containers) {
  std::set<int64_t> counts;
  for (const double waves : {0.125, 0.25, 0.5, 0.75, 0.875, 1.0, 2.0, 3.0, 4.0})
    counts.insert(std::max<int64_t>(waves * containers, 1));
  return counts;
}

Candidates ReducerCounts(const Forecaster& forecaster, const SettingValues&, int64_t containers) {
  if (std::ranges::none_of(forecaster.dag().vertices, IsReducer)) return {};
  const int64_t most =
      forecaster.settings().QueryNumber<int64_t>(kMaxReducersKey).value_or(kDefaultMaxReducers);
  Candidates candidates;
  for (const int64_t count : CountsFor(std::min(containers, std::max(most, kDefaultMaxReducers)))) {
    if (count <= std::max(most, kDefaultMaxReducers))
      candidates.push_back(Only(kReducersKey, std::to_string(count)));
  }
  return candidates;
}

/// A size of at most four significant bits, at which Tez wants no more than `groups`.
int64_t RoundSizeFor(int64_t total, int64_t groups) {
  const int64_t size = total / groups + 1;
  const int64_t unit = std::max<int64_t>(std::bit_floor(static_cast<uint64_t>(size)) / 8, 1);
  return CeilDiv(size, unit) * unit;
}

Candidates GroupSizes(const Forecaster& forecaster, const SettingValues&, int64_t containers) {
  Candidates candidates;
  for (const MeasuredVertex* scan : HeavyScans(forecaster)) {
    const MapModel model(*scan->vertex, forecaster.settings().known());
    if (!model.missing().empty()) continue;
    const GroupingConfig& config = model.logged().config;
    // First comes taking back what was forced.
    SettingValues plain;
    if (config.split_count > 0) plain.Set(kSplitCountKey, 0);
    if (config.waves < 1 || config.waves > 4)
      plain.Set(kWavesKey, fmt::format("{}", kDefaultWaves));
    if (!plain.empty()) candidates.push_back(plain);
    if (config.waves != 1) candidates.push_back(SettingValues(plain).Set(kWavesKey, "1"));
    const int64_t total = model.logged().total_length.value_or(0);
    if (total <= 0 || !model.total_known()) continue;
    for (const int64_t groups : CountsFor(containers)) {
      const int64_t size = RoundSizeFor(total, groups);
      // Tez fails if min-size is above max-size, so the other is set too unless the logs rule that
      // out.
      SettingValues at_least = SettingValues(plain).Set(kMinSizeKey, size);
      if (size > model.max_size().low) at_least.Set(kMaxSizeKey, std::max(size, config.max_size));
      SettingValues at_most = SettingValues(plain).Set(kMaxSizeKey, size);
      if (size < model.min_size().high) at_most.Set(kMinSizeKey, std::min(size, config.min_size));
      candidates.insert(candidates.end(), {at_least, at_most});
      // The whitelist has this one. It will do where a task is then one split of that size.
      const SettingValues by_splits = SettingValues(plain).Set(kSplitMinSizeKey, size);
      if (!model.shows_cutting() || scan->vertex->orc) continue;
      const std::optional<int64_t> splits = model.Predict({by_splits}).splits;
      if (splits && std::abs(*splits - groups) <= groups / 4) candidates.push_back(by_splits);
    }
  }
  return candidates;
}

/// The vertices of one kind whose count changes, the one whose time changes most first.
std::vector<size_t> Recounted(const Forecast& before, const Forecast& after, bool reducers) {
  std::vector<size_t> changed;
  for (size_t v = 0; v < after.vertices.size(); ++v) {
    if (IsReducer(*after.vertices[v].vertex) == reducers &&
        after.vertices[v].tasks != before.vertices[v].tasks)
      changed.push_back(v);
  }
  std::ranges::stable_sort(changed, std::greater(), [&](size_t v) {
    return before.vertices[v].span_ms.best - after.vertices[v].span_ms.best;
  });
  return changed;
}

std::string CountReason(const Forecast& before, const Forecast& after, bool reducers) {
  const std::vector<size_t> changed = Recounted(before, after, reducers);
  if (changed.empty()) return "Keep the task counts where the other changes would move them.";
  const VertexForecast& was = before.vertices[changed[0]];
  const VertexForecast& will = after.vertices[changed[0]];
  const int64_t containers = after.containers.value_or(0);
  const std::string why =
      will.tasks < was.tasks
          ? (was.tasks > containers
                 ? fmt::format("Its {} take turns in {}, and each has to be set up.",
                               Counted(was.tasks, "task"), Counted(containers, "container"))
                 : fmt::format("Each of its {} has to be set up.", Counted(was.tasks, "task")))
      : was.tasks < containers
          ? fmt::format("With {} it leaves {} of {} idle.", Counted(was.tasks, "task"),
                        Commas(containers - was.tasks), Counted(containers, "container"))
          : fmt::format("The last of its {} leave most of {} idle.", Counted(was.tasks, "task"),
                        Counted(containers, "container"));
  return fmt::format("Run {} as {}{}. {}", will.vertex->name, reducers ? "" : "about ",
                     Counted(will.tasks, "task"), why);
}

std::string ReducerReason(const Forecaster&, const SettingValues&, const Forecast& before,
                          const Forecast& after) {
  return CountReason(before, after, true);
}

std::string GroupingReason(const Forecaster&, const SettingValues&, const Forecast& before,
                           const Forecast& after) {
  return CountReason(before, after, false);
}

bool FitsHeap(const simulation::ShuffleJoin& join, const Forecaster& forecaster,
              const SettingValues& set) {
  const Heap heap(forecaster.run(), forecaster.settings(), set);
  return join.threshold_bytes <= kMapJoinShare * heap.heap_mb.value_or(0) * (1 << 20);
}

Candidates ContainerSizes(const Forecaster& forecaster, const SettingValues& others, int64_t) {
  const std::optional<int64_t> least_mb = SmallerContainerMb(forecaster);
  const simulation::RunSettings& settings = forecaster.settings();
  const Heap now(forecaster.run(), settings, others);
  if (!least_mb || !now.CanResize()) return {};
  Candidates candidates;
  const simulation::Capacity& capacity = forecaster.run().capacity;
  const int64_t half_mb = capacity.GrantedMb(*capacity.granted_mb() / 2);
  for (const int64_t size_mb :
       std::set<int64_t, std::greater<>>{std::max(half_mb, *least_mb), *least_mb}) {
    const auto heap_mb = static_cast<int64_t>(simulation::kHeapShare * size_mb);
    SettingValues set = Only(kContainerSizeKey, std::to_string(size_mb));
    if (now.java_options->find("-Xm") != std::string::npos)
      set.Set(kJavaOptionsKey, simulation::WithMaxHeap(*now.java_options, heap_mb));
    const auto cap = [&](std::string_view key, int64_t usual, double most) {
      if (settings.QueryNumber<int64_t>(key).value_or(usual) > most)
        set.Set(key, static_cast<int64_t>(most));
    };
    cap(kSortBufferKey, kDefaultBufferMb, kSortShare * heap_mb);
    cap(kUnorderedBufferKey, kDefaultBufferMb, kUnorderedShare * heap_mb);
    // A lower threshold may give another plan, which the forecast then refuses to time.
    cap(kMapJoinSizeKey, 0, kMapJoinShare * heap_mb * (1 << 20));
    if (!others.contains(kSortBufferKey) || now.sort_mb <= kSortShare * heap_mb)
      candidates.push_back(std::move(set));
  }
  // A map join that was chosen for the larger heap must fit the smaller.
  std::erase_if(candidates, [&](const SettingValues& set) {
    const auto& join = forecaster.convertible_join();
    return join && Converts(*join, settings, others) &&
           (set.contains(kMapJoinSizeKey) || !FitsHeap(*join, forecaster, set));
  });
  return candidates;
}

std::string ContainerReason(const Forecaster& forecaster, const SettingValues& set,
                            const Forecast& before, const Forecast& after) {
  int64_t size_mb = 0;
  set.Read(kContainerSizeKey, size_mb);
  return fmt::format(
      "Use containers of {} MB, not {}. No task reserved more than {} MB of heap, and the queue "
      "then "
      "holds {} of them, not {}.",
      Commas(size_mb), Commas(forecaster.run().capacity.request_mb().value_or(0)),
      Commas(forecaster.run().reserved_heap_mb), Commas(after.containers.value_or(0)),
      Commas(before.containers.value_or(0)));
}

Candidates ContainerReuse(const Forecaster& forecaster, const SettingValues&, int64_t) {
  if (forecaster.run().cluster.reuse) return {};
  return {Only(kContainerReuseKey, "true")};
}

std::string ReuseReason(const Forecaster& forecaster, const SettingValues&, const Forecast&,
                        const Forecast&) {
  return fmt::format("Turn on container reuse. The run started {}, one for each task.",
                     Counted(std::ssize(forecaster.run().cluster.launches), "JVM"));
}

Candidates SlowStarts(const Forecaster& forecaster, const SettingValues&, int64_t) {
  if (std::ranges::none_of(forecaster.dag().vertices, IsReducer)) return {};
  Candidates candidates;
  for (const auto& [least, most] : {std::pair("0.25", "0.75"), {"0.9", "1"}, {"1", "1"}})
    candidates.push_back(Only(kMinSourceFractionKey, least).Set(kMaxSourceFractionKey, most));
  return candidates;
}

std::string SlowStartReason(const Forecaster& forecaster, const SettingValues& set, const Forecast&,
                            const Forecast&) {
  float least = 0;
  set.Read(kMinSourceFractionKey, least);
  const bool later =
      std::ranges::any_of(forecaster.run().vertices, [&](const MeasuredVertex& vertex) {
        return !vertex.after.shuffled.empty() && vertex.after.min_fraction < least;
      });
  return later ? "Start the reducers later. They hold containers while they wait for their input."
               : "Start the reducers earlier, so that their JVMs are up when their input is ready.";
}

Candidates MapJoins(const Forecaster& forecaster, const SettingValues& others, int64_t) {
  const std::optional<simulation::ShuffleJoin>& join = forecaster.convertible_join();
  if (!join || others.contains(kMapJoinSizeKey) || !FitsHeap(*join, forecaster, others)) return {};
  const SettingValues allowed = Only(kMapJoinKey, "true");
  const SettingValues raised =
      SettingValues().Set(kMapJoinSizeKey, RoundSizeFor(join->threshold_bytes, 1));
  for (const SettingValues& set :
       {allowed, raised, SettingValues(raised).Set(kMapJoinKey, "true")}) {
    if (Converts(*join, forecaster.settings(), set)) return {set};
  }
  return {};
}

std::string MapJoinReason(const Forecaster& forecaster, const SettingValues&, const Forecast&,
                          const Forecast&) {
  const simulation::ShuffleJoin& join = *forecaster.convertible_join();
  const auto vertex = [&](size_t v) { return forecaster.run().vertices[v].vertex; };
  return fmt::format(
      "Join in {} with a map join, in place of {}. {} sends only {}, which every task can hold.",
      vertex(join.large)->name, vertex(join.reducer)->name, vertex(join.small)->name,
      HumanBytes(vertex(join.small)->counters.output_bytes.value_or(0)));
}

const MeasuredVertex* MostSpilled(const Forecaster& forecaster) {
  const auto spills = [](const MeasuredVertex& vertex) {
    return SumOf(vertex.tasks, &MeasuredTask::spills);
  };
  const MeasuredVertex& most = *std::ranges::max_element(forecaster.run().vertices, {}, spills);
  return spills(most) > 0 ? &most : nullptr;
}

Candidates SortBuffers(const Forecaster& forecaster, const SettingValues& others, int64_t) {
  constexpr int64_t kLargestMb = 1024;
  const MeasuredVertex* vertex = MostSpilled(forecaster);
  if (vertex == nullptr || others.contains(kSortBufferKey)) return {};
  const Heap heap(forecaster.run(), forecaster.settings(), others);
  const double room_mb = std::min<double>(
      kSortShare * heap.heap_mb.value_or(forecaster.run().reserved_heap_mb), kLargestMb);
  const double needed_mb = std::ranges::max(vertex->tasks, {}, &MeasuredTask::output_mb).output_mb;
  Candidates candidates;
  for (const double size_mb : {needed_mb + 1, 2 * needed_mb + 1}) {
    const double round_mb =
        std::max<double>(std::exp2(std::ceil(std::log2(size_mb))), kDefaultBufferMb);
    const auto fitting_mb = static_cast<int64_t>(std::min(round_mb, room_mb));
    if (fitting_mb > heap.sort_mb.value_or(0))
      candidates.push_back(Only(kSortBufferKey, std::to_string(fitting_mb)));
  }
  return candidates;
}

std::string SortReason(const Forecaster& forecaster, const SettingValues&, const Forecast&,
                       const Forecast&) {
  const MeasuredVertex& vertex = *MostSpilled(forecaster);
  return fmt::format(
      "Give the sort a buffer that holds a task's output. {} wrote each row {:.1f} times.",
      vertex.vertex->name, vertex.extra_writes + 1);
}

constexpr Lever kLevers[] = {
    {"container-reuse", ContainerReuse, ReuseReason},
    {"container-size", ContainerSizes, ContainerReason, true},
    {"map-join", MapJoins, MapJoinReason, true},
    {"grouping", GroupSizes, GroupingReason, true},
    {"reducers", ReducerCounts, ReducerReason, true},
    {"sort-buffer", SortBuffers, SortReason},
    {"slow-start", SlowStarts, SlowStartReason},
};

/// The likeliest values of the keys that tune sets, where no configuration states them.
SettingValues LikelyValues() {
  SettingValues likely;
  const std::pair<std::string_view, int64_t> defaults[] = {{kReducersKey, -1},
                                                           {kSplitCountKey, 0},
                                                           {kSplitMinSizeKey, 1},
                                                           {kSortBufferKey, kDefaultBufferMb},
                                                           {kUnorderedBufferKey, kDefaultBufferMb}};
  for (const auto& [key, value] : defaults) likely.Presume(key, std::to_string(value));
  likely.Presume(kMapJoinSizeKey, "10000000");
  likely.Presume(kMinSourceFractionKey, "0.25");
  likely.Presume(kMaxSourceFractionKey, "0.75");
  return likely;
}

}  // namespace

std::span<const Lever> Levers() { return kLevers; }

std::optional<int64_t> SmallerContainerMb(const Forecaster& forecaster) {
  const simulation::MeasuredRun& run = forecaster.run();
  if (run.reserved_heap_mb <= 0 || !run.capacity.request_mb()) return std::nullopt;
  // Sizes come in steps of 256 MB, or of YARN's own if those are larger.
  const auto needed_mb =
      static_cast<int64_t>(kHeapMargin * run.reserved_heap_mb / simulation::kHeapShare);
  const int64_t size_mb = run.capacity.GrantedMb(CeilDiv(needed_mb, 256) * 256);
  return size_mb <= *run.capacity.request_mb() * 3 / 4 ? std::optional(size_mb) : std::nullopt;
}

SettingValues UndoOf(const Forecaster& forecaster, const SettingValues& set) {
  const simulation::RunSettings& settings = forecaster.settings();
  const Heap heap(forecaster.run(), settings, {});
  SettingValues was = LikelyValues();
  const auto note = [&](std::string_view key, const std::string& value, bool certain) {
    if (certain) was.Set(key, value);
    if (!certain && !was.States(key)) was.Presume(key, value);
  };
  for (const auto& [key, value] : set) {
    const bool of_am = Only(key, value).NeedNewSession();
    const std::optional<std::string> stated =
        of_am ? settings.OfSession(key) : settings.OfQuery(key);
    if (const auto plain = stated ? PlainValue(key, *stated) : std::nullopt)
      note(key, *plain, of_am || settings.Certain(key));
  }
  // What the run itself shows outranks any configuration.
  for (const MeasuredVertex* scan : HeavyScans(forecaster)) {
    const MapModel model(*scan->vertex, settings.known());
    const GroupingConfig& config = model.logged().config;
    note(kMinSizeKey, std::to_string(config.min_size), model.min_size().basis == SizeLimit::kKnown);
    note(kMaxSizeKey, std::to_string(config.max_size), model.max_size().basis == SizeLimit::kKnown);
    note(kWavesKey, fmt::format("{}", config.waves), scan->vertex->waves.has_value());
    if (config.split_count > 0) was.Set(kSplitCountKey, config.split_count);
    if (scan->vertex->preferred_split_size) was.Set(kSplitMinSizeKey, 1);
  }
  for (const Vertex& vertex : forecaster.dag().vertices) {
    const Reduction& reduction = vertex.reduction;
    if (reduction.origin == Reduction::Origin::kEstimated) was.Set(kReducersKey, -1);
    if (reduction.origin == Reduction::Origin::kUser && reduction.estimate)
      was.Set(kReducersKey, *reduction.estimate);
  }
  was.Set(kContainerReuseKey, forecaster.run().cluster.reuse ? "true" : "false");
  was.Set(kContainerSizeKey, heap.container_mb.value_or(-1));
  if (heap.java_options)
    note(kJavaOptionsKey, *heap.java_options, settings.Certain(kJavaOptionsKey));
  std::erase_if(was, [&](const auto& entry) { return !set.contains(entry.first); });
  return was;
}

}  // namespace tezlens::tuning

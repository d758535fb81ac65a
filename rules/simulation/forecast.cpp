#include "rules/simulation/forecast.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "rules/model/java.h"
#include "rules/model/settings.h"
#include "rules/simulation/averages.h"
#include "rules/simulation/division.h"
#include "rules/simulation/heap.h"
#include "rules/simulation/vertex_plan.h"
#include "rules/units.h"

namespace tezlens::simulation {
namespace {

/// No more are simulated for a vertex whose count changes.
constexpr int64_t kMostTasks = 500'000;
/// Two runs with the same settings differ by about this much.
constexpr double kNoiseShare = 0.08;
/// A JVM's launch differs by this share.
constexpr double kLaunchNoiseShare = 0.35;
/// This much at the start of a task may take these shares less or more. It is more often less,
/// since a session's JVMs go on compiling Hive's code.
constexpr double kStartMs = 1000;
constexpr double kQuickerStartShare = 0.4;
constexpr double kSlowerStartShare = 0.2;
/// A replay that is further off than both has missed what decided the run's time.
constexpr double kMostReplayError = 0.3;
constexpr double kMostReplayErrorMs = 3000;
/// What a row of a new map join's small side takes to fetch and to put into the hash table.
constexpr double kHashMsForRow = 0.003;
/// A lean of the counts: as near to the number of containers as their ranges allow.
constexpr int kOneWave = 2;

int64_t Rounded(double number) { return java::Cast<int64_t>(std::round(number)); }

int64_t EndOf(const Estimate& estimate, int lean) {
  return lean < 0 ? estimate.low : (lean > 0 ? estimate.high : estimate.best);
}

int64_t TasksAt(const Estimate& count, int lean, int64_t containers, const Vertex& vertex) {
  int64_t tasks = EndOf(count, lean);
  if (lean == kOneWave) {
    tasks = std::max(std::min(containers, count.high), count.low);
  } else if (!IsReducer(vertex)) {
    // The range of a scan's count is meant to hold more often than that of a time.
    tasks = Rounded(count.best + 0.7 * (tasks - count.best));
  }
  return std::max<int64_t>(tasks, 1);
}

double WorkOf(const MeasuredVertex& vertex) {
  return SumOf(vertex.tasks, [](const MeasuredTask& task) { return task.ms - task.waited_ms; });
}

/// The part of a change that can move the count of a reducer, or of a scan.
Change BearingOn(const Vertex& vertex, const Change& change) {
  Change part;
  if (!IsReducer(vertex) &&
      (vertex.route == Route::kUngrouped || vertex.route == Route::kClientSplits) &&
      !change.set.contains(kSplitMinSizeKey))
    return part;
  for (const auto& [key, value] : change.set) {
    const bool of_reducers =
        key.find("reduce") != std::string::npos && key != kMapMemoryKey && key != kSplitMinSizeKey;
    const bool of_scans = key.starts_with("tez.grouping.") || key == kContainerSizeKey ||
                          key == kMapMemoryKey || key == kSplitMinSizeKey;
    if (IsReducer(vertex) ? of_reducers || key == kMinFactorKey || key == kMaxFactorKey : of_scans)
      part.set.Set(key, value);
  }
  if (!IsReducer(vertex)) part.headroom_mb = change.headroom_mb;
  return part;
}

/// Adds independent doubts about one number as errors add: by their squares.
class Doubts {
 public:
  explicit Doubts(double likeliest) : likeliest_(likeliest) {}

  void Add(double one_end, double other_end) {
    below_ = std::hypot(below_, std::max({likeliest_ - one_end, likeliest_ - other_end, 0.0}));
    above_ = std::hypot(above_, std::max({one_end - likeliest_, other_end - likeliest_, 0.0}));
  }

  Estimate Range(double noise_share) {
    const double noise = noise_share * likeliest_;
    Add(likeliest_ - noise, likeliest_ + noise);
    return {Rounded(likeliest_), Rounded(std::max(likeliest_ - below_, likeliest_ / 10)),
            Rounded(likeliest_ + above_)};
  }

 private:
  double likeliest_;
  double below_ = 0;
  double above_ = 0;
};

}  // namespace

bool IsNotable(const VertexForecast& vertex, const Dag& dag) {
  const int64_t change = std::abs(vertex.span_ms.best - vertex.span_ms_now);
  return change >= std::max({vertex.span_ms_now / 10, dag.duration_ms.value_or(0) / 50, 500L});
}

Forecaster::Forecaster(const Dag& dag, const SettingValues& given, TaskSamples earlier)
    : dag_(dag),
      settings_(dag, given),
      query_(dag.query_traits()),
      run_(Measure(dag, settings_)),
      earlier_(std::move(earlier)),
      predictors_(run_.vertices.size()) {
  if (!run_.missing.empty()) return;
  join_ = ConvertibleJoin(run_, settings_, query_);
  unchanged_ = SetUp({});
  const Schedule& replay = replays_[{0, 0}] = Run(unchanged_, {}, {});
  // The logged launches took their time in the company that they have in the replay.
  for (size_t i = 0; i < std::min(replay.launches.size(), run_.cluster.launches.size()); ++i)
    run_.cluster.launches[i].at_once = replay.launches[i];
  run_.cluster.later_launch.at_once = Median(replay.launches, /*if_empty=*/3);
  costs_ = {};
  replayed_ms_ = Rounded(replay.end_ms + run_.commit_ms);
  const double real_ms = dag.duration_ms.value_or(0);
  if (std::abs(*replayed_ms_ - real_ms) >
      std::max(kMostReplayError * real_ms, kMostReplayErrorMs)) {
    run_.missing = fmt::format(
        "a replay of the run takes {} and not {}, so something that is not simulated decided its "
        "time; `tezlens explain` shows what",
        HumanDuration(*replayed_ms_), HumanDuration(dag.duration_ms.value_or(0)));
  }
}

const Costs& Forecaster::CostsAt(int lean) {
  std::optional<Costs>& costs = costs_[lean + 1];
  if (!costs) costs = FitCosts(run_, earlier_, lean);
  return *costs;
}

/// Hive's log seldom says whether a count of 1 was its estimate, or the plan needs it.
void Forecaster::DoubtSingleReducer(size_t v, Prediction& count) const {
  const MeasuredVertex& reducer = run_.vertices[v];
  if (reducer.tasks.size() != 1 || reducer.vertex->reduction.origin != Reduction::Origin::kUnknown)
    return;
  const bool last = std::ranges::count(dag_.edges, reducer.vertex->name, &Edge::source) == 0;
  const bool one_key = reducer.vertex->counters.all && reducer.keys.value_or(1) <= 1;
  Estimate& tasks = *count.tasks;
  if (one_key || (last && query_.ends_in_one_reducer)) {
    tasks = Estimate::Exactly(1);
  } else if (last && !query_.known) {
    tasks = {1, 1, tasks.high};
  } else if (query_.known && !query_.may_pass_one_reducer && tasks.low == 1 &&
             tasks.best == tasks.high) {
    tasks.low = tasks.best;
  }
}

Prediction Forecaster::CountOf(size_t v, const Scenario& scenario) {
  const Vertex& vertex = *run_.vertices[v].vertex;
  const Change change = BearingOn(vertex, scenario.change);
  if ((change.set.empty() && !change.headroom_mb) || run_.vertices[v].tasks.empty())
    return {.tasks = Estimate::Exactly(std::ssize(run_.vertices[v].tasks))};
  Prediction count;
  if (const auto given = scenario.counts.find(&vertex); given != scenario.counts.end()) {
    count = given->second;
  } else {
    const auto [kept, is_new] = counts_.try_emplace(
        {v, fmt::format("{} {}", change.set.Statements(), change.headroom_mb.value_or(-1))});
    if (!predictors_[v]) predictors_[v] = MakePredictor(vertex, settings_.known());
    if (is_new) kept->second = predictors_[v](change);
    count = kept->second;
  }
  if (count.tasks && IsReducer(vertex)) DoubtSingleReducer(v, count);
  return count;
}

bool Forecaster::MayChangePlan(const SettingValues& set) const {
  const auto changes = [&](std::string_view key) {
    const auto given = set.find(key);
    return given != set.end() &&
           PlainValue(key, settings_.OfQuery(key).value_or("")) != given->second;
  };
  return (changes(kMapJoinKey) || changes(kMapJoinSizeKey)) &&
         (!query_.known || std::ranges::any_of(dag_.vertices, [](const Vertex& vertex) {
           return vertex.upstream.size() > (IsReducer(vertex) ? 1U : 0U);
         }));
}

Forecaster::Setup Forecaster::SetUp(const Scenario& scenario) {
  const SettingValues& set = scenario.change.set;
  Setup setup{.map_join = join_ && Converts(*join_, settings_, set)};
  if (setup.map_join) {
    setup.notes.push_back(fmt::format(
        "{} is taken to become a map join in {}, as EXPLAIN will show unless the statistics are "
        "stale.",
        run_.vertices[join_->reducer].vertex->name, run_.vertices[join_->large].vertex->name));
  } else if (set.contains(kMapJoinKey) || set.contains(kMapJoinSizeKey)) {
    const std::string needs =
        join_ ? fmt::format("{} should become a map join with {}=true and {}={}",
                            run_.vertices[join_->reducer].vertex->name, kMapJoinKey,
                            kMapJoinSizeKey, join_->threshold_bytes)
              : "EXPLAIN shows the plan";
    if (MayChangePlan(set)) {
      return {.missing =
                  "other settings for map joins may give another plan, and the logs lack the "
                  "estimates that Hive decides by; " +
                  needs};
    }
    if (join_) setup.notes.push_back("The run had these settings for map joins. " + needs + ".");
  }
  const HeapRisk risk = RiskOf(run_, settings_, set);
  if (!risk.failure.empty()) return {.missing = risk.failure};
  if (!risk.warning.empty()) setup.notes.push_back(risk.warning);

  const double all_work = SumOf(run_.vertices, WorkOf);
  for (size_t v = 0; v < run_.vertices.size(); ++v) {
    const MeasuredVertex& vertex = run_.vertices[v];
    const std::string& name = vertex.vertex->name;
    Prediction count = setup.map_join && v == join_->reducer
                           ? Prediction{.tasks = Estimate::Exactly(0)}
                           : CountOf(v, scenario);
    if (!count.failure.empty()) return {.missing = "Tez would fail with these settings"};
    if (!count.tasks || count.range_only) {
      if (WorkOf(vertex) > 0.02 * all_work) {
        return {.missing =
                    fmt::format("the task count of {} is unknown, as {}", name,
                                count.tasks ? "the logs lack its input's size" : count.missing)};
      }
      count = {.tasks = Estimate::Exactly(std::ssize(vertex.tasks))};
    }
    if (count.tasks->best > std::max(kMostTasks, std::ssize(vertex.tasks))) {
      return {.missing = fmt::format("{} would have more than the {} tasks that are simulated",
                                     name, Commas(kMostTasks))};
    }
    count.tasks->high = std::min(count.tasks->high, std::max(kMostTasks, count.tasks->best));
    setup.counts.push_back(std::move(count));
  }

  const Capacity& capacity = run_.capacity;
  const Heap before(run_, settings_, {});
  const Heap after(run_, settings_, set);
  const auto size_mb =
      after.container_mb != before.container_mb ? after.container_mb : std::nullopt;
  const auto containers = capacity.Containers(size_mb, scenario.change.headroom_mb);
  if (!containers)
    return {.missing = "the logs lack the size of the containers, which the AM's log has"};
  setup.containers = scenario.containers ? Estimate::Exactly(*scenario.containers) : *containers;
  if (size_mb) setup.memory_factor = 1.0 * capacity.GrantedMb(*size_mb) / *capacity.granted_mb();
  if (size_mb) {
    setup.crowding =
        1.0 * capacity.Containers(size_mb, std::nullopt)->best / capacity.Containers().best;
  }
  if (after.sort_mb != before.sort_mb) setup.sort_mb = after.sort_mb;

  bool reuse = run_.cluster.reuse;
  set.Read(kContainerReuseKey, reuse);
  setup.new_jvms = size_mb || after.java_options != before.java_options ||
                   reuse != run_.cluster.reuse || set.contains(kMinSourceFractionKey) ||
                   set.contains(kMaxSourceFractionKey);
  return setup;
}

VertexPlan Forecaster::PlanOf(size_t v, const Setup& setup, const SettingValues& set, Leans leans,
                              int64_t containers) {
  const MeasuredVertex& vertex = run_.vertices[v];
  const int64_t logged = std::ssize(vertex.tasks);
  if (logged == 0) return {.after = vertex.after};
  const int64_t tasks = TasksAt(*setup.counts[v].tasks, leans.counts, containers, *vertex.vertex);
  VertexChange change{.sort_mb_before = settings_.QueryNumber<int64_t>(kSortBufferKey),
                      .sort_mb = setup.sort_mb,
                      .luck = leans.luck};
  if (tasks != logged) {
    change.shares =
        IsReducer(*vertex.vertex)
            ? DivideShuffle(vertex, tasks, leans.luck, HiddenHotShare(vertex, run_, query_),
                            query_.distributes_by_part_of_key)
            : DivideScan(vertex, tasks, leans.luck, setup.counts[v]);
  }

  // Tasks that run at once share the disks and the network, and in smaller containers the cores.
  const double had = run_.capacity.Containers().best;
  const double before = std::min<double>(logged, had);
  const double after = std::min(tasks, containers);
  const double busy = std::max(vertex.cpu_share, leans.luck > 0 ? 0.3 : 0);
  const double fuller = (std::min(after, had) - before) / std::max(before, std::min(after, had));
  const double crowded = std::max(std::min(after / had, setup.crowding) - 1, 0.0);
  const int bad = fuller > 0 ? leans.luck : -leans.luck;
  change.stretch = (1 + fuller * busy * (bad > 0 ? 0.4 : (bad < 0 ? 0 : 0.1))) *
                   (1 + crowded * busy * (1 + leans.luck) / 2);

  const Costs& costs = CostsAt(leans.overhead);
  const bool joins = setup.map_join && v == join_->large;
  if (joins) {
    // No counter says how much of the reducer's CPU time went into the shuffle and the merge.
    const double saved = run_.vertices[join_->reducer].cpu_share * 0.35 * (1 - leans.luck);
    change.added_ms =
        (1 - saved) *
        std::max(SumOf(costs.vertices[join_->reducer].variable_ms, std::identity()), 0.0);
  }
  VertexPlan plan = PlanVertex(vertex, costs.vertices[v], change);
  if (joins)
    plan.load_ms += run_.vertices[join_->small].rows * kHashMsForRow * std::pow(3.0, leans.luck);
  // Before Hive 4 a reducer with auto-reduce ignores these.
  const bool ignores =
      vertex.vertex->reduction.auto_parallel == true && !set.contains(kReducersKey) && !run_.hive4;
  if (float fraction = 0; !ignores) {
    if (set.Read(kMinSourceFractionKey, fraction)) plan.after.min_fraction = fraction;
    if (set.Read(kMaxSourceFractionKey, fraction)) plan.after.max_fraction = fraction;
    plan.after.max_fraction = std::max(plan.after.max_fraction, plan.after.min_fraction);
  }
  return plan;
}

Schedule Forecaster::Run(const Setup& setup, const SettingValues& set, Leans leans) {
  Cluster cluster = CostsAt(leans.overhead).cluster;
  cluster.containers = std::max<int64_t>(EndOf(setup.containers, leans.containers), 1);
  set.Read(kContainerReuseKey, cluster.reuse);
  if (setup.new_jvms) cluster.held_until.clear();
  std::vector<VertexPlan> plans;
  plans.reserve(run_.vertices.size());
  for (size_t v = 0; v < run_.vertices.size(); ++v)
    plans.push_back(PlanOf(v, setup, set, leans, cluster.containers));

  // The logs do not show whether the hosts have cores to spare for more JVMs at once.
  if (&setup != &unchanged_) cluster.launch_contention = 0.6 + 0.4 * leans.contention;
  // A launch is all CPU, so it varies with whatever else the hosts are doing.
  const double slower =
      cluster.launches.empty() ? std::pow(2.0, leans.pace) : 1 + kLaunchNoiseShare * leans.pace;
  const auto slow = [&](Launch& launch) {
    launch.start_ms *= slower;
    launch.warm_up_ms *= slower;
  };
  std::ranges::for_each(cluster.launches, slow);
  slow(cluster.later_launch);
  const double longer = leans.pace * (leans.pace < 0 ? kQuickerStartShare : kSlowerStartShare);
  for (VertexPlan& plan : plans) {
    for (TaskPlan& task : plan.tasks) task.work_ms += longer * std::min(task.work_ms, kStartMs);
  }
  return setup.map_join ? SimulateMapJoin(std::move(plans), cluster, *join_)
                        : Simulate(plans, cluster);
}

/// What the simulation gets wrong about the logged run, it is taken to get wrong about this one.
Forecaster::Outcome Forecaster::Compare(const Setup& setup, const SettingValues& set, Leans leans) {
  const auto [kept, is_new] = replays_.try_emplace({leans.overhead, leans.containers});
  if (is_new)
    kept->second =
        Run(unchanged_, {}, {.overhead = leans.overhead, .containers = leans.containers});
  const Schedule& replay = kept->second;
  const Schedule schedule = Run(setup, set, leans);
  const double real_ms = dag_.duration_ms.value_or(0) - run_.commit_ms;
  Outcome outcome{run_.commit_ms + (schedule.end_ms + 1) * (real_ms + 1) / (replay.end_ms + 1) - 1,
                  setup.memory_factor * (schedule.container_ms + 1) / (replay.container_ms + 1)};
  for (size_t v = 0; v < run_.vertices.size(); ++v) {
    const auto span = [&](const Schedule& of) {
      return of.vertices[v].end_ms - of.vertices[v].from_ms;
    };
    const double now_ms = run_.vertices[v].span_ms;
    const double gain = span(replay) - span(schedule);
    outcome.spans_ms.push_back(gain > 0 ? now_ms * span(schedule) / span(replay) : now_ms - gain);
  }
  return outcome;
}

Forecast Forecaster::Begin(const Scenario& scenario, const Setup& setup) {
  Forecast forecast{.missing = run_.missing.empty() ? setup.missing : run_.missing,
                    .replayed_ms = replayed_ms_};
  if (!forecast.missing.empty()) return forecast;
  const Outcome likeliest = Compare(setup, scenario.change.set, {});
  forecast.duration_ms = Estimate::Exactly(Rounded(likeliest.ms));
  if (dag_.memory_mb_seconds)
    forecast.memory_mb_seconds = Rounded(*dag_.memory_mb_seconds * likeliest.memory_factor);
  if (setup.map_join) forecast.replaced = run_.vertices[join_->reducer].vertex;
  forecast.containers_now = unchanged_.containers.best;
  forecast.containers = setup.containers.best;
  forecast.vertices.resize(run_.vertices.size());
  for (size_t v = 0; v < run_.vertices.size(); ++v) {
    const MeasuredVertex& vertex = run_.vertices[v];
    forecast.vertices[vertex.vertex - dag_.vertices.data()] = {
        vertex.vertex, setup.counts[v].tasks->best, Rounded(vertex.span_ms),
        Estimate::Exactly(Rounded(likeliest.spans_ms[v]))};
  }
  return forecast;
}

Forecast Forecaster::PredictLikeliest(const Scenario& scenario) {
  return Begin(scenario, run_.missing.empty() ? SetUp(scenario) : Setup());
}

Forecast Forecaster::Predict(const Scenario& scenario) {
  const Setup setup = run_.missing.empty() ? SetUp(scenario) : Setup();
  Forecast forecast = Begin(scenario, setup);
  if (!forecast.duration_ms) return forecast;
  const auto forecast_of = [&](size_t v) -> VertexForecast& {
    return forecast.vertices[run_.vertices[v].vertex - dag_.vertices.data()];
  };
  Doubts whole(forecast.duration_ms->best);
  std::vector<Doubts> spans;
  spans.reserve(run_.vertices.size());
  for (size_t v = 0; v < run_.vertices.size(); ++v) spans.emplace_back(forecast_of(v).span_ms.best);
  for (int Leans::*doubt : {&Leans::overhead, &Leans::counts, &Leans::containers,
                            &Leans::contention, &Leans::pace, &Leans::luck}) {
    std::array<Outcome, 2> ends;
    for (const int lean : {-1, 1}) {
      Leans leans;
      leans.*doubt = lean;
      ends[lean > 0 ? 1 : 0] = Compare(setup, scenario.change.set, leans);
    }
    if (doubt == &Leans::counts) {
      // The fastest count may lie between the fewest and the most.
      Outcome& faster = ends[ends[0].ms < ends[1].ms ? 0 : 1];
      Outcome between = Compare(setup, scenario.change.set, {.counts = kOneWave});
      if (between.ms < faster.ms) faster = std::move(between);
    }
    whole.Add(ends[0].ms, ends[1].ms);
    for (size_t v = 0; v < spans.size(); ++v)
      spans[v].Add(ends[0].spans_ms[v], ends[1].spans_ms[v]);
  }
  const double noise = std::hypot(kNoiseShare, 1.0 * *replayed_ms_ / *dag_.duration_ms - 1);
  forecast.duration_ms = whole.Range(noise);

  forecast.notes = setup.notes;
  for (size_t v = 0; v < spans.size(); ++v) {
    VertexForecast& vertex = forecast_of(v);
    vertex.span_ms = spans[v].Range(noise);
    if (vertex.tasks <= vertex.vertex->tasks || !IsNotable(vertex, dag_)) continue;
    const std::string& name = vertex.vertex->name;
    if (IsReducer(*vertex.vertex) && setup.counts[v].tasks->low == 1) {
      forecast.notes.push_back(fmt::format(
          "The plan may need {} to be one task, which the logs do not show. The range covers that.",
          name));
    } else if (IsReducer(*vertex.vertex) && HiddenHotShare(run_.vertices[v], run_, query_) > 0.1) {
      forecast.notes.push_back(fmt::format(
          "One task cannot show whether {} has a hot key. A very hot one would gain less.", name));
    }
  }
  if (!run_.capacity.known() && !scenario.containers) {
    forecast.notes.push_back(fmt::format(
        "The logs lack the headroom, so the run's {} taken to be all that there is. The AM's "
        "syslog has it.",
        Counted(run_.capacity.peak(), "container is", "containers are")));
  }
  return forecast;
}

}  // namespace tezlens::simulation

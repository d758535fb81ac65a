#include "rules/simulation/measured_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "rules/advice/predict.h"
#include "rules/path/timeline.h"
#include "rules/simulation/averages.h"
#include "rules/simulation/offers.h"

namespace tezlens::simulation {
namespace {

constexpr double kMebibyte = 1 << 20;
/// Tez serves requests that are this close together as if they came at once.
constexpr int64_t kMomentMs = 200;

std::string WhatIsMissing(const Dag& dag) {
  if (dag.unsuccessful()) return "the DAG did not succeed, so the logs do not show all of its work";
  if (dag.attempt > 1) return "the DAG's AM was restarted, so its times are not those of one run";
  const std::string fetch = ", which the AM's whole log or Tez's history has";
  if (!dag.started_at || dag.duration_ms <= 0) return "the logs lack the DAG's times" + fetch;
  const auto is_placed = [](const Task& task) {
    const Attempt* attempt = task.FinalAttempt();
    return attempt != nullptr && attempt->state == "SUCCEEDED" && attempt->duration_ms() &&
           !attempt->container_id.empty();
  };
  bool any = false;
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.llap) return "the DAG ran in LLAP, whose executors are not simulated";
    if (vertex.tasks != std::ssize(vertex.task_list) ||
        !std::ranges::all_of(vertex.task_list, is_placed))
      return fmt::format("the logs lack the attempts of {}{}", vertex.name, fetch);
    if (IsReducer(vertex) && vertex.upstream.empty())
      return fmt::format("the logs lack the edges into {}{}", vertex.name, fetch);
    any = any || !vertex.task_list.empty();
  }
  return any ? "" : "the DAG ran no task";
}

double Counter(const Attempt& attempt, std::string_view name) {
  return static_cast<double>(std::max<int64_t>(attempt.counters[name].value_or(0), 0));
}

bool SharesContainer(const Span& span) {
  return span.holder != nullptr && span.holder->attempt != nullptr &&
         span.holder->attempt->container_id == span.attempt->container_id;
}

class Measurer {
 public:
  Measurer(const Dag& dag, const RunSettings& settings)
      : dag_(dag), settings_(settings), timeline_(dag), own_(dag.vertices.size()) {
    for (const Span& span : timeline_.spans()) {
      if (!span.ran || span.attempt == nullptr) continue;
      if (!SharesContainer(span)) (WasHeld(span) ? held_ : launched_).push_back(&span);
      if (span.replaced) continue;
      Own& own = Of(*span.vertex);
      own.spans.push_back(&span);
      own.scheduled = std::min(own.scheduled, FirstOf(span).scheduled);
      own.ended = std::max(own.ended, span.ended);
    }
    std::ranges::stable_sort(launched_, {}, &Span::allocated);

    for (Own& own : own_) {
      std::ranges::stable_sort(own.spans, {}, [&](const Span* span) {
        return SharesContainer(*span) || WasHeld(*span) ? span->started : span->allocated;
      });
    }
  }

  MeasuredRun Run() {
    const std::vector<const Vertex*> order = ByPriority();
    if (order.empty()) return {.missing = "the logged edges form a cycle"};
    for (size_t v = 0; v < order.size(); ++v) Of(*order[v]).position = v;
    NumberLaunches();
    MeasureCluster();
    FindOffers();
    int64_t last_end = 0;
    for (const Vertex* vertex : order) {
      run_.vertices.push_back({.vertex = vertex, .after = DependenciesOf(*vertex)});
      MeasureTasks(run_.vertices.back());
      last_end = std::max(last_end, Of(*vertex).ended);
      run_.hive4 |= vertex->hive4 == true;
    }
    run_.commit_ms = dag_.duration_ms.value_or(0) - last_end;
    return std::move(run_);
  }

 private:
  struct Own {
    std::vector<const Span*> spans;
    int64_t scheduled = INT64_MAX;
    int64_t ended = 0;
    size_t depth = 0;
    size_t position = 0;
  };

  Own& Of(const Vertex& vertex) { return own_[&vertex - dag_.vertices.data()]; }

  static const Span& FirstOf(const Span& span) {
    const Span* first = &span;
    while (first->previous != nullptr) first = first->previous;
    return *first;
  }

  /// True if an earlier DAG left the container.
  bool WasHeld(const Span& span) const {
    constexpr int64_t kFastestLaunchMs = 300;
    const YarnContainer* container = FindContainer(dag_, span.attempt->container_id);
    if (container != nullptr && container->launched_at)
      return container->launched_at < dag_.started_at;
    return span.attempt->allocated_at && span.started - span.allocated < kFastestLaunchMs;
  }

  /// The vertices whose values dynamic pruning needed before it could make the splits.
  std::vector<const Vertex*> Awaited(const Vertex& vertex) {
    std::vector<const Vertex*> awaited;
    for (const Vertex& other : dag_.vertices) {
      const bool named = std::ranges::any_of(vertex.pruning, [&](const Pruning& pruning) {
        return std::ranges::count(pruning.waited_for, other.name) > 0;
      });
      if (named && &other != &vertex && Of(other).ended <= Of(vertex).scheduled)
        awaited.push_back(&other);
    }
    return awaited;
  }

  /// Tez prefers vertices nearer to a root. Among equals, the log shows which it served first.
  std::vector<const Vertex*> ByPriority() {
    std::vector<const Vertex*> order;
    std::vector<std::vector<const Vertex*>> before;
    std::vector<int64_t> served;
    for (const Vertex& vertex : dag_.vertices) {
      order.push_back(&vertex);
      before.push_back(Awaited(vertex));
      for (const Vertex* source : timeline_.Sources(vertex)) before.back().push_back(source);
      const std::vector<const Span*>& spans = Of(vertex).spans;
      served.push_back(spans.empty() ? 0 : spans[spans.size() / 2]->allocated);
    }
    for (bool deeper = true; std::exchange(deeper, false);) {
      for (size_t v = 0; v < order.size(); ++v) {
        for (const Vertex* source : before[v]) {
          if (own_[v].depth > Of(*source).depth) continue;
          own_[v].depth = Of(*source).depth + 1;
          deeper = true;
        }
        if (own_[v].depth > order.size()) return {};
      }
    }
    std::ranges::stable_sort(order, {}, [&](const Vertex* vertex) {
      return std::tuple(Of(*vertex).depth, served[vertex - dag_.vertices.data()]);
    });
    return order;
  }

  /// The first containers come together, and the simulation hands them out by priority.
  void NumberLaunches() {
    int64_t first_end = INT64_MAX;
    for (const Span& span : timeline_.spans()) first_end = std::min(first_end, span.ended);
    const auto later = std::ranges::lower_bound(launched_, first_end, {}, &Span::allocated);
    std::ranges::stable_sort(launched_.begin(), later, {}, [&](const Span* span) {
      return std::tuple(span->scheduled / 1000, Of(*span->vertex).position);
    });
    for (size_t i = 0; i < launched_.size(); ++i) launch_numbers_[launched_[i]] = i;
  }

  void FindOffers() {
    std::vector<AttemptTimes> attempts;
    for (const Span& span : timeline_.spans()) {
      const int64_t first = RequestedAt(*span.vertex);
      const int64_t scheduled = span.scheduled - kMomentMs <= first ? first : span.scheduled;
      // One that never ran frees no container.
      attempts.push_back({Of(*span.vertex).depth, scheduled, span.started,
                          span.ran ? span.ended : INT64_MAX,
                          !span.ran || launch_numbers_.contains(&span)});
    }
    offers_ = OfferTimes(attempts, run_.cluster.held_until.size(), run_.cluster.idle_ms);
  }

  bool Broadcasts(const Vertex& source, const Vertex& target) const {
    const auto edge = std::ranges::find_if(dag_.edges, [&](const Edge& each) {
      return each.source == source.name && each.target == target.name;
    });
    const bool stated = edge != dag_.edges.end() && !edge->movement.empty();
    return stated ? edge->movement == "BROADCAST" : !IsReducer(target);
  }

  /// A source that asks a moment later still comes first.
  int64_t RequestedAt(const Vertex& vertex) {
    int64_t at = Of(vertex).scheduled;
    for (const Vertex* source : timeline_.Sources(vertex)) {
      if (Of(*source).scheduled - kMomentMs <= Of(vertex).scheduled)
        at = std::max(at, Of(*source).scheduled);
    }
    return at;
  }

  Dependencies DependenciesOf(const Vertex& vertex) {
    Dependencies after;
    const Own& own = Of(vertex);
    double least_done = 1;
    double step = 0;
    for (const Vertex* source : timeline_.Sources(vertex)) {
      after.sources.push_back(Of(*source).position);
      const std::vector<const Span*>& spans = Of(*source).spans;
      if (!IsReducer(vertex) || Broadcasts(*source, vertex)) continue;
      after.shuffled.push_back(Of(*source).position);
      if (spans.empty()) continue;
      // The AM may act on a task's end just before it stamps it.
      constexpr int64_t kStampMs = 20;
      const double done = std::ranges::count_if(
          spans, [&](const Span* span) { return span->ended - kStampMs <= own.scheduled; });
      least_done = std::min(least_done, done / spans.size());
      step = std::max(step, 1.0 / spans.size());
    }
    if (own.spans.empty()) return after;
    if (after.shuffled.empty()) {
      int64_t from = 0;
      for (const Vertex* source : Awaited(vertex)) {
        after.awaited.push_back(Of(*source).position);
        from = std::max(from, Of(*source).ended);
      }
      after.delay_ms = RequestedAt(vertex) - from;
      return after;
    }
    // Auto-reduce and Hive's plan override the settings unseen, so what happened outranks them.
    after.min_fraction = settings_.SessionNumber<float>(kMinSourceFractionKey).value_or(0.25F);
    after.max_fraction = settings_.SessionNumber<float>(kMaxSourceFractionKey).value_or(0.75F);
    if (least_done < after.min_fraction) {
      after.min_fraction = after.max_fraction = least_done;
    } else if (least_done == after.min_fraction || least_done > after.min_fraction + step + 0.1) {
      after.min_fraction = std::max(least_done - step / 2, 0.0);
    }
    after.max_fraction = std::max(after.max_fraction, after.min_fraction);
    return after;
  }

  MeasuredTask TimesOf(const Span& span, int64_t input_at) {
    MeasuredTask task;
    task.ms = span.ended - span.started;
    task.waited_ms = std::clamp<double>(input_at - span.started, 0, task.ms);
    for (const Span* lost = span.previous; lost != nullptr; lost = lost->previous) {
      if (lost->failed && lost->ended <= span.started)
        task.lost_ms += std::max<int64_t>(lost->ended - std::max(lost->started, input_at), 0);
    }
    if (const auto launch = launch_numbers_.find(&span); launch != launch_numbers_.end()) {
      task.launch = launch->second;
    } else {
      const int64_t free_at = SharesContainer(span) ? span.holder->ended : 0;
      // A longer wait than an idle container lasts has another cause, which a replay must not hide.
      const int64_t longest_ms = std::clamp(run_.cluster.idle_ms, 2500.0, 10'000.0);
      const int64_t from = std::max(offers_[&span - timeline_.spans().data()],
                                    std::max(span.scheduled, free_at) - longest_ms);
      task.handover_ms = std::max<int64_t>(span.started - from, 0);
      // If it still came before its input, it might as well have come at once.
      if (task.waited_ms > 0) task.handover_ms = std::min<double>(task.handover_ms, kMomentMs);
    }
    task.loads = !SharesContainer(span) || span.holder->vertex != span.vertex;
    return task;
  }

  void MeasureTasks(MeasuredVertex& measured) {
    const Vertex& vertex = *measured.vertex;
    const Own& own = Of(vertex);
    int64_t input_at = 0;
    for (const Vertex* source : timeline_.Sources(vertex)) {
      input_at = std::max(input_at, Of(*source).ended);
      if (!Broadcasts(*source, vertex)) continue;
      // A source's counters cover all its outputs.
      const double outputs = std::ranges::count(dag_.edges, source->name, &Edge::source);
      measured.broadcast_rows +=
          std::max<double>(source->counters.all["OUTPUT_RECORDS"].value_or(0), 0) /
          std::max(outputs, 1.0);
    }
    double keys = 0;
    double cpu_ms = 0;
    double written = 0;
    double output = 0;
    int64_t started = own.ended;
    measured.tasks.reserve(own.spans.size());
    for (const Span* span : own.spans) {
      const Attempt& attempt = *span->attempt;
      MeasuredTask& task = measured.tasks.emplace_back(TimesOf(*span, input_at));
      started = std::min(started, span->started);
      const double sorted = Counter(attempt, "REDUCE_INPUT_RECORDS");
      // RECORDS_IN can lack a task's last rows.
      task.size = std::max<double>(
          {1.0 * attempt.counters.SumOf("RECORDS_IN").value_or(0),
           1.0 * attempt.counters.SumOf("RECORDS_OUT_OPERATOR_TS_").value_or(0), sorted});
      measured.rows += task.size;
      task.bytes =
          Counter(attempt, IsReducer(vertex) ? "SHUFFLE_BYTES" : "INPUT_SPLIT_LENGTH_BYTES");
      if (task.bytes == 0) task.bytes = Counter(attempt, "HDFS_BYTES_READ");
      keys += Counter(attempt, "REDUCE_INPUT_GROUPS");
      cpu_ms += Counter(attempt, "CPU_MILLISECONDS");
      run_.reserved_heap_mb = std::max<int64_t>(
          run_.reserved_heap_mb, Counter(attempt, "COMMITTED_HEAP_BYTES") / kMebibyte);

      // A row takes 16 bytes beside its own, and a sorter spills when it is four fifths full.
      const double rows_out = Counter(attempt, "OUTPUT_RECORDS");
      const double spilled = Counter(attempt, "SPILLED_RECORDS") - sorted;
      if (spilled <= 0 || rows_out <= 0) continue;
      task.output_mb = (Counter(attempt, "OUTPUT_BYTES") + 16 * rows_out) / 0.8 / kMebibyte;
      task.spills = std::min(Counter(attempt, "ADDITIONAL_SPILL_COUNT"), 1e9);
      if (task.spills > 0) written += spilled;
      if (task.spills > 0) output += rows_out;
    }
    measured.sized = measured.rows > 0 || SumOf(measured.tasks, &MeasuredTask::bytes) > 0;
    if (measured.rows == 0) {
      for (MeasuredTask& task : measured.tasks) task.size = measured.sized ? task.bytes : 1;
    }
    if (keys > 0) measured.keys = keys;
    if (output > 0) measured.extra_writes = std::max(written / output - 1, 0.0);
    const double ms =
        SumOf(measured.tasks, [](const MeasuredTask& task) { return task.ms - task.waited_ms; });
    if (cpu_ms > 0 && ms > cpu_ms) measured.cpu_share = cpu_ms / ms;
    measured.span_ms = std::max<int64_t>(own.ended - std::max(started, input_at), 0);
  }

  void MeasureCluster() {
    Cluster& cluster = run_.cluster;
    const auto setting = [&](std::string_view key, int32_t usual) -> double {
      return std::max(settings_.SessionNumber<int32_t>(key).value_or(usual), 0);
    };
    const bool seen_reused = !held_.empty() || std::ranges::any_of(timeline_.spans(), [](auto& s) {
      return s.attempt != nullptr && SharesContainer(s);
    });
    const std::optional<std::string> reuse = settings_.OfSession(kContainerReuseKey);
    cluster.reuse = seen_reused || reuse != "false";
    const double heartbeat_ms = setting("tez.am.am-rm.heartbeat.interval-ms.max", 1000);
    cluster.idle_ms = (setting("tez.am.container.idle.release-timeout-min.millis", 5000) +
                       setting("tez.am.container.idle.release-timeout-max.millis", 10'000)) /
                      2;
    cluster.kept = setting("tez.am.session.min.held-containers", 0);
    cluster.preemption_ms =
        1 + heartbeat_ms * setting("tez.am.preemption.heartbeats-between-preemptions", 3);
    for (const Span* span : held_)
      cluster.held_until.push_back(std::max<double>(cluster.idle_ms, span->started + 1));
    for (const YarnContainer& unused : dag_.unused_containers)
      cluster.held_until.push_back(
          std::max(1.0 * unused.stopped_at.value_or(0) - *dag_.started_at, 0.0));
    for (const Span* span : launched_) {
      const int64_t room_at = span->holder != nullptr ? span->holder->ended : 0;
      cluster.launches.push_back(
          {std::max<double>(span->allocated - std::max(span->scheduled, room_at), 0),
           static_cast<double>(span->started - span->allocated)});
    }
    constexpr double kUsualStartMs = 2000;
    cluster.later_launch = {
        std::min(MedianOf(cluster.launches, &Launch::wait_ms, heartbeat_ms), 3 * heartbeat_ms),
        MedianOf(cluster.launches, &Launch::start_ms, kUsualStartMs)};
    run_.capacity = Capacity(dag_, settings_, timeline_, cluster, heartbeat_ms);
    cluster.containers = run_.capacity.Containers().best;
  }

  const Dag& dag_;
  const RunSettings& settings_;
  const Timeline timeline_;
  std::vector<Own> own_;
  std::vector<const Span*> held_;      ///< The first attempts in containers that the session had,
  std::vector<const Span*> launched_;  ///< and in new ones.
  std::map<const Span*, size_t> launch_numbers_;
  std::vector<int64_t> offers_;  ///< For each span.
  MeasuredRun run_;
};

}  // namespace

MeasuredRun Measure(const Dag& dag, const RunSettings& settings) {
  if (std::string missing = WhatIsMissing(dag); !missing.empty())
    return {.missing = std::move(missing)};
  return Measurer(dag, settings).Run();
}

}  // namespace tezlens::simulation

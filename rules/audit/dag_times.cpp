#include "rules/audit/dag_times.h"

#include <algorithm>
#include <unordered_map>

#include "rules/path/critical_path.h"
#include "rules/path/idle_containers.h"
#include "rules/path/timeline.h"

namespace tezlens {
namespace {

Number ContainerMb(const Dag& dag, const Vertex& vertex) {
  const Attempt* attempt = vertex.task_list.empty() ? nullptr : vertex.task_list[0].FinalAttempt();
  const YarnContainer* container =
      attempt == nullptr ? nullptr : FindContainer(dag, attempt->container_id);
  if (container == nullptr || !container->memory_mb) return vertex.task_memory_mb;
  return {*container->memory_mb, container->at};
}

/// Where the path names no attempt, the vertex's part is put down to the task that ended last.
/// Without a path, that part is all of the vertex's time.
void StandInForPath(VertexTimes& timing, bool has_path) {
  const std::vector<TimedTask>& tasks = timing.times.tasks;
  if (tasks.empty()) return;
  const TimedTask& last = *std::ranges::max_element(tasks, {}, &TimedTask::end);
  const TimedTask& first = *std::ranges::min_element(tasks, {}, &TimedTask::from);
  if (!has_path) timing.path.run_ms = static_cast<double>(last.end() - first.from);
  timing.path.run_ms_by_task[last.task->index] = timing.path.run_ms;
}

/// A restarted AM also runs again what had not ended, and what it cannot recover.
bool IsOfRestart(const Dag& dag, const PathSegment& retry, const Vertex* vertex) {
  if (dag.attempt.value_or(1) <= 1) return false;
  if (vertex == nullptr) return true;
  const std::vector<Task>& tasks = vertex->task_list;
  const auto task = std::ranges::lower_bound(tasks, int64_t{retry.attempt.task}, {}, &Task::index);
  return task != tasks.end() && std::ranges::none_of(task->attempts, CameToNothing);
}

bool MostlyLags(const HostTally& tally) { return 3 * tally.lagging >= 2 * tally.compared; }

}  // namespace

void HostTally::Add(const PeerComparison& comparison) {
  ++compared;
  lagging += comparison.lags() ? 1 : 0;
  ms += static_cast<double>(comparison.timed->ms);
  expected_ms += comparison.expected_ms();
}

const PeerComparison& VertexTimes::ComparisonOf(const TimedTask& timed) const {
  return comparisons.at(&timed - times.tasks.data());
}

double VertexTimes::OnPath(const TimedTask& timed) const {
  const auto found = path.run_ms_by_task.find(timed.task->index);
  return found == path.run_ms_by_task.end() ? 0 : found->second;
}

DagTimes::DagTimes(const Dag& of) : dag(of) {
  const std::vector<const Attempt*> first_in_jvm = MeasureAttempts();
  vertices.reserve(dag.vertices.size());
  for (const Vertex& vertex : dag.vertices) {
    VertexTimes& timing =
        vertices.emplace_back(VertexTimes{&vertex, TaskTimes(vertex, InputsReadyAt(dag, vertex))});
    timing.container_mb = ContainerMb(dag, vertex);
    timing.comparisons = CompareWithPeers(vertex, timing.times, [&](const Task& task) {
      return std::ranges::binary_search(first_in_jvm, task.FinalAttempt());
    });
    std::vector<std::pair<int64_t, int64_t>> spans;
    for (const PeerComparison& each : timing.comparisons) {
      spans.emplace_back(each.timed->from, each.timed->end());
      // LLAP's task times include the wait for an executor.
      if (vertex.llap || !each.tests_host()) continue;
      timing.hosts[each.timed->host()].Add(each);
      hosts[each.timed->host()].Add(each);
    }
    timing.peak = PeakOverlap(spans);
  }
  DividePath();
}

std::vector<const Attempt*> DagTimes::MeasureAttempts() {
  constexpr int64_t kLongWaitMs = 10'000;
  constexpr int64_t kUsualWarmUpMs = 2000;
  std::vector<std::pair<int64_t, int64_t>> spans;
  std::unordered_map<std::string_view, const Attempt*> first_in;
  std::optional<int64_t> began_at;
  const auto note = [&](const auto& run, std::optional<int64_t> held_from) {
    for (const std::optional<int64_t> time : {run.scheduled_at, run.started_at, run.finished_at}) {
      if (time < 0) continue;
      began_at = std::min(began_at.value_or(*time), *time);
      last_event_at = std::max(last_event_at, time);
    }
    if (run.duration_ms())
      spans.emplace_back(held_from.value_or(*run.started_at), *run.finished_at);
    was_full |= run.scheduled_at >= 0 && run.started_at >= run.scheduled_at &&
                *run.started_at - *run.scheduled_at >= kLongWaitMs;
  };
  for (const Vertex& vertex : dag.vertices) {
    for (const Task& task : vertex.task_list) {
      if (task.attempts.empty()) note(task, std::nullopt);
      for (const Attempt& attempt : task.attempts) {
        note(attempt, attempt.allocated_at);
        if (vertex.llap || attempt.container_id.empty() || !attempt.started_at) continue;
        const Attempt*& first = first_in[attempt.container_id];
        if (first == nullptr || attempt.started_at < first->started_at) first = &attempt;
      }
    }
  }
  peak = spans.empty() ? 0 : PeakOverlap(spans);
  ms = dag.duration_ms;
  if (!ms && began_at) ms = *last_event_at - *began_at;

  std::vector<const Attempt*> attempts;
  warm_up_ms = kUsualWarmUpMs;
  for (const auto& [id, attempt] : first_in) {
    const YarnContainer* container = FindContainer(dag, id);
    if (container != nullptr && container->launched_at && container->launched_at < began_at)
      continue;
    attempts.push_back(attempt);
    warm_up_ms = std::min(warm_up_ms, attempt->duration_ms().value_or(warm_up_ms));
  }
  new_containers = std::ssize(attempts);
  std::ranges::sort(attempts);
  return attempts;
}

void DagTimes::DividePath() {
  using enum PathSegment::Phase;
  std::optional<int64_t> first_end;
  std::map<std::string_view, VertexTimes*> by_name;
  for (VertexTimes& timing : vertices) {
    by_name[timing.vertex->name] = &timing;
    for (const TimedTask& timed : timing.times.tasks)
      first_end = std::min(first_end.value_or(timed.end()), timed.end());
  }
  // Most DAGs hardly wait, and their attempts need not be sorted for it.
  constexpr int64_t kBriefMs = 1000;
  std::optional<IdleContainers> idle;
  if (PathMsOf(dag, kContainerWait) >= kBriefMs) idle.emplace(dag);
  for (const PathSegment& segment : dag.critical_path) {
    const auto found = by_name.find(segment.vertex);
    const bool named = !segment.vertex.empty() && found != by_name.end();
    const auto time = static_cast<double>(segment.duration_ms);
    if (segment.phase == kRetry &&
        IsOfRestart(dag, segment, named ? found->second->vertex : nullptr)) {
      restart_ms += time;
      continue;
    }
    if (!named) continue;
    PathTime& path = found->second->path;
    const bool after_first = first_end && segment.started_at >= first_end;
    has_path |= segment.phase != kUnknown;
    if (segment.phase == kSplits) {
      path.splits_ms += time;
    } else if (segment.phase == kRetry) {
      path.retry_ms += time;
    } else if (segment.phase == kRun) {
      path.run_ms += time;
      if (segment.attempt) path.run_ms_by_task[segment.attempt.task] += time;
    } else if (idle && idle->During(segment)) {
      idle_wait_ms += time;
      if (longest_idle_wait == nullptr || segment.duration_ms > longest_idle_wait->duration_ms)
        longest_idle_wait = &segment;
    } else if (segment.phase == kContainerWait && time >= kAllocationMs) {
      path.queue_ms += WaitedForYarn(segment, *found->second) ? time : 0;
    } else if (after_first && (segment.phase == kContainerWait || segment.phase == kLaunch)) {
      // A used container takes up its next task within a heartbeat.
      constexpr int64_t kShortestJvmStartMs = 500;
      path.relaunch_ms += time;
      path.relaunches += segment.phase == kLaunch && time >= kShortestJvmStartMs ? 1 : 0;
    }
  }
  for (VertexTimes& timing : vertices) {
    if (!has_path || timing.path.run_ms_by_task.empty()) StandInForPath(timing, has_path);
  }
}

bool DagTimes::WaitedForYarn(const PathSegment& wait, const VertexTimes& timing) const {
  if (!wait.started_at) return false;
  if (!wait.attempt) {
    // Without attempts, the wait includes the launch, and the turns of the DAG's own tasks.
    constexpr int64_t kLongerThanALaunchMs = 30'000;
    constexpr double kIdle = 0.1;
    return wait.duration_ms >= kLongerThanALaunchMs &&
           MeanBusy(*wait.started_at, *wait.started_at + wait.duration_ms) < kIdle;
  }
  // Tez may keep a task from an idle container that it holds, in the hope of one nearer its data.
  const std::vector<Task>& tasks = timing.vertex->task_list;
  const auto task = std::ranges::lower_bound(tasks, int64_t{wait.attempt.task}, {}, &Task::index);
  if (task == tasks.end()) return true;
  const auto attempt = std::ranges::find(task->attempts, wait.attempt, &Attempt::id);
  const YarnContainer* container =
      attempt == task->attempts.end() ? nullptr : FindContainer(dag, attempt->container_id);
  return container == nullptr || !container->launched_at ||
         container->launched_at >= wait.started_at;
}

bool DagTimes::IsSlowHost(const VertexTimes& timing, std::string_view host) const {
  // One task can point to a host, unless it is so slow that it must have stopped.
  constexpr double kSlowestHost = 12;
  const auto found = timing.hosts.find(host);
  if (found == timing.hosts.end() || !MostlyLags(found->second)) return false;
  const HostTally& in_dag = hosts.at(host);
  if (found->second.lagging >= 2) return true;
  return MostlyLags(in_dag) &&
         (in_dag.lagging >= 2 || (in_dag.ms >= kSlowRatio * in_dag.expected_ms &&
                                  in_dag.ms <= kSlowestHost * in_dag.expected_ms));
}

Slowness DagTimes::WhySlow(const VertexTimes& timing, const TimedTask& timed) const {
  const PeerComparison& comparison = timing.ComparisonOf(timed);
  if (timed.ms < 2 * comparison.peer_ms) return Slowness::kLikeItsPeers;
  const bool on_slow_host = comparison.lags() && IsSlowHost(timing, timed.host());
  if (on_slow_host && hosts.at(timed.host()).lagging >= 2) return Slowness::kHost;
  if (comparison.work >= 2) return Slowness::kMoreData;
  if (timing.vertex->llap || !comparison.lags()) return Slowness::kLikeItsPeers;
  const auto excess = static_cast<double>(timed.ms - comparison.peer_ms);
  if (timed.Counter("GC_TIME_MILLIS") >= excess / 2) return Slowness::kGc;
  if (on_slow_host) return Slowness::kHost;
  const std::optional<int64_t> cpu = timed.Counter("CPU_MILLISECONDS");
  const std::optional<int64_t> peer_cpu = comparison.peer->Counter("CPU_MILLISECONDS");
  const bool idle = cpu > 0 && peer_cpu && static_cast<double>(*cpu - *peer_cpu) < excess / 10;
  return idle ? Slowness::kIdle : Slowness::kUnexplained;
}

double DagTimes::MeanBusy(int64_t from, int64_t to) const {
  double busy = 0;
  for (const VertexTimes& timing : vertices) {
    for (const TimedTask& timed : timing.times.tasks)
      busy += std::max<int64_t>(std::min(to, timed.end()) - std::max(from, timed.from), 0);
  }
  return busy / static_cast<double>(std::max<int64_t>(to - from, 1));
}

bool CameToNothing(const Attempt& attempt) {
  return IsUnsuccessful(attempt.state) && attempt.termination_cause != "TERMINATED_AT_RECOVERY";
}

bool IsPrewarm(const Dag& dag) {
  return dag.vertices.size() == 1 && dag.vertices.front().name == "prewarm";
}

}  // namespace tezlens

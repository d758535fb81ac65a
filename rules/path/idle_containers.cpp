#include "rules/path/idle_containers.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "rules/path/timeline.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr std::string_view kDelayKey = "tez.am.container.reuse.locality.delay-allocation-millis";
constexpr std::string_view kSchedulerKey = "tez.am.yarn.scheduler.class";
constexpr int32_t kDefaultDelayMs = 250;

/// A container seems idle while it runs an attempt that is not logged.
bool HasAllAttempts(const Dag& dag) {
  return std::ranges::all_of(dag.vertices, [](const Vertex& vertex) {
    return !vertex.llap &&
           (vertex.state != "SUCCEEDED" || vertex.tasks == 0 ||
            (HasTaskTimes(vertex) && std::ranges::none_of(vertex.task_list, [](const Task& task) {
               return task.attempts.empty();
             })));
  });
}

std::vector<const Attempt*> ByContainerAndStart(const Dag& dag) {
  std::vector<const Attempt*> attempts;
  for (const Vertex& vertex : dag.vertices) {
    for (const Task& task : vertex.task_list) {
      for (const Attempt& attempt : task.attempts) {
        if (attempt.started_at && !attempt.container_id.empty()) attempts.push_back(&attempt);
      }
    }
  }
  std::ranges::sort(attempts, {}, [](const Attempt* attempt) {
    return std::tie(attempt->container_id, attempt->started_at);
  });
  return attempts;
}

/// DagAwareYarnTaskScheduler is the default from Tez 0.10. Hive 4 needs that release.
bool IsDagAware(const Dag& dag, const Vertex& vertex) {
  if (const Fact<std::string> named = dag.session_settings[kSchedulerKey])
    return named->ends_with("DagAwareYarnTaskScheduler");
  return dag.tez_version.starts_with("0.10") || vertex.hive4 == true;
}

std::string_view LocalityOf(const Vertex& vertex, AttemptId id) {
  const auto task = std::ranges::find(vertex.task_list, int64_t{id.task}, &Task::index);
  if (task == vertex.task_list.end()) return "";
  const auto attempt = std::ranges::find(task->attempts, id, &Attempt::id);
  return attempt == task->attempts.end() ? "" : attempt->locality();
}

}  // namespace

IdleContainers::IdleContainers(const Dag& dag) {
  if (!dag.started_at || !HasAllAttempts(dag)) return;
  std::vector<std::pair<int64_t, int64_t>> gaps;
  const Attempt* before = nullptr;
  for (const Attempt* attempt : ByContainerAndStart(dag)) {
    std::optional<int64_t> from;
    if (before != nullptr && before->container_id == attempt->container_id) {
      from = before->finished_at;
    } else if (const YarnContainer* container = FindContainer(dag, attempt->container_id);
               container != nullptr && container->launched_at &&
               container->launched_at < dag.started_at) {
      from = dag.started_at;
    }
    const int64_t to = attempt->allocated_at.value_or(attempt->started_at.value_or(0));
    if (from && *from < to) gaps.emplace_back(*from, to);
    before = attempt;
  }
  for (const YarnContainer& container : dag.unused_containers)
    gaps.emplace_back(*dag.started_at, container.stopped_at.value_or(*dag.started_at));
  std::ranges::sort(gaps);
  for (const auto& [from, to] : gaps) {
    if (periods_.empty() || from > periods_.back().second) periods_.emplace_back(from, to);
    periods_.back().second = std::max(periods_.back().second, to);
  }
}

bool IdleContainers::During(const PathSegment& segment) const {
  if (segment.phase != PathSegment::kContainerWait || !segment.started_at) return false;
  const int64_t from = *segment.started_at;
  const int64_t to = from + segment.duration_ms;
  int64_t idle_ms = 0;
  for (auto period =
           std::ranges::upper_bound(periods_, from, {}, &std::pair<int64_t, int64_t>::second);
       period != periods_.end() && period->first < to; ++period)
    idle_ms += std::min(period->second, to) - std::max(period->first, from);
  return 2 * idle_ms > segment.duration_ms;
}

IdleCause WhyIdle(const Dag& dag, const PathSegment& wait) {
  // The AM takes a moment to act, and more if it has many requests.
  constexpr int64_t kSlackMs = 500;
  const auto vertex = std::ranges::find(dag.vertices, wait.vertex, &Vertex::name);
  const bool wants_place = vertex != dag.vertices.end() && vertex->route != Route::kReducer;
  const Fact<std::string> stated = dag.session_settings[kDelayKey];
  int32_t delay_ms = kDefaultDelayMs;
  if (stated) std::from_chars(stated->data(), stated->data() + stated->size(), delay_ms);

  // A container is offered to its host's tasks, then to its rack's, then to any: a delay for each.
  if (wants_place && delay_ms > 0 && wait.duration_ms <= int64_t{3} * delay_ms + kSlackMs) {
    return {"locality-delay",
            fmt::format("Tez holds an idle container back for {} {}at each step of locality, in "
                        "the hope of a task whose data is nearer.",
                        HumanDuration(delay_ms), stated ? "" : "(its default) "),
            fmt::format("To wait less and read more over the network, start a new session with a "
                        "lower {}.",
                        kDelayKey)};
  }
  const bool ran_elsewhere = wants_place && LocalityOf(*vertex, wait.attempt) != "DATA_LOCAL";
  if (vertex != dag.vertices.end() && IsDagAware(dag, *vertex) &&
      (ran_elsewhere || !dag.unused_containers.empty())) {
    return {"idle-timeout",
            "Tez's DAG-aware scheduler keeps a container that has run out of work until its idle "
            "timeout. Meanwhile no task gets it whose data is on another host, or that needs more "
            "memory or other JVM options.",
            fmt::format("Start a new session with a lower "
                        "tez.am.container.idle.release-timeout-min.millis and -max.millis, or with "
                        "{}=org.apache.tez.dag.app.rm.YarnTaskSchedulerService.",
                        kSchedulerKey)};
  }
  return {"unknown", "These logs do not show why Tez did not use them.",
          "Read the scheduler's lines in the AM's log at that time, and look for pauses of the AM. "
          "Check whether the query changed hive.tez.container.size or hive.tez.java.opts."};
}

}  // namespace tezlens

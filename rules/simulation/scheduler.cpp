#include "rules/simulation/scheduler.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <queue>
#include <set>
#include <tuple>
#include <utility>

namespace tezlens::simulation {
namespace {

constexpr size_t kNoVertex = SIZE_MAX;

class Scheduler {
 public:
  Scheduler(const std::vector<VertexPlan>& plans, const Cluster& cluster)
      : plans_(plans), cluster_(cluster), states_(plans.size()) {
    schedule_.vertices.resize(plans.size());
    for (size_t v = 0; v < plans.size(); ++v) {
      for (const size_t source : plans[v].after.sources) states_[source].targets.push_back(v);
      for (const size_t source : plans[v].after.awaited) states_[source].awaiting.push_back(v);
      states_[v].open_sources = plans[v].after.sources.size();
      states_[v].open_awaited = plans[v].after.awaited.size();
      if (plans[v].after.awaited.empty()) Post(plans[v].after.delay_ms, kInitialized, v);
    }
    for (const double until : cluster.held_until) {
      if (cluster.reuse && live_ < cluster.containers) MakeIdle(AddContainer(), until);
    }
  }

  Schedule Run() {
    while (finished_ < plans_.size() && !events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      now_ = event.at;
      Handle(event);
      // Of tasks that are asked for at one time, the most urgent must come first.
      if (events_.empty() || events_.top().at > now_) Assign();
    }
    schedule_.end_ms = now_;
    for (size_t c = 0; c < containers_.size(); ++c) {
      if (containers_[c].live) Release(c);
    }
    return std::move(schedule_);
  }

 private:
  enum Kind { kInitialized, kTaskEnded, kGranted, kIdleTimeout, kPreemption };

  struct Event {
    double at;
    Kind kind;
    size_t subject;  ///< A vertex or a container.
    size_t use;      ///< The container's `uses` when the event was posted.

    bool operator>(const Event& other) const {
      return std::tie(at, kind, subject) > std::tie(other.at, other.kind, other.subject);
    }
  };

  struct Container {
    double since = 0;
    bool live = true;
    size_t uses = 0;
    size_t vertex = kNoVertex;  ///< Of its present or last task, like the next three.
    size_t task = 0;
    double ready_at = 0;
    double work_ms = 0;
  };

  struct VertexState {
    std::vector<size_t> targets;
    std::vector<size_t> awaiting;
    size_t open_sources = 0;
    size_t open_awaited = 0;
    bool initialized = false;
    size_t scheduled = 0;
    size_t done = 0;
    std::deque<size_t> pending;
    std::vector<size_t> blocked;  ///< Containers in which a task waits for its input.
    double first_start = HUGE_VAL;
    double input_at = 0;
  };

  void Post(double at, Kind kind, size_t subject = 0, size_t use = 0) {
    events_.push({at, kind, subject, use});
  }

  void Handle(const Event& event) {
    switch (event.kind) {
      case kInitialized:
        states_[event.subject].initialized = true;
        if (plans_[event.subject].tasks.empty()) FinishVertex(event.subject);
        ScheduleTasks(event.subject);
        for (const size_t target : states_[event.subject].targets) ScheduleTasks(target);
        return;
      case kTaskEnded:
        return EndTask(event.subject);
      case kGranted:
        --requested_;
        ++granted_;
        return;
      case kIdleTimeout:
        if (containers_[event.subject].uses == event.use && live_ > cluster_.kept)
          Release(event.subject);
        return;
      case kPreemption:
        preemption_due_ = false;
        return Preempt();
    }
  }

  /// The share of a vertex's tasks that ShuffleVertexManager has scheduled by now.
  double SlowStartShare(const Dependencies& after) const {
    double least = 1;
    for (const size_t source : after.shuffled) {
      if (!states_[source].initialized) return 0;
      const size_t tasks = plans_[source].tasks.size();
      if (tasks > 0) least = std::min(least, 1.0 * states_[source].done / tasks);
    }
    if (least >= after.max_fraction) return 1;
    if (least < after.min_fraction) return 0;
    return (least - after.min_fraction) / (after.max_fraction - after.min_fraction);
  }

  void ScheduleTasks(size_t v) {
    VertexState& state = states_[v];
    if (!state.initialized) return;
    const double due = std::ceil(SlowStartShare(plans_[v].after) * plans_[v].tasks.size());
    while (state.scheduled < due) Request(v, state.scheduled++);
  }

  void Request(size_t v, size_t task) {
    states_[v].pending.push_back(task);
    asking_.insert(v);
    ++pending_;
  }

  size_t AddContainer() {
    containers_.push_back({.since = now_});
    ++live_;
    return containers_.size() - 1;
  }

  void MakeIdle(size_t c, double until) {
    idle_.push_back(c);
    Post(until, kIdleTimeout, c, containers_[c].uses);
  }

  void Release(size_t c) {
    containers_[c].live = false;
    --live_;
    if (containers_[c].uses > 0) schedule_.container_ms += now_ - containers_[c].since;
  }

  /// The launch that comes after `others` more.
  const Launch& LaunchAfter(size_t others) const {
    const size_t number = schedule_.launches.size() + others;
    return number < cluster_.launches.size() ? cluster_.launches[number] : cluster_.later_launch;
  }

  Launch NextLaunch() {
    // Beyond this, further JVMs are taken to start on further hosts.
    constexpr double kMostCrowding = 3;
    while (!starting_until_.empty() && starting_until_.top() <= now_) starting_until_.pop();
    const double at_once = starting_until_.size() + std::min(granted_ + requested_, pending_);
    Launch launch = LaunchAfter(0);
    const double slower =
        std::pow(std::clamp(at_once / launch.at_once, 1 / kMostCrowding, kMostCrowding),
                 cluster_.launch_contention);
    launch.start_ms *= slower;
    launch.warm_up_ms *= slower;
    starting_until_.push(now_ + launch.start_ms);
    schedule_.launches.push_back(at_once);
    return launch;
  }

  void Assign() {
    for (; pending_ > 0 && !idle_.empty(); idle_.pop_front()) {
      if (containers_[idle_.front()].live) Start(idle_.front(), nullptr);
    }
    // A container that comes when no task waits any more is given back.
    for (; granted_ > 0; --granted_) {
      if (pending_ == 0) continue;
      const Launch launch = NextLaunch();
      Start(AddContainer(), &launch);
    }
    for (; requested_ < pending_ && live_ + requested_ < cluster_.containers; ++requested_)
      Post(now_ + LaunchAfter(requested_).wait_ms, kGranted);
    if (!preemption_due_ && Victim() != kNoVertex) {
      preemption_due_ = true;
      Post(now_ + cluster_.preemption_ms, kPreemption);
    }
  }

  void Start(size_t c, const Launch* launch) {
    const size_t v = *asking_.begin();
    VertexState& state = states_[v];
    Container& container = containers_[c];
    container.task = state.pending.front();
    state.pending.pop_front();
    --pending_;
    if (state.pending.empty()) asking_.erase(v);

    const TaskPlan& task = plans_[v].tasks[container.task];
    const double start = now_ + (launch != nullptr ? launch->start_ms : task.handover_ms);
    state.first_start = std::min(state.first_start, start);
    container.ready_at = start + (launch != nullptr ? launch->warm_up_ms : 0);
    container.work_ms = task.work_ms + (container.vertex == v ? 0 : plans_[v].load_ms);
    container.vertex = v;
    ++container.uses;
    if (state.open_sources == 0) return Work(c);
    state.blocked.push_back(c);
    blocked_vertices_.insert(v);
  }

  void Work(size_t c) {
    Post(std::max(now_, containers_[c].ready_at) + containers_[c].work_ms, kTaskEnded, c);
  }

  void EndTask(size_t c) {
    const size_t v = containers_[c].vertex;
    cluster_.reuse ? MakeIdle(c, now_ + cluster_.idle_ms) : Release(c);
    if (++states_[v].done == plans_[v].tasks.size()) FinishVertex(v);
    for (const size_t target : states_[v].targets) ScheduleTasks(target);
  }

  void FinishVertex(size_t v) {
    ++finished_;
    const VertexState& state = states_[v];
    schedule_.vertices[v] = {std::min(std::max(state.first_start, state.input_at), now_), now_};
    for (const size_t target : state.targets) {
      if (--states_[target].open_sources > 0) continue;
      states_[target].input_at = now_;
      for (const size_t c : std::exchange(states_[target].blocked, {})) Work(c);
      blocked_vertices_.erase(target);
    }
    for (const size_t next : state.awaiting) {
      if (--states_[next].open_awaited == 0)
        Post(now_ + plans_[next].after.delay_ms, kInitialized, next);
    }
  }

  /// The least urgent vertex whose tasks only wait, while a more urgent one gets no container.
  size_t Victim() const {
    const bool starved = pending_ > requested_ && live_ + requested_ >= cluster_.containers;
    if (!starved || blocked_vertices_.empty()) return kNoVertex;
    return *blocked_vertices_.rbegin() > *asking_.begin() ? *blocked_vertices_.rbegin() : kNoVertex;
  }

  /// A round serves a tenth of the most urgent requests.
  void Preempt() {
    if (asking_.empty()) return;
    for (size_t left = (states_[*asking_.begin()].pending.size() + 9) / 10; left > 0; --left) {
      const size_t v = Victim();
      if (v == kNoVertex) break;
      const size_t c = states_[v].blocked.back();
      states_[v].blocked.pop_back();
      if (states_[v].blocked.empty()) blocked_vertices_.erase(v);
      Request(v, containers_[c].task);
      Release(c);
      Post(now_ + LaunchAfter(requested_++).wait_ms, kGranted);
    }
  }

  const std::vector<VertexPlan>& plans_;
  const Cluster& cluster_;
  std::vector<VertexState> states_;
  std::vector<Container> containers_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::priority_queue<double, std::vector<double>, std::greater<>> starting_until_;
  std::deque<size_t> idle_;  ///< Some may have been released since.
  std::set<size_t> asking_;  ///< The vertices with pending tasks.
  std::set<size_t> blocked_vertices_;
  double now_ = 0;
  int64_t live_ = 0;
  int64_t pending_ = 0;
  int64_t requested_ = 0;  ///< Containers that YARN is about to grant.
  int64_t granted_ = 0;
  size_t finished_ = 0;
  bool preemption_due_ = false;
  Schedule schedule_;
};

}  // namespace

Schedule Simulate(const std::vector<VertexPlan>& vertices, const Cluster& cluster) {
  return Scheduler(vertices, cluster).Run();
}

}  // namespace tezlens::simulation

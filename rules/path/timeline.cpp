#include "rules/path/timeline.h"

#include <algorithm>
#include <span>

namespace tezlens {
namespace {

/// YARN hands the room of a released container out again within a few heartbeats. A container
/// that comes later was freed by someone else.
constexpr int64_t kHandOverMs = 5000;

const Span* LastEndingBy(const std::vector<const Span*>& by_end, int64_t time) {
  const auto after = std::ranges::upper_bound(by_end, time, {}, &Span::ended);
  return after == by_end.begin() ? nullptr : *std::prev(after);
}

bool IsTimed(const Attempt& attempt) { return attempt.started_at || attempt.finished_at; }

}  // namespace

bool HasTaskTimes(const Vertex& vertex) {
  const int64_t timed = std::ranges::count_if(vertex.task_list, [](const Task& task) {
    return task.duration_ms() || std::ranges::any_of(task.attempts, IsTimed);
  });
  return timed > 0 && (vertex.state != "SUCCEEDED" || timed >= vertex.tasks.value_or(0));
}

const YarnContainer* FindContainer(const Dag& dag, std::string_view id) {
  const auto found =
      std::ranges::lower_bound(dag.containers, id, ByContainerId(),
                               [](const YarnContainer& c) { return std::string_view(c.id); });
  return found != dag.containers.end() && found->id == id ? &*found : nullptr;
}

Timeline::Timeline(const Dag& dag)
    : dag_(dag), start_(dag.started_at.value_or(0)), duration_(dag.duration_ms.value_or(0)) {
  vertices_.reserve(dag.vertices.size());
  size_t most = dag.vertices.size();
  for (const Vertex& vertex : dag.vertices) {
    for (const Task& task : vertex.task_list) most += std::max<size_t>(task.attempts.size(), 1);
  }
  spans_.reserve(most);
  for (const Vertex& vertex : dag.vertices) AddVertex(vertex);
  by_end_.reserve(spans_.size());
  for (OfVertex& own : vertices_) {
    for (size_t i = own.first; i < own.end; ++i) {
      Span& span = spans_[i];
      if (i > own.first && spans_[i - 1].task == span.task) span.previous = &spans_[i - 1];
      if (span.ran) by_end_.push_back(&span);
      if (span.succeeded ||
          (span.attempt != nullptr && span.attempt->termination_cause == "OUTPUT_LOST"))
        own.outputs.push_back(&span);
    }
    std::ranges::stable_sort(own.outputs, {}, &Span::ended);
  }
  std::ranges::stable_sort(by_end_, {}, &Span::ended);
  for (const Vertex& vertex : dag.vertices) FindSources(vertex);
  FindHolders();
}

int64_t Timeline::Offset(int64_t epoch_ms) const {
  return std::clamp(epoch_ms, start_, start_ + duration_) - start_;
}

void Timeline::AddVertex(const Vertex& vertex) {
  const size_t first = spans_.size();
  if (!HasTaskTimes(vertex) && vertex.started_at && vertex.duration_ms) {
    const int64_t ended = Offset(*vertex.started_at) + std::min(*vertex.duration_ms, duration_);
    AddWhole({.vertex = &vertex}, vertex.state.value_or(""), *vertex.started_at, *vertex.started_at,
             ended);
  } else {
    for (const Task& task : vertex.task_list) {
      const size_t before = spans_.size();
      const Attempt* last = task.FinalAttempt();
      for (const Attempt& attempt : task.attempts)
        AddAttempt(vertex, task, attempt, &attempt != last);
      if (spans_.size() > before || !task.started_at || !task.finished_at) continue;
      AddWhole({.vertex = &vertex, .task = task.index}, task.state,
               task.scheduled_at.value_or(*task.started_at), *task.started_at,
               Offset(*task.finished_at));
    }
  }
  vertices_.push_back({first, spans_.size()});
}

void Timeline::AddWhole(Span span, std::string_view state, int64_t scheduled_at, int64_t started_at,
                        int64_t ended) {
  span.ended = std::clamp<int64_t>(ended, 0, duration_);
  span.allocated = span.started = std::min(Offset(started_at), span.ended);
  span.scheduled = std::min(Offset(scheduled_at), span.started);
  span.succeeded = state == "SUCCEEDED";
  span.failed = state == "FAILED";
  spans_.push_back(span);
}

void Timeline::AddAttempt(const Vertex& vertex, const Task& task, const Attempt& attempt,
                          bool replaced) {
  if (!IsTimed(attempt)) return;
  Span span{.vertex = &vertex, .attempt = &attempt, .task = task.index};
  span.ran = attempt.started_at.has_value();
  span.replaced = replaced;
  const bool ends_with_task = !span.replaced && attempt.state.empty();
  const std::string_view state = ends_with_task ? task.state : attempt.state;
  span.succeeded = state == "SUCCEEDED";
  span.failed = state == "FAILED";
  if (attempt.finished_at) {
    span.ended = Offset(*attempt.finished_at);
  } else if (ends_with_task && (task.finished_at || dag_.unsuccessful())) {
    span.ended = task.finished_at ? Offset(*task.finished_at) : duration_;
  } else {
    span.ended = Offset(attempt.started_at.value_or(0));
  }
  span.started =
      attempt.started_at ? std::min(Offset(*attempt.started_at), span.ended) : span.ended;

  // Before Tez 0.7.1 a retry has no time of creation, and no attempt one of allocation.
  const bool is_retry =
      !spans_.empty() && spans_.back().vertex == &vertex && spans_.back().task == task.index;
  const int64_t unlogged =
      is_retry && !spans_.back().succeeded ? spans_.back().ended : span.started;
  // An AM that recovers an attempt logs its own time of creation, long after the start.
  const bool recovered = span.ran && attempt.scheduled_at > attempt.started_at;
  const std::optional<int64_t> scheduled_at =
      !recovered ? attempt.scheduled_at : (is_retry ? std::nullopt : vertex.started_at);
  span.scheduled = std::min(scheduled_at ? Offset(*scheduled_at) : unlogged, span.started);
  span.allocated = span.started;
  if (attempt.allocated_at) {
    span.allocated = std::clamp(Offset(*attempt.allocated_at), span.scheduled, span.started);
  }
  spans_.push_back(span);
}

void Timeline::FindSources(const Vertex& vertex) {
  std::vector<const Vertex*>& sources = vertices_[&vertex - dag_.vertices.data()].sources;
  for (const std::string& name : vertex.upstream) {
    const auto source = std::ranges::find(dag_.vertices, name, &Vertex::name);
    if (source != dag_.vertices.end() && &*source != &vertex) sources.push_back(&*source);
  }
  if (!sources.empty() || vertex.route != Route::kReducer) return;
  const auto end_of = [&](const Vertex& v) {
    return Of(v).outputs.empty() ? duration_ + 1 : Of(v).outputs.back()->ended;
  };
  for (const Vertex& other : dag_.vertices) {
    if (end_of(other) < end_of(vertex)) sources.push_back(&other);
  }
}

const YarnContainer* Timeline::ContainerOf(const Span& span) const {
  return span.attempt == nullptr ? nullptr : FindContainer(dag_, span.attempt->container_id);
}

void Timeline::FindHolders() {
  std::vector<Span*> placed;
  std::vector<Span*> first_in_new;
  std::vector<const Span*> last_in_own;
  placed.reserve(spans_.size());
  for (Span& span : spans_) {
    if (!span.ran || span.task < 0) continue;
    if (span.attempt != nullptr && !span.attempt->container_id.empty()) {
      placed.push_back(&span);
    } else {
      // Its container is not logged, so it counts as having had one to itself.
      first_in_new.push_back(&span);
      last_in_own.push_back(&span);
    }
  }
  std::ranges::sort(placed, [](const Span* a, const Span* b) {
    const std::string_view of_a = a->attempt->container_id;
    const std::string_view of_b = b->attempt->container_id;
    if (ByContainerId::EndOf(of_a) != ByContainerId::EndOf(of_b) || of_a != of_b)
      return ByContainerId()(of_a, of_b);
    return std::tie(a->started, a) < std::tie(b->started, b);
  });
  const auto share = [&](size_t a, size_t b) {
    return b < placed.size() &&
           placed[a]->attempt->container_id == placed[b]->attempt->container_id;
  };

  for (size_t i = 0; i < placed.size(); ++i) {
    Span& span = *placed[i];
    if (!share(i, i + 1)) last_in_own.push_back(&span);
    if (i > 0 && share(i - 1, i)) {
      span.holder = placed[i - 1];
      continue;
    }
    const YarnContainer* container = ContainerOf(span);
    if (container != nullptr && container->launched_at) {
      if (*container->launched_at < start_) continue;  // An earlier DAG left it.
      if (!span.attempt->allocated_at)
        span.allocated = std::clamp(Offset(*container->launched_at), span.scheduled, span.started);
    }
    first_in_new.push_back(&span);
  }

  // New containers take the room of those that were given back, in the order of both.
  std::ranges::stable_sort(first_in_new, {}, &Span::allocated);
  std::ranges::stable_sort(last_in_own, {}, &Span::ended);
  const auto is_long_gone = [&](const Span& freed, int64_t time) {
    const YarnContainer* container = ContainerOf(freed);
    const int64_t stopped =
        container != nullptr && container->stopped_at ? Offset(*container->stopped_at) : 0;
    return time - std::max(freed.ended, stopped <= time ? stopped : 0) > kHandOverMs;
  };
  auto freed = last_in_own.begin();
  for (Span* span : first_in_new) {
    while (freed != last_in_own.end() && is_long_gone(**freed, span->allocated)) ++freed;
    if (freed != last_in_own.end() && (*freed)->ended <= span->allocated && *freed != span)
      span->holder = *freed++;
  }
}

const std::vector<const Vertex*>& Timeline::Sources(const Vertex& vertex) const {
  return Of(vertex).sources;
}

const Span* Timeline::LastOutput(const Vertex& vertex, int64_t time) const {
  return LastEndingBy(Of(vertex).outputs, time);
}

const Span* Timeline::LastToEnd(int64_t time) const { return LastEndingBy(by_end_, time - 1); }

const Span* Timeline::Find(AttemptId id, int64_t time) const {
  const auto vertex = std::ranges::find(dag_.vertices, id.vertex, &Vertex::index);
  if (!id || vertex == dag_.vertices.end()) return nullptr;
  const OfVertex& own = Of(*vertex);
  const std::span<const Span> all = std::span(spans_).subspan(own.first, own.end - own.first);
  const Span* found = nullptr;
  for (const Span& span : std::ranges::equal_range(all, int64_t{id.task}, {}, &Span::task)) {
    if (span.attempt != nullptr && span.attempt->id == id && span.started <= time) found = &span;
  }
  return found;
}

}  // namespace tezlens

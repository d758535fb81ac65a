// The path is found from the DAG's end backwards: what did the last attempt wait for, and that one?

#include "rules/path/critical_path.h"

#include <fmt/compile.h>

#include <algorithm>
#include <map>
#include <set>

#include "rules/path/memory.h"
#include "rules/path/timeline.h"

namespace tezlens {
namespace {

using enum PathSegment::Phase;

/// The AM acts on an event within this time, and may log two that belong together this far apart.
constexpr int64_t kEventLagMs = 1000;
/// Starting a DAG, or a retry, takes no longer. More time has a reason that is not the AM's work.
constexpr int64_t kStartMs = 5000;
/// No clock shows more, and sums of a few such times cannot overflow.
constexpr int64_t kLatestMs = int64_t{1} << 53;

std::string IdOf(const Dag& dag, AttemptId id) {
  if (!dag.id.starts_with("dag_")) return "";
  return fmt::format(FMT_COMPILE("attempt{}_{:02}_{:06}_{}"), std::string_view(dag.id).substr(3),
                     id.vertex, id.task, id.number);
}

bool MakesSplits(const Vertex& vertex) {
  return vertex.route != Route::kReducer && vertex.route != Route::kClientSplits;
}

/// Each step takes the time from some earlier moment up to `now_`, and moves `now_` there. So the
/// segments have no gap or overlap, whatever the logs say.
class Walk {
 public:
  explicit Walk(const Dag& dag) : dag_(dag), timeline_(dag), now_(dag.duration_ms.value_or(0)) {}

  std::vector<PathSegment> Run() {
    const Span* span = End();
    // An attempt is passed twice if it ran on after it had found an input lost.
    for (size_t left = 3 * timeline_.spans().size(); span != nullptr && now_ > 0 && left > 0;
         --left)
      span = Pass(*span);
    Take(0, kUnknown);
    std::ranges::reverse(path_);
    return std::move(path_);
  }

 private:
  /// The last input of an attempt. It has no producer if it is a split, or there is none.
  struct Arrival {
    const Span* producer = nullptr;
    int64_t at = 0;
  };

  void Take(int64_t from, PathSegment::Phase phase, const Vertex* vertex = nullptr,
            const Attempt* attempt = nullptr) {
    from = std::max<int64_t>(from, 0);
    if (from >= now_) return;
    PathSegment& segment = path_.emplace_back();
    segment.phase = phase;
    segment.started_at = dag_.started_at.value_or(0) + from;
    segment.duration_ms = std::exchange(now_, from) - from;
    if (vertex == nullptr) return;
    segment.vertex = vertex->name;
    segment.at = vertex->state.at;
    if (kept_waiting_ != nullptr && kept_waiting_ != vertex)
      segment.kept_waiting = kept_waiting_->name;
    if (attempt == nullptr) return;
    segment.attempt = attempt->id;
    segment.attempt_id = IdOf(dag_, attempt->id);
    segment.host = attempt->host;
    segment.at = attempt->at;
  }

  void Take(int64_t from, PathSegment::Phase phase, const Span& span) {
    Take(from, phase, span.vertex, span.attempt);
  }

  /// Takes the DAG's last moments, and returns the attempt that decided when it ended.
  const Span* End() {
    const auto broken = std::ranges::find(dag_.vertices, true, &Vertex::init_failed);
    if (broken != dag_.vertices.end() && dag_.unsuccessful()) return Splits(*broken, 0);
    const Span* last = dag_.unsuccessful() ? Culprit() : nullptr;
    if (last == nullptr && dag_.unsuccessful()) {
      const auto unsized = std::ranges::find_if(dag_.vertices, [](const Vertex& v) {
        return !v.inputs.empty() && !v.started_at && !v.tasks && !v.init_ms;
      });
      if (unsized != dag_.vertices.end()) return Splits(*unsized, 0);
    }
    if (last == nullptr) last = LastOf([](const Span& span) { return span.succeeded; });
    if (last == nullptr) return nullptr;
    const bool all_timed = std::ranges::all_of(dag_.vertices, [&](const Vertex& vertex) {
      return vertex.tasks == 0 || timeline_.LastOutput(vertex, now_) != nullptr;
    });
    Take(last->ended, all_timed || now_ - last->ended <= kStartMs ? kCommit : kUnknown);
    return last;
  }

  template <typename Test>
  const Span* LastOf(const Test& test) const {
    const Span* last = nullptr;
    for (const Span& span : timeline_.spans()) {
      if (test(span) && (last == nullptr || span.ended >= last->ended)) last = &span;
    }
    return last;
  }

  /// The attempt that failed the DAG. In one that was stopped, the one that it had waited for
  /// longest, of those that had all their input.
  const Span* Culprit() const {
    const Span* failed = LastOf([](const Span& span) {
      return span.failed && !span.replaced && span.vertex->state != "KILLED";
    });
    if (failed != nullptr) return failed;
    const auto rank = [](const Span& span) { return std::pair(!span.ran, span.started); };
    const Span* first = nullptr;
    const Vertex* vertex = nullptr;
    bool fed = false;
    for (const Span& span : timeline_.spans()) {
      if (std::exchange(vertex, span.vertex) != span.vertex) {
        fed = std::ranges::all_of(timeline_.Sources(*vertex),
                                  [](const Vertex* v) { return v->state == "SUCCEEDED"; });
      }
      if (!fed || span.succeeded || span.replaced) continue;
      if (first == nullptr || rank(span) < rank(*first)) first = &span;
    }
    return first;
  }

  Arrival LastInput(const Span& span) const {
    if (span.attempt != nullptr && !span.attempt->data_events.empty()) {
      const DataEvent* last = nullptr;
      for (const DataEvent& event : span.attempt->data_events) {
        if (timeline_.Offset(event.at) < now_ && (last == nullptr || event.at >= last->at))
          last = &event;
      }
      if (last != nullptr && !last->producer) return {};
      const int64_t at = last == nullptr ? 0 : timeline_.Offset(last->at);
      if (const Span* producer = last == nullptr ? nullptr : timeline_.Find(last->producer, at))
        return {producer, std::min(at, producer->ended)};
    }
    // An attempt sends its output before it reports its end, so a quick reader may end first.
    const int64_t lag = span.succeeded && now_ >= span.ended ? kEventLagMs : 0;
    Arrival last;
    for (const Vertex* source : timeline_.Sources(*span.vertex)) {
      const Span* producer = timeline_.LastOutput(*source, now_ + lag);
      if (producer != nullptr && producer->started >= now_)
        producer = timeline_.LastOutput(*source, now_ - 1);
      if (producer != nullptr && (last.producer == nullptr || producer->ended > last.at))
        last = {producer, producer->ended};
    }
    return last;
  }

  /// Takes what `span` did and waited for up to now, and returns the one that it waited for.
  const Span* Pass(const Span& span) {
    const Arrival input = LastInput(span);
    const int64_t ready = std::max(input.at, span.scheduled);
    Take(std::max(span.started, ready), span.replaced ? kRetry : kRun, span);
    Take(std::max(span.allocated, ready), kLaunch, span);
    if (const Span* holder = span.holder;
        holder != nullptr && holder->ended > ready && holder->started < now_) {
      Take(holder->ended, kContainerWait, span);
      if (kept_waiting_ == nullptr || holder->vertex != span.vertex) kept_waiting_ = span.vertex;
      return holder;
    }
    Take(ready, kContainerWait, span);
    const Span* before = input.at > span.scheduled ? input.producer : Scheduler(span, input);
    if (before != nullptr && before->vertex != span.vertex) kept_waiting_ = nullptr;
    return before;
  }

  /// Why `span` was scheduled no earlier.
  const Span* Scheduler(const Span& span, const Arrival& input) {
    const Vertex& vertex = *span.vertex;
    const int64_t vertex_start = timeline_.Offset(vertex.started_at.value_or(0));
    // A restarted AM that starts the vertex anew does not retry the attempts of the first.
    if (span.previous != nullptr && span.previous->scheduled >= vertex_start) {
      const Span* cause =
          span.attempt == nullptr ? nullptr : timeline_.Find(span.attempt->caused_by, now_);
      if (cause == nullptr || cause == &span) cause = span.previous;
      if (now_ - cause->ended > kStartMs) return AfterLoss(&span);
      Take(cause->ended, kRetry, span);
      return cause;
    }
    const bool fed = input.producer != nullptr && input.at >= vertex_start;
    const int64_t ready = fed ? std::max(input.at, input.producer->ended) : vertex_start;
    if (now_ - ready > kStartMs && WasRestarted()) return AfterLoss(nullptr);
    if (now_ - ready > kStartMs) Take(ready, kUnknown);
    if (fed) {
      Take(ready, kContainerWait, span);
      return input.producer;
    }
    const Vertex* slowest = SlowestToInitialize(vertex);
    if (slowest == nullptr || !slowest->started_at) return Start();
    Take(timeline_.Offset(*slowest->started_at), kStart);
    // A history names the sender of pruning values as the producer of the splits.
    const bool named = span.attempt != nullptr && !span.attempt->data_events.empty();
    return Splits(*slowest, now_ - std::clamp<int64_t>(slowest->init_ms.value_or(0), 0, now_),
                  named ? input.producer : nullptr);
  }

  /// A vertex starts once it and all that feed it have their splits.
  const Vertex* SlowestToInitialize(const Vertex& vertex) const {
    std::vector<const Vertex*> open = {&vertex};
    std::set<const Vertex*> seen = {&vertex};
    const Vertex* slowest = nullptr;
    while (!open.empty()) {
      const Vertex* next = open.back();
      open.pop_back();
      if (MakesSplits(*next) && next->init_ms &&
          (slowest == nullptr || next->init_ms > slowest->init_ms))
        slowest = next;
      for (const Vertex* source : timeline_.Sources(*next)) {
        if (seen.insert(source).second) open.push_back(source);
      }
    }
    return slowest;
  }

  /// Split generation, of which the wait for dynamic pruning's values belongs to their producer.
  const Span* Splits(const Vertex& vertex, int64_t began, const Span* last = nullptr) {
    kept_waiting_ = nullptr;
    if (last != nullptr && (last->ended <= began || last->started >= now_)) last = nullptr;
    for (const Pruning& pruning : vertex.pruning) {
      for (const std::string& name : pruning.waited_for) {
        const auto source = std::ranges::find(dag_.vertices, name, &Vertex::name);
        const Span* span = source == dag_.vertices.end()
                               ? nullptr
                               : timeline_.LastOutput(*source, now_ + kEventLagMs);
        if (span != nullptr && span->started < now_ && span->ended > began &&
            (last == nullptr || span->ended > last->ended))
          last = span;
      }
    }
    Take(last == nullptr ? began : last->ended, kSplits, &vertex);
    return last == nullptr ? Start() : last;
  }

  bool WasRestarted() const { return dag_.attempt > 1; }

  const Span* Start() {
    if (WasRestarted() && now_ > kEventLagMs &&
        (now_ > kStartMs || timeline_.LastToEnd(now_) != nullptr))
      return AfterLoss(nullptr);
    Take(0, now_ <= kStartMs ? kStart : kUnknown);
    return nullptr;
  }

  /// An output or the AM was lost. The DAG had come as far as the last attempt that ended.
  const Span* AfterLoss(const Span* retry) {
    const Span* last = timeline_.LastToEnd(now_);
    const int64_t from = last == nullptr ? 0 : last->ended;
    retry == nullptr ? Take(from, kRetry) : Take(from, kRetry, *retry);
    kept_waiting_ = nullptr;
    return last;
  }

  const Dag& dag_;
  Timeline timeline_;
  int64_t now_;
  const Vertex* kept_waiting_ = nullptr;
  std::vector<PathSegment> path_;
};

/// A console's summary says how long each vertex ran, but not when. Scans run side by side, and
/// reducers after them, each for no more than the time that is left.
std::vector<PathSegment> PathByDurations(const Dag& dag, int64_t left) {
  std::vector<const Vertex*> chain = {nullptr};
  for (const Vertex& vertex : dag.vertices) {
    if (!vertex.summary_ms) continue;
    if (vertex.route == Route::kReducer) {
      chain.push_back(&vertex);
    } else if (chain.front() == nullptr ||
               *vertex.summary_ms > chain.front()->summary_ms.value_or(0)) {
      chain.front() = &vertex;
    }
  }
  std::vector<PathSegment> path;
  for (const Vertex* vertex : chain) {
    const int64_t ms = vertex == nullptr ? 0 : std::min(vertex->summary_ms.value_or(0), left);
    if (ms <= 0) continue;
    path.push_back(
        {.phase = kRun, .vertex = vertex->name, .duration_ms = ms, .at = vertex->summary_ms.at});
    left -= ms;
  }
  if (left > 0) path.insert(path.begin(), {.phase = kUnknown, .duration_ms = left});
  return path;
}

std::string Bottleneck(const std::vector<PathSegment>& path) {
  std::map<std::string_view, int64_t> shares;
  for (const PathSegment& segment : path) {
    if (!segment.vertex.empty()) shares[segment.vertex] += segment.duration_ms;
  }
  const auto largest =
      std::ranges::max_element(shares, {}, [](const auto& share) { return share.second; });
  return largest == shares.end() ? "" : std::string(largest->first);
}

}  // namespace

void TraceDag(Dag& dag) {
  dag.critical_path.clear();
  dag.memory_mb_seconds.reset();
  const int64_t duration = dag.duration_ms.value_or(0);
  if (duration > 0 && duration < kLatestMs && dag.started_at >= 0 && dag.started_at < kLatestMs) {
    dag.critical_path = Walk(dag).Run();
    dag.memory_mb_seconds = MemoryMbSeconds(dag);
  } else if (duration > 0) {
    dag.critical_path = PathByDurations(dag, duration);
  }
  dag.bottleneck = Bottleneck(dag.critical_path);
}

int64_t PathMsOf(const Dag& dag, std::string_view vertex) {
  int64_t ms = 0;
  for (const PathSegment& segment : dag.critical_path)
    ms += segment.vertex == vertex ? segment.duration_ms : 0;
  return ms;
}

int64_t PathMsOf(const Dag& dag, PathSegment::Phase phase) {
  int64_t ms = 0;
  for (const PathSegment& segment : dag.critical_path)
    ms += segment.phase == phase ? segment.duration_ms : 0;
  return ms;
}

}  // namespace tezlens

#include "src/ingest/query_context.h"

#include <algorithm>

#include "parsers/event/diagnostics.h"
#include "parsers/event/query_id.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kMaxUnclaimedBytes = 4 << 20;
/// Threads that never finish their query are forgotten beyond this number.
constexpr size_t kMaxThreads = 1 << 14;
/// Those that have finished one are forgotten much sooner.
constexpr size_t kIdleThreads = 1 << 9;

bool IsCompilation(const Event& event) {
  if (event.kind == EventKind::kQueryFailed) {
    const std::string_view text = event.fields.Text(Field::kDiagnostics);
    return text.starts_with("Semantic") || text.starts_with("Parse");
  }
  return event.kind == EventKind::kCompileMark || event.kind == EventKind::kParsing ||
         Has(event.kind, kCompilation);
}

/// True for the failures that HiveServer2 logs between a query's compilation and its execution.
bool PrecedesExecution(std::string_view failure) {
  return failure.starts_with("Error in acquiring locks") || failure.starts_with("Precompiled") ||
         failure.starts_with("Error in determining user");
}

/// True for the failures that follow the last line of an execution: of the commit, or of the fetch.
bool FollowsExecution(const Event& event) {
  if (event.kind != EventKind::kQueryFailed) return false;
  const std::string_view text = event.fields.Text(Field::kDiagnostics);
  return FailsFetch(event) || (text.starts_with("Hive Internal Error") &&
                               Contains(text.substr(0, 100), "LockException"));
}

/// Enough of a FAILED line to know it again in Beeline's "Error:" line, which adds to its end.
std::string_view StartOfFailure(const Event& event) {
  constexpr size_t kEnough = 200;
  const std::string_view text = event.fields.Text(Field::kDiagnostics);
  return text.substr(0, std::min(text.find('\n'), kEnough));
}

/// True for a line that says why a query or its DAG did not succeed.
bool HoldsError(const Event& event) { return !event.fields.Text(Field::kDiagnostics).empty(); }

/// True if `events` are of one run, and `dags`, the lines that name its DAG, come at its end. A
/// console names a DAG only when it fails.
bool TellOfOneRun(const std::vector<Observation>& events, const std::vector<Event>& dags) {
  if (dags.empty()) return false;
  const Event& named = dags.front();
  const auto is_other_run = [&](const Observation& o) {
    if (o.kind == EventKind::kDagEnded) return o.Text(Field::kState).ends_with("inished");
    return (o.kind == EventKind::kProgress && o.line > named.line) ||
           (o.kind == EventKind::kDagRunning && &o != &events.front());
  };
  return std::ranges::none_of(events, is_other_run) &&
         std::ranges::all_of(dags, [&](const Event& dag) { return dag.id.SameDag(named.id); });
}

}  // namespace

bool QueryContext::SendWithoutThread(const Event& event) {
  if (Has(event.kind, kAnyThread) || event.origin == Origin::kHistory) {
    const std::string_view query = QueryIdIn(event.fields);
    if (!query.empty() && !(event.open && AccountOf(query).empty()))
      sink_.Send(QueryKey(query), event);
    return true;
  }
  if (event.kind == EventKind::kCompiling)
    connections_.NoteCompiling(event.thread, QueryIdIn(event.fields));
  const std::string_view fetched = FailsFetch(event) ? connections_.FetchedBy(event.thread) : "";
  if (!fetched.empty()) sink_.Send(QueryKey(fetched), event);
  return !fetched.empty();
}

bool QueryContext::RepeatsError(const Event& event) {
  if (IsQuotedError(event)) {
    if (saw_query_) return true;
    if (event.kind == EventKind::kQueryError && !last_error_.empty()) return true;
    if (event.kind == EventKind::kQueryFailed && StartOfFailure(event) == last_error_) return true;
  }
  if (event.kind == EventKind::kQueryFailed || (last_error_.empty() && HoldsError(event)))
    last_error_ = StartOfFailure(event);
  return false;
}

QueryContext::Threads::iterator QueryContext::ThreadOf(const Event& event) {
  auto found = threads_.find(event.thread);
  if (found == threads_.end()) {
    if (threads_.size() % kIdleThreads == kIdleThreads - 1) {
      std::erase_if(threads_,
                    [](const auto& each) { return each.second.executed && !each.first.empty(); });
    }
    if (threads_.size() >= kMaxThreads) {
      for (auto& [name, thread] : threads_) Close(thread);
      threads_.clear();
    }
    found = threads_.emplace(event.thread, Thread()).first;
  }
  return found;
}

void QueryContext::Add(const Event& event) {
  const EventKind kind = event.kind;
  // An id that the end of a growing file has cut would stand for a query of its own.
  if (event.open && kind == EventKind::kQueryId && AccountOf(QueryIdIn(event.fields)).empty())
    return;
  if (kind == EventKind::kStageStarted && event.time == kNoTime) return;
  if (RepeatsError(event) || SendWithoutThread(event)) return;
  const auto found = ThreadOf(event);
  Thread& thread = found->second;
  if (thread.executed && !event.thread.empty() && !FollowsExecution(event)) thread = {};

  if (const std::string_view query = QueryIdIn(event.fields); !query.empty()) {
    Open(thread, query, event);
  } else if (!Continue(thread, event)) {
    return;
  }
  Keep(thread, event);
  Advance(found, event);
}

void QueryContext::Keep(Thread& thread, const Event& event) {
  const EventKind kind = event.kind;
  const bool of_phase = kind == EventKind::kStageStarted || kind == EventKind::kPhaseTimed;
  if (of_phase && thread.query.empty() && event.thread.empty()) return;
  if (kind == EventKind::kDagRunning) thread.progress.clear();
  if (kind == EventKind::kProgress) {
    std::string& last = thread.progress[std::string(event.fields.Text(Field::kVertex))];
    if (std::exchange(last, event.fields.packed()) == event.fields.packed()) return;
  }
  if (event.id.dag >= 0) {
    if (kind == EventKind::kVertexFailed) sink_.Send(event.id.DagId(), event);
    thread.query.empty() ? thread.waiting_dags.push_back({.line = event.line, .id = event.id})
                         : Link(thread, event);
    if (kind == EventKind::kVertexFailed) {
      if (thread.query.empty()) return;
      // On Hive 3's console, nothing else tells which of the query's DAGs this was.
      Event named = event;
      named.kind = EventKind::kDagEnded;
      named.id.vertex = -1;
      named.fields = {};
      PutEvent(thread.waiting, named, 0, true);
      return sink_.Send(QueryKey(thread.query), thread.waiting);
    }
  }
  if (kind == EventKind::kQueryFailed) thread.failure = StartOfFailure(event);
  // Beeline's line on a timeout ends the query, whose FAILED line it may never print.
  if (kind == EventKind::kQueryInterrupted && HoldsError(event))
    thread.failure = "Operation cancelled";
  PutEvent(thread.waiting, event, thread.ordinals.Next(event), true);
  if (!thread.query.empty()) {
    sink_.Send(QueryKey(thread.query), thread.waiting);
  } else {
    thread.waiting_run |= Has(kind, kClientDag);
    const bool failed_to_compile = kind == EventKind::kQueryFailed && event.thread.empty() &&
                                   (saw_query_ || IsCompilation(event)) &&
                                   !Contains(event.fields.Text(Field::kDiagnostics), "vertexId=");
    if (failed_to_compile || thread.waiting.size() > kMaxUnclaimedBytes) Close(thread);
  }
}

void QueryContext::Advance(Threads::iterator found, const Event& event) {
  Thread& thread = found->second;
  const EventKind kind = event.kind;
  // Beeline prints its last progress table after the query's last line, and has no threads.
  if (kind == EventKind::kCompiled) thread.compiling = false;
  thread.executed |= kind == EventKind::kExecuted;
  if (kind == EventKind::kQueryAnswered && !thread.query.empty()) Close(thread);
  if ((kind == EventKind::kCompiled || kind == EventKind::kExecuted) && !event.thread.empty()) {
    if (compiled_.size() >= kMaxThreads) compiled_.clear();
    if (kind == EventKind::kCompiled && thread.failure.empty()) compiled_.insert(thread.query);
    if (kind == EventKind::kExecuted && thread.failure.empty()) {
      thread = {.query = thread.query, .executed = true};
    } else {
      threads_.erase(found);
    }
  }
}

bool QueryContext::Continue(Thread& thread, const Event& event) {
  const EventKind kind = event.kind;
  const bool on_console = event.thread.empty();
  if (kind == EventKind::kQueryAnswered) {
    // After a failure it is a later statement's, as only those that run jobs print their id.
    return thread.failure.empty() && (!thread.query.empty() || thread.waiting_run);
  }
  if (kind == EventKind::kQueryFailed) {
    const std::string_view failure = StartOfFailure(event);
    const bool failed = !thread.failure.empty();
    if (failed && on_console && failure.starts_with(thread.failure)) return false;
    const bool ended =
        failed ? on_console || thread.query.empty() : thread.executed && !FollowsExecution(event);
    if (ended) Close(thread);
    // Without Hive's transaction manager, no line of this thread names the query.
    if (thread.query.empty() && !on_console && PrecedesExecution(failure) &&
        compiled_.size() == 1) {
      Close(thread);
      Open(thread, std::string(*compiled_.begin()), event);
    }
  }
  if (IsCompilation(event) && !thread.compiling) {
    // Before Hive 2.1 a compilation has no id, and only ends the query before it.
    if (!thread.query.empty() || thread.waiting_run || kind == EventKind::kCompileMark)
      Close(thread);
  } else if ((kind == EventKind::kQueryStarted && !thread.query.empty()) ||
             (kind == EventKind::kDagRunning && thread.waiting_run && on_console)) {
    Close(thread);
  }
  return true;
}

void QueryContext::Open(Thread& thread, std::string_view query, const Event& event) {
  saw_query_ = true;
  const EventKind kind = event.kind;
  const bool first_line = kind == EventKind::kCompiling || kind == EventKind::kExecuting;
  const bool before_run = kind == EventKind::kQueryId || kind == EventKind::kQueryStarted;
  if (const auto compiled = compiled_.find(query); compiled != compiled_.end())
    compiled_.erase(compiled);
  if (query != thread.query) {
    const bool of_another = thread.waiting_run || !thread.failure.empty();
    if (!thread.query.empty() || first_line || (before_run && of_another)) Close(thread);
    thread.query = query;
    thread.waiting_run = false;
    for (const Event& dag : std::exchange(thread.waiting_dags, {})) Link(thread, dag);
  }
  if (first_line || before_run) {
    thread.failure.clear();
    thread.executed = false;
  }
  if (first_line || kind == EventKind::kQueryStarted) {
    thread.compiling = kind == EventKind::kCompiling;
  }
}

void QueryContext::Link(const Thread& thread, const Event& event) const {
  FieldWriter fields;
  fields.Set(Field::kQueryId, thread.query);
  sink_.Send(event.id.DagId(), {.kind = EventKind::kDagInfo,
                                .origin = Origin::kClient,
                                .line = event.line,
                                .fields = fields.fields()});
  sink_.LinkQuery(thread.query, event.id, event);
}

void QueryContext::Close(Thread& thread) {
  Release(thread, nullptr);
  thread = {};
}

void QueryContext::Release(Thread& thread, AmContext* am) {
  const std::string blob = std::exchange(thread.waiting, "");
  const std::vector<Observation> events = ReadObservations(blob);
  const auto first = [&](EventKind kind) {
    return std::ranges::find(events, kind, &Observation::kind);
  };
  const auto has = [&](EventKind kind) { return first(kind) != events.end(); };
  if (events.empty()) return;
  const bool bindable = events.front().time != kNoTime && !events.front().thread.empty();
  std::string copy = blob;

  // A "Vertex failed" line has given the failure to its DAG.
  const bool has_error = std::ranges::any_of(events, HoldsError);
  const bool failed = thread.waiting_dags.empty() &&
                      (has(EventKind::kQueryFailed) || has(EventKind::kQueryError) ||
                       (has_error && has(EventKind::kQueryInterrupted) && !thread.waiting_run));
  if (failed && !thread.waiting_run && (!bindable || has(EventKind::kParsing))) {
    return sink_.Send(QueryKey(AnonymousId(ContentHash(blob))), copy);
  }
  const bool of_failed_dag =
      (has_error || has(EventKind::kProgress)) && TellOfOneRun(events, thread.waiting_dags);
  if (of_failed_dag) sink_.Send(thread.waiting_dags.front().id.DagId(), copy);
  const bool adopted =
      of_failed_dag || (am != nullptr && am->Adopt(copy, !bindable && has(EventKind::kProgress)));
  if (failed && !adopted && (bindable || !has(EventKind::kProgress))) SendFailure(events);
  if (bindable) {
    for (const Observation& event : events) {
      std::string one;
      PutEvent(one, event, event.ordinal, true);
      sink_.Send(ThreadKey(event.thread, event.time), one);
    }
  } else if (!adopted && has(EventKind::kProgress)) {
    sink_.Send(AnonymousId(ContentHash(blob)), copy);
  } else if (!adopted && (has(EventKind::kScanDirectory) || has(EventKind::kFilter))) {
    const std::string key = has(EventKind::kScanDirectory)
                                ? ScanKey(first(EventKind::kScanDirectory)->Text(Field::kPath))
                                : "";
    sink_.Send(key.empty() ? "scan/" + AnonymousId(ContentHash(blob)) : key, copy);
  }
}

void QueryContext::SendFailure(const std::vector<Observation>& events) const {
  std::string failure;
  for (const Observation& event : events) {
    if (event.kind == EventKind::kQueryFailed || event.kind == EventKind::kQueryError)
      PutEvent(failure, event, event.ordinal, true);
  }
  const std::string key = QueryKey(AnonymousId(ContentHash(failure)));
  sink_.Send(key, failure);
}

void QueryContext::Finish(AmContext& am) {
  for (auto& [name, thread] : threads_) Release(thread, saw_query_ ? nullptr : &am);
  threads_.clear();
}

}  // namespace tezlens

#include "src/ingest/am_context.h"

#include "parsers/event/query_id.h"
#include "parsers/log/threads.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// More than this with no id in sight is stored as a run of its own, so that memory stays bounded.
constexpr size_t kMaxWaiting = 4 << 20;

/// The event with only what tells it from another of its kind, so that repeats fold into one.
Event Timeless(Event event) {
  event.time = kNoTime;
  event.thread = {};
  event.id.task = -1;
  return event;
}

/// Most lines that name their vertex need no thread, and are stored smaller without.
bool NeedsThread(EventKind kind) {
  const EventScope scope = ScopeOf(kind);
  return (scope != EventScope::kDag && scope != EventScope::kVertex) || Has(kind, kNeedsThread);
}

}  // namespace

AmContext::AmContext(const ObservationSink& sink, std::string_view path)
    : sink_(sink), containers_(sink) {
  StartFile(path);
}

void AmContext::Add(const Event& event) {
  switch (ScopeOf(event.kind)) {
    case EventScope::kMark:
      return AddMark(event);
    case EventScope::kApplication:
      return AddToApplication(event);
    case EventScope::kContainer:
      return event.origin == Origin::kTaskLog ? AddToOwnContainer(event) : containers_.Add(event);
    case EventScope::kTask:
      if (event.kind == EventKind::kAttemptStarted) containers_.Add(event);
      return AddTask(event);
    case EventScope::kListing:
      if (!MayMakeSplits(event.thread)) return;
      [[fallthrough]];
    default:
      return AddToDag(event);
  }
}

void AmContext::AddMark(const Event& event) {
  const std::string_view path = event.fields.Text(Field::kPath);
  if (event.kind == EventKind::kIgnored ||
      (event.kind == EventKind::kGrepFile && path == grep_path_))
    return;
  EndSegment();
  if (event.kind == EventKind::kContainerLog) {
    container_ = event.id;
    container_id_ = event.fields.Text(Field::kContainer);
  }
  if (event.kind == EventKind::kGrepFile) grep_path_ = path;
  StartFile(path);
}

void AmContext::AddToOwnContainer(Event event) {
  FieldWriter fields;
  fields.Set(Field::kContainer, container_id_);
  fields.SetVerbatim(Field::kDiagnostics, event.fields.Text(Field::kDiagnostics));
  event.id = TezId::Parse(container_id_).value_or(TezId());
  event.fields = fields.fields();
  containers_.Add(event);
}

void AmContext::StartFile(std::string_view path) {
  if (const size_t at = path.rfind("container_"); at != kNpos) {
    const std::string_view name = path.substr(at);
    container_id_ = name.substr(0, name.find_first_not_of("e_0123456789", name.find('_')));
  }
  hint_ = TezId::InPath(path);
  if (!hint_.has_application()) hint_ = container_;
  if (hint_.attempt < 0 && hint_.SameApplication(container_)) hint_.attempt = container_.attempt;
  // What follows a DAG is in a file named after it, and a task's own log never makes splits.
  if (Contains(path, "_post") || hint_.task >= 0) hint_.dag = -1;
}

void AmContext::AddToApplication(const Event& event) {
  if (event.origin != Origin::kAmLog || event.kind == EventKind::kAmLaunched)
    return sink_.Send(event.id.ApplicationId(), event);
  if (event.kind == EventKind::kSessionSettings) {
    // By themselves, they are not worth showing.
    const TezId& id = at_.has_application() ? at_ : hint_;
    if (id.has_application()) sink_.Send(id.ApplicationId(), event);
    return;
  }
  if (event.kind == EventKind::kAmCreated) {
    EndSegment();
    EnterApplication(event.id);
    at_.attempt = event.id.attempt;
  } else if (event.kind == EventKind::kHeadroom) {
    // An AM reads its headroom once, early. Another reading is another AM's.
    if (has_headroom_) EndSegment();
    if (dag_finished_) EndDag();
    has_headroom_ = event.fields.Number(Field::kHeadroomMb) != 0;
  } else if (event.kind == EventKind::kCustomScheduler) {
    if (event.id.has_application()) EnterDag(event.id);
    if (std::exchange(has_scheduler_, true)) return;
    Event scheduler = Timeless(event);
    scheduler.id = {};
    return PutEvent(application_events_, scheduler, 0, false);
  }
  PutEvent(application_events_, event, 0, false);
}

bool AmContext::IsLate(const Event& event) const {
  if (dag_finished_) return true;
  const auto sized = sized_at_.find(VertexOfThread(event.thread));
  return at_.dag >= 0 && sized != sized_at_.end() && event.time > sized->second;
}

void AmContext::AddToDag(const Event& event) {
  const EventScope scope = ScopeOf(event.kind);
  if (event.kind == EventKind::kGraphEdge) {
    // Only the name of a .dot file tells its DAG.
    if (hint_.dag >= 0) sink_.Send(hint_.DagId(), event);
    return;
  }
  const bool makes_splits = scope == EventScope::kListing || scope == EventScope::kSplits;
  if (event.id.dag >= 0) {
    EnterDag(event.id);
  } else if (event.kind == EventKind::kRunningDag || (makes_splits && IsLate(event)) ||
             (at_.dag < 0 && dag_events_.size() > kMaxWaiting)) {
    EndDag();
  }

  if (scope == EventScope::kDag) {
    if (const std::string_view id = QueryIdIn(event.fields); !id.empty())
      query_ = {std::string(id), event};
    dag_finished_ |= event.kind == EventKind::kDagFinished && event.origin == Origin::kAmLog;
  } else if (event.id.vertex >= 0) {
    Seen& seen = vertices_[event.id.vertex];
    if (event.kind == EventKind::kTaskRequest && std::exchange(seen.requested, true)) return;
    const std::string_view name = event.fields.Text(Field::kVertex);
    seen.named |= !name.empty();
    if (event.kind == EventKind::kParallelism && !name.empty())
      sized_at_[std::string(name)] = event.time;
    if (event.kind == EventKind::kInitializerStarted) sized_at_.erase(std::string(name));
  }

  int64_t ordinal = 0;
  if (makes_splits) {
    auto thread = ordinals_.find(event.thread);
    if (thread == ordinals_.end()) thread = ordinals_.emplace(event.thread, Ordinals()).first;
    ordinal = thread->second.Next(event);
  }
  Event stored = event.kind == EventKind::kTaskSpec ? Timeless(event) : event;
  if (!NeedsThread(event.kind)) stored.thread = {};
  PutEvent(dag_events_, stored, ordinal, false);
}

void AmContext::AddTask(const Event& event) {
  EnterDag(event.id);
  if (!std::exchange(vertices_[event.id.vertex].named, true)) {
    FieldWriter name;
    name.Set(Field::kVertex, event.fields.Text(Field::kVertex));
    Event seen = Timeless(event);
    seen.kind = EventKind::kVertexSeen;
    seen.fields = name.fields();
    PutEvent(dag_events_, seen, 0, false);
  }
  if (!task_events_.empty() && task_.task / kTasksInScope != event.id.task / kTasksInScope) {
    sink_.Send(TasksKey(task_), task_events_);
  }
  task_ = event.id;
  PutEvent(task_events_, event, 0, false);
}

void AmContext::EnterApplication(const TezId& id) {
  if (!at_.SameApplication(id)) {
    if (confirmed_) EndSegment();
    at_ = {.cluster = id.cluster, .application = id.application};
    has_headroom_ = has_headroom_ && !application_events_.empty();
  }
  if (!hint_.SameApplication(id)) hint_ = {};
  confirmed_ = true;
}

void AmContext::EnterDag(const TezId& id) {
  if (confirmed_ && at_.SameDag(id)) return;
  if (at_.dag >= 0 && at_.SameApplication(id)) EndDag();
  EnterApplication(id);
  at_.dag = id.dag;
  if (hint_.dag != id.dag) hint_.dag = -1;
  if (!last_dag_.SameDag(id)) ++dags_;
  last_dag_ = id;
  Retract();
}

int32_t AmContext::Attempt() const {
  return at_.attempt < 0 && hint_.SameApplication(at_) ? hint_.attempt : at_.attempt;
}

void AmContext::Flush(bool stalled) {
  containers_.Flush();
  if (stalled && at_.dag < 0 && hint_.dag >= 0 && !dag_events_.empty()) EnterDag(TezId(hint_));
  if (stalled && !confirmed_ && hint_.has_application()) EnterApplication(TezId(hint_));
  if (confirmed_ && !application_events_.empty()) {
    sink_.Send(at_.ApplicationId(), application_events_, Attempt());
  }
  if (at_.dag >= 0) {
    sink_.Send(at_.DagId(), dag_events_, Attempt());
    if (!task_events_.empty()) sink_.Send(TasksKey(task_), task_events_);
    if (query_) sink_.LinkQuery(query_->first, at_, query_->second);
    query_.reset();
  } else if (stalled && !(dag_events_.empty() && application_events_.empty())) {
    Retract();
    provisional_ = SendAnonymous(dag_events_ + application_events_);
  }
}

std::string AmContext::SendAnonymous(std::string events) {
  if (at_.has_application()) {
    const TezId application = {.cluster = at_.cluster, .application = at_.application};
    PutEvent(events, {.kind = EventKind::kDagInfo, .id = application}, 0, true);
  }
  std::string key = AnonymousId(ContentHash(events));
  sink_.Send(key, events, Attempt());
  return key;
}

void AmContext::Retract() {
  if (!provisional_.empty()) sink_.batch().Retract(std::exchange(provisional_, ""));
}

void AmContext::EndDag() {
  Retract();
  if (at_.dag < 0 && !dag_events_.empty()) {
    if (hint_.dag >= 0) {
      EnterDag(TezId(hint_));
    } else {
      if (!confirmed_ && hint_.has_application()) EnterApplication(TezId(hint_));
      // With no application either, the headroom stays for the DAGs that follow.
      SendAnonymous(std::exchange(dag_events_, "") + (confirmed_ ? "" : application_events_));
      ++dags_;
      used_headroom_ = !confirmed_;
    }
  }
  Flush(false);
  if (at_.dag >= 0) hint_.dag = -1;
  at_.dag = -1;
  confirmed_ = false;
  dag_finished_ = false;
  query_.reset();
  ordinals_.clear();
  vertices_.clear();
  sized_at_.clear();
}

void AmContext::EndSegment() {
  EndDag();
  if (!application_events_.empty()) {
    if (!at_.has_application()) at_ = hint_;
    if (at_.has_application()) {
      sink_.Send(at_.ApplicationId(), application_events_, Attempt());
    } else if (!used_headroom_) {
      SendAnonymous(application_events_);
    }
  }
  application_events_.clear();
  at_ = {};
  has_headroom_ = false;
  has_scheduler_ = false;
  used_headroom_ = false;
}

bool AmContext::Adopt(std::string& events, bool even_without_dag) {
  if (dags_ == 1 && last_dag_.dag >= 0) {
    sink_.Send(last_dag_.DagId(), events);
    return true;
  }
  if (dags_ > 0 || (dag_events_.empty() && !even_without_dag)) return false;
  dag_events_ += std::exchange(events, "");
  return true;
}

}  // namespace tezlens

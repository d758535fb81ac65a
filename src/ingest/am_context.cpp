#include "src/ingest/am_context.h"

#include "parsers/log/threads.h"
#include "parsers/query_id.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// More than this with no id in sight is stored as a run of its own, so that memory stays bounded.
constexpr size_t kMaxWaiting = 4 << 20;

/// The record with only what tells it from another of its kind, so that repeats fold into one.
Record Timeless(Record record) {
  record.time = kNoTime;
  record.thread = {};
  record.id.task = -1;
  return record;
}

/// Most lines that name their vertex need no thread, and are stored smaller without.
bool NeedsThread(Kind kind) {
  return HomeOf(kind) > Home::kVertex || kind == Kind::kVertexManager ||
         kind == Kind::kParallelism || kind == Kind::kInitializerStarted || kind >= Kind::kReduced;
}

}  // namespace

AmContext::AmContext(const Outlet& outlet, std::string_view path) : outlet_(outlet) {
  StartFile(path);
}

void AmContext::Add(const Record& record) {
  switch (HomeOf(record.kind)) {
    case Home::kMark:
      return AddMark(record);
    case Home::kApplication:
      return AddToApplication(record);
    case Home::kTask:
      return AddTask(record);
    case Home::kListing:
      if (!MayMakeSplits(record.thread)) return;
      [[fallthrough]];
    default:
      return AddToDag(record);
  }
}

void AmContext::AddMark(const Record& record) {
  const std::string_view path = record.fields.Text(Field::kPath);
  if (record.kind == Kind::kIgnored || (record.kind == Kind::kGrepFile && path == grep_path_))
    return;
  EndSegment();
  if (record.kind == Kind::kContainer) container_ = record.id;
  if (record.kind == Kind::kGrepFile) grep_path_ = path;
  StartFile(path);
}

void AmContext::StartFile(std::string_view path) {
  hint_ = TezId::InPath(path);
  if (!hint_.has_application()) hint_ = container_;
  if (hint_.attempt < 0 && hint_.SameApplication(container_)) hint_.attempt = container_.attempt;
  // What follows a DAG is in a file named after it, and a task's own log never makes splits.
  if (Contains(path, "_post") || hint_.task >= 0) hint_.dag = -1;
}

void AmContext::AddToApplication(const Record& record) {
  if (record.origin != Origin::kAmLog) return outlet_.Send(record.id.ApplicationId(), record);
  if (record.kind == Kind::kAmCreated) {
    EndSegment();
    EnterApplication(record.id);
    at_.attempt = record.id.attempt;
  } else if (record.kind == Kind::kHeadroom) {
    // An AM reads its headroom once, early. Another reading is another AM's.
    if (has_headroom_) EndSegment();
    if (dag_finished_) EndDag();
    has_headroom_ = record.fields.Number(Field::kHeadroomMb) != 0;
  } else if (record.kind == Kind::kCustomScheduler) {
    if (record.id.has_application()) EnterDag(record.id);
    if (std::exchange(has_scheduler_, true)) return;
    Record scheduler = Timeless(record);
    scheduler.id = {};
    return PutRecord(application_records_, scheduler, 0, false);
  }
  PutRecord(application_records_, record, 0, false);
}

bool AmContext::IsLate(const Record& record) const {
  if (dag_finished_) return true;
  const auto sized = sized_at_.find(VertexOfThread(record.thread));
  return at_.dag >= 0 && sized != sized_at_.end() && record.time > sized->second;
}

void AmContext::AddToDag(const Record& record) {
  const Home home = HomeOf(record.kind);
  const bool makes_splits = home == Home::kListing || home == Home::kSplits;
  if (record.id.dag >= 0) {
    EnterDag(record.id);
  } else if (record.kind == Kind::kRunningDag || (makes_splits && IsLate(record)) ||
             (at_.dag < 0 && dag_records_.size() > kMaxWaiting)) {
    EndDag();
  }

  if (home == Home::kDag) {
    if (const std::string_view id = QueryIdIn(record.fields); !id.empty())
      query_ = {std::string(id), record};
    dag_finished_ |= record.kind == Kind::kDagFinished && record.origin == Origin::kAmLog;
  } else if (record.id.vertex >= 0) {
    Seen& seen = vertices_[record.id.vertex];
    if (record.kind == Kind::kTaskRequest && std::exchange(seen.requested, true)) return;
    const std::string_view name = record.fields.Text(Field::kVertex);
    seen.named |= !name.empty();
    if (record.kind == Kind::kParallelism && !name.empty())
      sized_at_[std::string(name)] = record.time;
    if (record.kind == Kind::kInitializerStarted) sized_at_.erase(std::string(name));
  }

  int64_t ordinal = 0;
  if (makes_splits) {
    auto thread = ordinals_.find(record.thread);
    if (thread == ordinals_.end()) thread = ordinals_.emplace(record.thread, Ordinals()).first;
    ordinal = thread->second.Next(record);
  }
  Record stored = record.kind == Kind::kTaskSpec ? Timeless(record) : record;
  if (!NeedsThread(record.kind)) stored.thread = {};
  PutRecord(dag_records_, stored, ordinal, false);
}

void AmContext::AddTask(const Record& record) {
  EnterDag(record.id);
  if (!std::exchange(vertices_[record.id.vertex].named, true)) {
    FieldWriter name;
    name.Set(Field::kVertex, record.fields.Text(Field::kVertex));
    Record seen = Timeless(record);
    seen.kind = Kind::kVertexSeen;
    seen.fields = name.fields();
    PutRecord(dag_records_, seen, 0, false);
  }
  if (!task_records_.empty() && task_.task / kTasksInScope != record.id.task / kTasksInScope) {
    outlet_.Send(TasksKey(task_), task_records_);
  }
  task_ = record.id;
  PutRecord(task_records_, record, 0, false);
}

void AmContext::EnterApplication(const TezId& id) {
  if (!at_.SameApplication(id)) {
    if (confirmed_) EndSegment();
    at_ = {.cluster = id.cluster, .application = id.application};
    has_headroom_ = has_headroom_ && !application_records_.empty();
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
  if (stalled && at_.dag < 0 && hint_.dag >= 0 && !dag_records_.empty()) EnterDag(TezId(hint_));
  if (stalled && !confirmed_ && hint_.has_application()) EnterApplication(TezId(hint_));
  if (confirmed_ && !application_records_.empty()) {
    outlet_.Send(at_.ApplicationId(), application_records_, Attempt());
  }
  if (at_.dag >= 0) {
    outlet_.Send(at_.DagId(), dag_records_, Attempt());
    if (!task_records_.empty()) outlet_.Send(TasksKey(task_), task_records_);
    if (query_) outlet_.LinkQuery(query_->first, at_, query_->second);
    query_.reset();
  } else if (stalled && !(dag_records_.empty() && application_records_.empty())) {
    Retract();
    provisional_ = SendAnonymous(dag_records_ + application_records_);
  }
}

std::string AmContext::SendAnonymous(std::string records) {
  if (at_.has_application()) {
    const TezId application = {.cluster = at_.cluster, .application = at_.application};
    PutRecord(records, {.kind = Kind::kDagInfo, .id = application}, 0, true);
  }
  std::string key = AnonymousId(ContentHash(records));
  outlet_.Send(key, records, Attempt());
  return key;
}

void AmContext::Retract() {
  if (!provisional_.empty()) outlet_.batch().Retract(std::exchange(provisional_, ""));
}

void AmContext::EndDag() {
  Retract();
  if (at_.dag < 0 && !dag_records_.empty()) {
    if (hint_.dag >= 0) {
      EnterDag(TezId(hint_));
    } else {
      if (!confirmed_ && hint_.has_application()) EnterApplication(TezId(hint_));
      // With no application either, the headroom stays for the DAGs that follow.
      SendAnonymous(std::exchange(dag_records_, "") + (confirmed_ ? "" : application_records_));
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
  if (!application_records_.empty()) {
    if (!at_.has_application()) at_ = hint_;
    if (at_.has_application()) {
      outlet_.Send(at_.ApplicationId(), application_records_, Attempt());
    } else if (!used_headroom_) {
      SendAnonymous(application_records_);
    }
  }
  application_records_.clear();
  at_ = {};
  has_headroom_ = false;
  has_scheduler_ = false;
  used_headroom_ = false;
}

bool AmContext::Adopt(std::string& records, bool even_without_dag) {
  if (dags_ == 1 && last_dag_.dag >= 0) {
    outlet_.Send(last_dag_.DagId(), records);
    return true;
  }
  if (dags_ > 0 || (dag_records_.empty() && !even_without_dag)) return false;
  dag_records_ += std::exchange(records, "");
  return true;
}

}  // namespace tezlens

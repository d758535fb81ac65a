#include "src/ingest/query_context.h"

#include <algorithm>

#include "parsers/query_id.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kMaxWaiting = 4 << 20;
/// Threads that never finish their query are forgotten beyond this number.
constexpr size_t kMaxThreads = 1 << 14;
/// Those that have finished one are forgotten much sooner.
constexpr size_t kIdleThreads = 1 << 9;

bool IsCompilation(const Record& record) {
  if (record.kind == Kind::kQueryFailed) {
    const std::string_view text = record.fields.Text(Field::kDiagnostics);
    return text.starts_with("Semantic") || text.starts_with("Parse");
  }
  return record.kind == Kind::kCompileMark || record.kind == Kind::kParsing ||
         (record.kind >= Kind::kFilter && record.kind <= Kind::kSinkVertex);
}

/// True for the failures that HiveServer2 logs between a query's compilation and its execution.
bool PrecedesExecution(std::string_view failure) {
  return failure.starts_with("Error in acquiring locks") || failure.starts_with("Precompiled") ||
         failure.starts_with("Error in determining user");
}

bool FailsFetch(const Record& record) {
  return record.kind == Kind::kQueryFailed &&
         record.fields.Text(Field::kDiagnostics).starts_with("java.io.IOException");
}

/// True for the failures that follow the last line of an execution: of the commit, or of the fetch.
bool FollowsExecution(const Record& record) {
  if (record.kind != Kind::kQueryFailed) return false;
  const std::string_view text = record.fields.Text(Field::kDiagnostics);
  return FailsFetch(record) || (text.starts_with("Hive Internal Error") &&
                                Contains(text.substr(0, 100), "LockException"));
}

/// Enough of a FAILED line to know it again in Beeline's "Error:" line, which adds to its end.
std::string_view StartOfFailure(const Record& record) {
  constexpr size_t kEnough = 200;
  const std::string_view text = record.fields.Text(Field::kDiagnostics);
  return text.substr(0, std::min(text.find('\n'), kEnough));
}

/// True if `records` are of one run, and `dags`, the lines that name its DAG, come at its end. A
/// console names a DAG only when it fails.
bool TellOfOneRun(const std::vector<Observation>& records, const std::vector<Record>& dags) {
  if (dags.empty()) return false;
  const Record& named = dags.front();
  const auto is_other_run = [&](const Observation& o) {
    if (o.kind == Kind::kDagEnded) return o.Text(Field::kState).ends_with("inished");
    return (o.kind == Kind::kProgress && o.line > named.line) ||
           (o.kind == Kind::kDagRunning && &o != &records.front());
  };
  return std::ranges::none_of(records, is_other_run) &&
         std::ranges::all_of(dags, [&](const Record& dag) { return dag.id.SameDag(named.id); });
}

}  // namespace

void QueryContext::Add(const Record& record) {
  // An id that the end of a growing file has cut would stand for a query of its own.
  if (record.open && record.kind == Kind::kQueryId && AccountOf(QueryIdIn(record.fields)).empty())
    return;
  if (record.kind == Kind::kQuerySubmitter || record.kind == Kind::kQueryCancelled) {
    const std::string_view query = QueryIdIn(record.fields);
    if (!query.empty() && !(record.open && AccountOf(query).empty()))
      outlet_.Send(QueryKey(query), record);
    return;
  }
  if (record.kind == Kind::kCompiling)
    connections_.NoteCompiling(record.thread, QueryIdIn(record.fields));
  if (FailsFetch(record)) {
    if (const std::string_view query = connections_.FetchedBy(record.thread); !query.empty())
      return outlet_.Send(QueryKey(query), record);
  }
  auto found = threads_.find(record.thread);
  if (found == threads_.end()) {
    if (threads_.size() % kIdleThreads == kIdleThreads - 1) {
      std::erase_if(threads_,
                    [](const auto& each) { return each.second.executed && !each.first.empty(); });
    }
    if (threads_.size() >= kMaxThreads) {
      for (auto& [name, thread] : threads_) Close(thread);
      threads_.clear();
    }
    found = threads_.emplace(record.thread, Thread()).first;
  }
  Thread& thread = found->second;
  const Kind kind = record.kind;
  if (thread.executed && !record.thread.empty() && !FollowsExecution(record)) thread = {};

  if (const std::string_view query = QueryIdIn(record.fields); !query.empty()) {
    Open(thread, query, record);
  } else if (!Continue(thread, record)) {
    return;
  }

  if (kind == Kind::kDagRunning) thread.progress.clear();
  if (kind == Kind::kProgress) {
    std::string& last = thread.progress[std::string(record.fields.Text(Field::kVertex))];
    if (std::exchange(last, record.fields.packed()) == record.fields.packed()) return;
  }
  if (record.id.dag >= 0) {
    if (kind == Kind::kVertexFailed) outlet_.Send(record.id.DagId(), record);
    thread.query.empty() ? thread.waiting_dags.push_back({.line = record.line, .id = record.id})
                         : Link(thread, record);
    if (kind == Kind::kVertexFailed) {
      if (thread.query.empty()) return;
      // On Hive 3's console, nothing else tells which of the query's DAGs this was.
      Record named = record;
      named.kind = Kind::kDagEnded;
      named.id.vertex = -1;
      named.fields = {};
      PutRecord(thread.waiting, named, 0, true);
      return outlet_.Send(QueryKey(thread.query), thread.waiting);
    }
  }
  if (kind == Kind::kQueryFailed) thread.failure = StartOfFailure(record);
  PutRecord(thread.waiting, record, thread.ordinals.Next(record), true);
  if (!thread.query.empty()) {
    outlet_.Send(QueryKey(thread.query), thread.waiting);
  } else {
    thread.waiting_run |= TellsOfRun(kind);
    const bool failed_to_compile = kind == Kind::kQueryFailed && record.thread.empty() &&
                                   (saw_query_ || IsCompilation(record));
    if (failed_to_compile || thread.waiting.size() > kMaxWaiting) Close(thread);
  }
  // Beeline prints its last progress table after the query's last line, and has no threads.
  if (kind == Kind::kCompiled) thread.compiling = false;
  thread.executed |= kind == Kind::kExecuted;
  if (kind == Kind::kQueryAnswered && !thread.query.empty()) Close(thread);
  if ((kind == Kind::kCompiled || kind == Kind::kExecuted) && !record.thread.empty()) {
    if (compiled_.size() >= kMaxThreads) compiled_.clear();
    if (kind == Kind::kCompiled && thread.failure.empty()) compiled_.insert(thread.query);
    if (kind == Kind::kExecuted && thread.failure.empty()) {
      thread = {.query = thread.query, .executed = true};
    } else {
      threads_.erase(found);
    }
  }
}

bool QueryContext::Continue(Thread& thread, const Record& record) {
  const Kind kind = record.kind;
  const bool on_console = record.thread.empty();
  if (kind == Kind::kQueryAnswered) {
    // After a failure it is a later statement's, as only those that run jobs print their id.
    return thread.failure.empty() && (!thread.query.empty() || thread.waiting_run);
  }
  if (kind == Kind::kQueryFailed) {
    const std::string_view failure = StartOfFailure(record);
    const bool failed = !thread.failure.empty();
    if (failed && on_console && failure.starts_with(thread.failure)) return false;
    const bool ended =
        failed ? on_console || thread.query.empty() : thread.executed && !FollowsExecution(record);
    if (ended) Close(thread);
    // Without Hive's transaction manager, no line of this thread names the query.
    if (thread.query.empty() && !on_console && PrecedesExecution(failure) &&
        compiled_.size() == 1) {
      Close(thread);
      Open(thread, std::string(*compiled_.begin()), record);
    }
  }
  if (IsCompilation(record) && !thread.compiling) {
    // Before Hive 2.1 a compilation has no id, and only ends the query before it.
    if (!thread.query.empty() || thread.waiting_run || kind == Kind::kCompileMark) Close(thread);
  } else if ((kind == Kind::kQueryStarted && !thread.query.empty()) ||
             (kind == Kind::kDagRunning && thread.waiting_run && on_console)) {
    Close(thread);
  }
  return true;
}

void QueryContext::Open(Thread& thread, std::string_view query, const Record& record) {
  saw_query_ = true;
  const Kind kind = record.kind;
  const bool first_line = kind == Kind::kCompiling || kind == Kind::kExecuting;
  const bool before_run = kind == Kind::kQueryId || kind == Kind::kQueryStarted;
  if (const auto compiled = compiled_.find(query); compiled != compiled_.end())
    compiled_.erase(compiled);
  if (query != thread.query) {
    const bool of_another = thread.waiting_run || !thread.failure.empty();
    if (!thread.query.empty() || first_line || (before_run && of_another)) Close(thread);
    thread.query = query;
    thread.waiting_run = false;
    for (const Record& dag : std::exchange(thread.waiting_dags, {})) Link(thread, dag);
  }
  if (first_line || before_run) {
    thread.failure.clear();
    thread.executed = false;
  }
  if (first_line || kind == Kind::kQueryStarted) {
    thread.compiling = kind == Kind::kCompiling;
  }
}

void QueryContext::Link(const Thread& thread, const Record& record) const {
  FieldWriter fields;
  fields.Set(Field::kQueryId, thread.query);
  outlet_.Send(record.id.DagId(), {.kind = Kind::kDagInfo,
                                   .origin = Origin::kClient,
                                   .line = record.line,
                                   .fields = fields.fields()});
  outlet_.LinkQuery(thread.query, record.id, record);
}

void QueryContext::Close(Thread& thread) {
  Release(thread, nullptr);
  thread = {};
}

void QueryContext::Release(Thread& thread, AmContext* am) {
  const std::string blob = std::exchange(thread.waiting, "");
  const std::vector<Observation> records = ReadObservations(blob);
  const auto first = [&](Kind kind) {
    return std::ranges::find(records, kind, &Observation::kind);
  };
  const auto has = [&](Kind kind) { return first(kind) != records.end(); };
  if (records.empty()) return;
  const bool bindable = records.front().time != kNoTime && !records.front().thread.empty();
  std::string copy = blob;

  // A "Vertex failed" line has given the failure to its DAG.
  const bool failed =
      (has(Kind::kQueryFailed) || has(Kind::kQueryError)) && thread.waiting_dags.empty();
  if (failed && !thread.waiting_run && (!bindable || has(Kind::kParsing))) {
    return outlet_.Send(QueryKey(AnonymousId(ContentHash(blob))), copy);
  }
  const bool of_failed_dag = has(Kind::kProgress) && TellOfOneRun(records, thread.waiting_dags);
  if (of_failed_dag) outlet_.Send(thread.waiting_dags.front().id.DagId(), copy);
  const bool adopted =
      of_failed_dag || (am != nullptr && am->Adopt(copy, !bindable && has(Kind::kProgress)));
  if (failed && !adopted && (bindable || !has(Kind::kProgress))) SendFailure(records);
  if (bindable) {
    for (const Observation& record : records) {
      std::string one;
      PutRecord(one, record, record.ordinal, true);
      outlet_.Send(ThreadKey(record.thread, record.time), one);
    }
  } else if (!adopted && has(Kind::kProgress)) {
    outlet_.Send(AnonymousId(ContentHash(blob)), copy);
  } else if (!adopted && (has(Kind::kScanDirectory) || has(Kind::kFilter))) {
    const std::string key =
        has(Kind::kScanDirectory) ? ScanKey(first(Kind::kScanDirectory)->Text(Field::kPath)) : "";
    outlet_.Send(key.empty() ? "scan/" + AnonymousId(ContentHash(blob)) : key, copy);
  }
}

void QueryContext::SendFailure(const std::vector<Observation>& records) const {
  std::string failure;
  for (const Observation& record : records) {
    if (record.kind == Kind::kQueryFailed || record.kind == Kind::kQueryError)
      PutRecord(failure, record, record.ordinal, true);
  }
  const std::string key = QueryKey(AnonymousId(ContentHash(failure)));
  outlet_.Send(key, failure);
}

void QueryContext::Finish(AmContext& am) {
  for (auto& [name, thread] : threads_) Release(thread, saw_query_ ? nullptr : &am);
  threads_.clear();
}

}  // namespace tezlens

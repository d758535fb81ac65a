#include "src/derive/query.h"

#include <algorithm>

#include "parsers/query_id.h"
#include "parsers/text.h"
#include "src/store/scope_key.h"

namespace tezlens {
namespace {

/// The longest query whose unclaimed lines are looked for.
constexpr int64_t kMaxSpanMs = 48 * kHourMs;

Lines Unclaimed(Scopes& scopes, std::string_view thread, int64_t from, int64_t to) {
  Lines found;
  for (int64_t hour = from - from % kHourMs; hour <= to; hour += kHourMs) {
    for (const Observation& line : scopes.Load(ThreadKey(thread, hour))) {
      if (line.time >= from && line.time <= to) found.push_back(&line);
    }
  }
  return found;
}

/// The lines that the query's threads logged while they were working for it.
Lines Claim(Scopes& scopes, Observations own) {
  Lines claimed;
  const Observation* opening = nullptr;
  bool has_compilation = false;
  for (const Observation& line : own) {
    if (!line.Time() || line.thread.empty()) continue;
    Lines found;
    has_compilation |= line.kind == Kind::kCompiling || line.kind == Kind::kCompileMark;
    if (line.kind == Kind::kCompiling || line.kind == Kind::kExecuting) {
      opening = &line;
    } else if ((line.kind == Kind::kCompiled || line.kind == Kind::kExecuted) &&
               opening != nullptr && opening->thread == line.thread &&
               line.time - opening->time < kMaxSpanMs) {
      found = Unclaimed(scopes, line.thread, opening->time, line.time);
    } else if (line.kind == Kind::kQueryStarted && !has_compilation) {
      // Before Hive 2.1 the compilation comes first, and is known by its text.
      found = Unclaimed(scopes, line.thread, std::max<int64_t>(line.time - kHourMs, 0), line.time);
      const auto last = std::find_if(found.rbegin(), found.rend(), [](const Observation* o) {
        return o->kind == Kind::kParsing;
      });
      const bool same =
          last != found.rend() && (*last)->Text(Field::kSql) == line.Text(Field::kSql);
      found.erase(found.begin(), same ? last.base() - 1 : found.end());
    }
    claimed.insert(claimed.end(), found.begin(), found.end());
  }
  return claimed;
}

/// True if a query that logs `line` has come through the DAGs that it ran since it last began.
bool FollowsSuccess(const Observation& line) {
  if (line.kind != Kind::kQueryFailed)
    return line.kind == Kind::kExecuted || line.kind == Kind::kQueryAnswered;
  const std::string_view text = line.Text(Field::kDiagnostics);
  return text.starts_with("Execution Error") && !Contains(text.substr(0, 100), "TezTask");
}

/// A query's DAGs run one after another. Its log and its console each tell of all of them, and only
/// the log has times, so the two are followed apart.
void ReadRuns(const Lines& lines, std::vector<ClientRun>& runs) {
  struct Lane {
    size_t count = 0;
    Kind stage = Kind::kRanDag;
    size_t settled = 0;  ///< How many runs have met the end of their execution.
    bool again = false;  ///< The query has begun again since the last run's lines.
  };
  Lane timed;
  Lane timeless;
  const auto pass = [](ClientRun& run, const Observation* line) {
    // Hive submits a DAG anew if it finds the session gone.
    if (run.lines.back()->kind != Kind::kDagSubmitting) Default(run.passed, line);
  };
  for (const Observation* line : lines) {
    Lane& lane = line->Time() ? timed : timeless;
    if (!TellsOfRun(line->kind)) {
      const bool passed = FollowsSuccess(*line);
      lane.again |= BeginsExecution(*line) && lane.settled == lane.count;
      if (!passed && line->kind != Kind::kQueryFailed && line->kind != Kind::kQueryInterrupted)
        continue;
      for (; lane.settled < lane.count; ++lane.settled) {
        if (passed) pass(runs[lane.settled], line);
      }
      continue;
    }
    const bool opens = line->kind <= Kind::kDagRunning;
    const bool same_dag =
        lane.count > 0 && line->id.dag >= 0 && runs[lane.count - 1].id.SameDag(line->id);
    const bool next =
        (opens && line->kind <= lane.stage) || (lane.again && line->kind != Kind::kProgress);
    if (lane.count == 0 || (next && !same_dag)) {
      if (lane.settled < lane.count && runs[lane.count - 1].lines.back()->thread == line->thread)
        pass(runs[lane.count - 1], line);
      ++lane.count;
      lane.again = false;
    }
    lane.stage = line->kind;
    if (runs.size() < lane.count) runs.emplace_back();
    ClientRun& run = runs[lane.count - 1];
    if (run.id.dag < 0 && line->id.has_application()) run.id = line->id;
    if (run.name.empty()) run.name = line->Text(Field::kName);
    run.lines.push_back(line);
  }
}

}  // namespace

const ClientRun* QueryLog::RunOf(const TezId& dag, std::string_view name) const {
  for (const ClientRun& run : runs) {
    if (run.id.dag >= 0 && run.id.SameDag(dag)) return &run;
  }
  const auto fits = [&](const ClientRun& run) {
    return run.id.dag < 0 &&
           (!run.id.has_application() || !dag.has_application() || run.id.SameApplication(dag));
  };
  if (!name.empty() && std::ranges::count(runs, name, &ClientRun::name) == 1) {
    const ClientRun& named = *std::ranges::find(runs, name, &ClientRun::name);
    if (fits(named)) return &named;
  }
  if (runs.size() != std::max<size_t>(dags.size(), 1)) return nullptr;
  const size_t place =
      std::ranges::find_if(dags, [&](const TezId& id) { return id.SameDag(dag); }) - dags.begin();
  return place < runs.size() && fits(runs[place]) ? &runs[place] : nullptr;
}

QueryLog DeriveQuery(Scopes& scopes, const Lines& lines) {
  QueryLog log;
  Query& query = log.query;
  std::string_view account;
  for (const Observation* line : lines) {
    if (HomeOf(line->kind) != Home::kQuery) continue;
    Default(query.clock_time, line->Time());
    const std::string_view user = line->Text(Field::kUser);
    // A lock request and a Tez session name the account, which with doAs off is the server's.
    if (line->kind != Kind::kQueryUser && line->kind != Kind::kQueryId) {
      Default(query.user, user.empty() ? CallerUserIn(line->fields) : user);
    } else if (account.empty()) {
      account = user;
    }
    // Views are parsed too, so a parsed text counts only until the command's own is seen.
    const std::string_view sql = line->Text(Field::kSql);
    if (!sql.empty() && (query.sql.empty() || line->kind != Kind::kParsing)) query.sql = sql;
    if (line->kind >= Kind::kFilter && line->kind <= Kind::kSinkVertex)
      log.compilation.push_back(line);
    if (line->kind == Kind::kCompiling && line->Time()) log.compilation.clear();
  }
  log.submitter_known = !query.user.empty();
  Default(query.user, account);
  ReadRuns(lines, log.runs);
  QueryEnd end = ReadEnd(scopes, lines);
  query.outcome = std::move(end.outcome);
  query.duration_ms = end.duration_ms;
  log.running = end.running;
  log.failed_at = end.failed_at;
  return log;
}

QueryLog DeriveQuery(Scopes& scopes, std::string_view query_id) {
  const Observations own = scopes.Load(QueryKey(query_id));
  Lines lines;
  for (const Observation& line : own) lines.push_back(&line);
  for (const Observation* line : Claim(scopes, own)) {
    // The whole file may have been read as well as its piece.
    const auto same = [&](const Observation& o) {
      return o.time == line->time && o.kind == line->kind && o.ordinal == line->ordinal &&
             o.fields.packed() == line->fields.packed();
    };
    const auto from = std::ranges::lower_bound(own, line->time, {}, &Observation::time);
    if (std::none_of(from, std::ranges::upper_bound(own, line->time, {}, &Observation::time), same))
      lines.push_back(line);
  }
  if (lines.size() > own.size()) {
    std::ranges::stable_sort(
        lines, {}, [](const Observation* o) { return std::tie(o->time, o->source, o->line); });
  }
  QueryLog log = DeriveQuery(scopes, lines);
  log.query.id = query_id;
  if (!log.query.clock_time && !own.empty()) log.query.clock_time = TimeOf(query_id);
  for (const Observation& link :
       log.runs.empty() ? Observations() : scopes.Load(LinksKey(query_id))) {
    log.dags.push_back(TezId::Parse(link.Text(Field::kValue)).value_or(TezId()));
  }
  std::ranges::sort(log.dags, {},
                    [](const TezId& id) { return std::tuple(id.cluster, id.application, id.dag); });
  // Only the Hive CLI works on its main thread, and it runs as its user.
  if (std::ranges::any_of(own, [](const Observation& o) {
        return o.thread == "main" || o.thread.ends_with(" main") || o.thread.ends_with("main([])");
      })) {
    Default(log.query.user, AccountOf(query_id));
  }
  return log;
}

}  // namespace tezlens

#include "src/derive/query.h"

#include <algorithm>

#include "parsers/event/query_id.h"
#include "parsers/text.h"
#include "src/derive/phases.h"
#include "src/observation/scope_key.h"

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
    has_compilation |= line.kind == EventKind::kCompiling || line.kind == EventKind::kCompileMark;
    if (line.kind == EventKind::kCompiling || line.kind == EventKind::kExecuting) {
      opening = &line;
    } else if ((line.kind == EventKind::kCompiled || line.kind == EventKind::kExecuted) &&
               opening != nullptr && opening->thread == line.thread &&
               line.time - opening->time < kMaxSpanMs) {
      found = Unclaimed(scopes, line.thread, opening->time, line.time);
    } else if (line.kind == EventKind::kQueryStarted && !has_compilation) {
      // Before Hive 2.1 the compilation comes first, and is known by its text.
      found = Unclaimed(scopes, line.thread, std::max<int64_t>(line.time - kHourMs, 0), line.time);
      const auto last = std::find_if(found.rbegin(), found.rend(), [](const Observation* o) {
        return o->kind == EventKind::kParsing;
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
  if (line.kind != EventKind::kQueryFailed)
    return line.kind == EventKind::kExecuted || line.kind == EventKind::kQueryAnswered;
  const std::string_view text = line.Text(Field::kDiagnostics);
  return text.starts_with("Execution Error") && !Contains(text.substr(0, 100), "TezTask");
}

/// A query's DAGs run one after another. Its log and its console each tell of all of them, and only
/// the log has times, so the two are followed apart.
void ReadClientDags(const Lines& lines, std::vector<ClientDag>& client_dags) {
  struct Lane {
    size_t count = 0;
    int opening_rank = 0;  ///< Of the last line about a DAG.
    size_t settled = 0;    ///< How many client_dags have met the end of their execution.
    bool again = false;    ///< The query has begun again since the last client's lines.
  };
  Lane timed;
  Lane timeless;
  const auto pass = [](ClientDag& client, const Observation* line) {
    // Hive submits a DAG anew if it finds the session gone.
    if (client.lines.back()->kind != EventKind::kDagSubmitting) Default(client.passed, line);
  };
  for (const Observation* line : lines) {
    Lane& lane = line->Time() ? timed : timeless;
    if (!Has(line->kind, kClientDag)) {
      const bool passed = FollowsSuccess(*line);
      lane.again |= BeginsExecution(*line) && lane.settled == lane.count;
      if (!passed && line->kind != EventKind::kQueryFailed &&
          line->kind != EventKind::kQueryInterrupted)
        continue;
      for (; lane.settled < lane.count; ++lane.settled) {
        if (passed) pass(client_dags[lane.settled], line);
      }
      continue;
    }
    const int rank = TraitsOf(line->kind).opening_rank;
    const bool opens = rank > 0 && (lane.opening_rank == 0 || rank <= lane.opening_rank);
    const bool same_dag =
        lane.count > 0 && line->id.dag >= 0 && client_dags[lane.count - 1].id.SameDag(line->id);
    const bool next = opens || (lane.again && line->kind != EventKind::kProgress);
    if (lane.count == 0 || (next && !same_dag)) {
      if (lane.settled < lane.count &&
          client_dags[lane.count - 1].lines.back()->thread == line->thread)
        pass(client_dags[lane.count - 1], line);
      ++lane.count;
      lane.again = false;
    }
    lane.opening_rank = rank;
    if (client_dags.size() < lane.count) client_dags.emplace_back();
    ClientDag& client = client_dags[lane.count - 1];
    if (client.id.dag < 0 && line->id.has_application()) client.id = line->id;
    if (client.name.empty()) client.name = line->Text(Field::kName);
    client.lines.push_back(line);
  }
}

}  // namespace

const ClientDag* QueryLog::ClientDagOf(const TezId& dag, std::string_view name) const {
  for (const ClientDag& client : client_dags) {
    if (client.id.dag >= 0 && client.id.SameDag(dag)) return &client;
  }
  const auto fits = [&](const ClientDag& client) {
    return client.id.dag < 0 && (!client.id.has_application() || !dag.has_application() ||
                                 client.id.SameApplication(dag));
  };
  if (!name.empty() && std::ranges::count(client_dags, name, &ClientDag::name) == 1) {
    const ClientDag& named = *std::ranges::find(client_dags, name, &ClientDag::name);
    if (fits(named)) return &named;
  }
  if (client_dags.size() != std::max<size_t>(dags.size(), 1)) return nullptr;
  const size_t place =
      std::ranges::find_if(dags, [&](const TezId& id) { return id.SameDag(dag); }) - dags.begin();
  return place < client_dags.size() && fits(client_dags[place]) ? &client_dags[place] : nullptr;
}

QueryLog DeriveQuery(Scopes& scopes, const Lines& lines) {
  QueryLog log;
  Query& query = log.query;
  std::string_view account;
  for (const Observation* line : lines) {
    if (ScopeOf(line->kind) != EventScope::kQuery) continue;
    Default(query.clock_time, line->Time());
    if (line->kind == EventKind::kHookSubmitted) {
      const std::optional<int64_t> started_at = line->Number(Field::kStartedAt);
      query.started_at = query.started_at ? std::min(query.started_at, started_at) : started_at;
      if (!line->Text(Field::kSettings).empty()) log.settings = line;
    }
    const std::string_view user = line->Text(Field::kUser);
    // A lock request and a Tez session name the account, which with doAs off is the server's.
    if (line->kind != EventKind::kQueryUser && line->kind != EventKind::kQueryId) {
      Default(query.user, user.empty() ? CallerUserIn(line->fields) : user);
    } else if (account.empty()) {
      account = user;
    }
    // Views are parsed too, so a parsed text counts only until the command's own is seen.
    const std::string_view sql = line->Text(Field::kSql);
    if (!sql.empty() && (query.sql.empty() || line->kind != EventKind::kParsing)) query.sql = sql;
    if (Has(line->kind, kCompilation)) log.compilation.push_back(line);
    if (line->kind == EventKind::kCompiling && line->Time()) log.compilation.clear();
  }
  log.submitter_known = !query.user.empty();
  Default(query.user, account);
  ReadClientDags(lines, log.client_dags);
  QueryEnd end = ReadEnd(scopes, lines);
  query.outcome = std::move(end.outcome);
  query.duration_ms = end.duration_ms;
  query.phases = DerivePhases(scopes, lines);
  log.ended_by_hook = end.by_hook;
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
       log.client_dags.empty() ? Observations() : scopes.Load(LinksKey(query_id))) {
    log.dags.push_back(TezId::Parse(link.Text(Field::kValue)).value_or(TezId()));
  }
  std::ranges::sort(log.dags, {},
                    [](const TezId& id) { return std::tuple(id.cluster, id.application, id.dag); });
  // Only the Hive CLI works on its main thread, and it client_dags as its user.
  if (std::ranges::any_of(own, [](const Observation& o) {
        return o.thread == "main" || o.thread.ends_with(" main") || o.thread.ends_with("main([])");
      })) {
    Default(log.query.user, AccountOf(query_id));
  }
  return log;
}

}  // namespace tezlens

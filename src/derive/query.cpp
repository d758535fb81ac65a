#include "src/derive/query.h"

#include <algorithm>

#include "parsers/query_id.h"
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

/// A query's DAGs run one after another. Its log and its console each tell of all of them, and only
/// the log has times, so the two are followed apart.
void ReadRuns(const Lines& lines, std::vector<ClientRun>& runs) {
  struct Lane {
    size_t count = 0;
    Kind stage = Kind::kRanDag;
  };
  Lane timed;
  Lane timeless;
  for (const Observation* line : lines) {
    if (line->kind < Kind::kDagSubmitting) continue;
    Lane& lane = line->Time() ? timed : timeless;
    const bool opens = line->kind <= Kind::kDagRunning;
    const bool same_dag =
        lane.count > 0 && line->id.dag >= 0 && runs[lane.count - 1].id.SameDag(line->id);
    if (lane.count == 0 || (opens && line->kind <= lane.stage && !same_dag)) ++lane.count;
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
  bool executed = false;
  bool interrupted = false;
  for (const Observation* line : lines) {
    if (HomeOf(line->kind) != Home::kQuery) continue;
    Default(query.clock_time, line->Time());
    Default(query.user, line->Text(Field::kUser));
    Default(query.user, CallerUserIn(line->fields));
    // Views are parsed too, so a parsed text counts only until the command's own is seen.
    const std::string_view sql = line->Text(Field::kSql);
    if (!sql.empty() && (query.sql.empty() || line->kind != Kind::kParsing)) query.sql = sql;
    if (line->kind >= Kind::kFilter && line->kind <= Kind::kSinkVertex)
      log.compilation.push_back(line);
    if (line->kind == Kind::kQueryFailed) query.error = scopes.TextOf(*line, Field::kDiagnostics);
    // Hive 3 may compile and run a failed query again.
    if (line->kind == Kind::kExecuting && line->Time()) query.error = {};
    if (line->kind == Kind::kCompiling && line->Time()) log.compilation.clear();
    executed |= line->kind == Kind::kExecuted;
    interrupted |= line->kind == Kind::kQueryInterrupted;
  }
  ReadRuns(lines, log.runs);
  query.state = interrupted ? "KILLED" : query.error ? "FAILED" : executed ? "SUCCEEDED" : "";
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

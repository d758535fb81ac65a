#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::slow_start_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

One step before the DAG took `seconds`, and `query_share` of the query. The kind names the longest:
`compile`, `locks` or `session`, which includes prewarming. Any new session needs some seconds, so that step
must also take `session_seconds`, or `session_share` of the query.

Hive's log times these steps. From the AM's log alone, only the session can be judged: it counts if the
AM's first DAG came within 15 s of its launch, since the query then probably waited for it.

### Why it matters

The user waits, but the DAG's time and the Tez UI do not show it.

### What to change

For `compile`, read fewer partitions and check the metastore; `hive.driver.parallel.compilation` stops
queries from compiling one at a time. For `locks`, `SHOW LOCKS` names the holder. For `session`, keep the
connection open between queries, or have HiveServer2 keep a pool with
`hive.server2.tez.initialize.default.sessions`.
)";

struct Wait {
  std::string_view kind;
  std::array<std::string_view, 3> phases;
  std::string_view subject;
  std::string_view advice;
};

constexpr std::array<Wait, 3> kWaits = {{
    {"compile",
     {"compile", "compile_wait"},
     "Compiling",
     "Read fewer partitions, simplify views and long IN lists, and check how fast the metastore "
     "answers. If other queries were compiling too, turn on hive.driver.parallel.compilation in "
     "HiveServer2."},
    {"locks",
     {"locks"},
     "Waiting for locks",
     "Run SHOW LOCKS while the query waits, to find the job that holds them, and schedule the two "
     "apart."},
    {"session",
     {"session", "session_pool", "submit"},
     "Getting a Tez session",
     "Keep the connection open between queries, or have HiveServer2 keep a pool of sessions with "
     "hive.server2.tez.initialize.default.sessions. With hive.prewarm.enabled, a new session's "
     "first query also waits for the prewarming."},
}};

/// From the application's submission to that of its first DAG, if that came at once.
Number SessionByAm(const Dag& dag) {
  constexpr double kAtOnceMs = 15'000;
  if (!dag.id.ends_with("_1") || dag.attempt > 1 || dag.application_submitted_at <= 0 ||
      !dag.am_launched_at || dag.submitted_at < *dag.application_submitted_at ||
      1.0 * *dag.submitted_at - *dag.am_launched_at > kAtOnceMs)
    return {};
  return {*dag.submitted_at - *dag.application_submitted_at, dag.application_submitted_at.at};
}

/// Hive submits the DAG that prewarms the session, and the query's own once that has ended.
int64_t PrewarmMs(const std::vector<QueryPhase>& phases) {
  const auto first = std::ranges::adjacent_find(phases, [](const auto& a, const auto& b) {
    return a.name == "submit" && b.name == "submit" && a.clock_time && b.clock_time;
  });
  if (first == phases.end()) return 0;
  return std::max<int64_t>(*std::next(first)->clock_time - *first->clock_time - first->duration_ms,
                           0);
}

bool IsOrdinarySession(int64_t ms, double query_ms, const Rule& rule) {
  return ms < rule["session_seconds"] * kSecond && ms < rule["session_share"] * query_ms;
}

Judgement Judge(const Dag& dag, const Rule& rule) {
  const std::vector<QueryPhase>& phases = dag.query_phases;
  if ((IsPrewarm(dag) && phases.empty()) ||
      (dag.id.empty() && (phases.empty() || dag.outcome.unsuccessful())))
    return Judgement::NotApplicable();
  // The phases are the whole query's, and count once.
  if (!phases.empty() && !dag.stands_for_query && !IsPrewarm(dag))
    return Judgement::NotApplicable();

  const int64_t prewarm_ms = PrewarmMs(phases);
  double query_ms = 1.0 * prewarm_ms + (IsPrewarm(dag) ? 0 : dag.duration_ms.value_or(0));
  for (const QueryPhase& phase : phases) query_ms += static_cast<double>(phase.duration_ms);
  // Earlier DAGs of the query ran between its phases.
  if (!phases.empty() && phases.front().clock_time && phases.back().clock_time)
    query_ms = std::max(query_ms, 1.0 * *phases.back().clock_time - *phases.front().clock_time);

  const Wait* longest = nullptr;
  Number ms;
  for (const Wait& wait : kWaits) {
    Number sum;
    for (const QueryPhase& phase : phases) {
      if (std::ranges::count(wait.phases, phase.name) > 0)
        sum = {*AddKnown(sum, phase.duration_ms), sum ? sum.at : phase.at};
    }
    if (sum && wait.kind == "session") sum = {*AddKnown(sum, prewarm_ms), sum.at};
    if (sum && wait.kind == "session" && IsOrdinarySession(*sum, query_ms, rule)) continue;
    if (!sum || sum.value() <= ms.value_or(-1)) continue;
    longest = &wait;
    ms = sum;
  }
  const bool session_logged = std::ranges::count(phases, "session", &QueryPhase::name) > 0;
  const Number by_am = session_logged ? Number() : SessionByAm(dag);
  const bool presumed =
      by_am && *by_am > ms.value_or(-1) && !IsOrdinarySession(*by_am, query_ms + *by_am, rule);
  if (presumed) {
    longest = &kWaits.back();
    ms = by_am;
    query_ms += static_cast<double>(*by_am);
  }
  if (longest == nullptr || *ms < rule["seconds"] * kSecond || *ms < rule["query_share"] * query_ms)
    return phases.empty() ? Judgement::Unknown("times from Hive's log") : Judgement::Quiet();

  Finding finding{
      .kind = std::string(longest->kind),
      .message = fmt::format("{} took {}{}.{}", longest->subject, HumanDuration(*ms),
                             IsPrewarm(dag) ? "" : " of the query's " + Lasting(query_ms),
                             presumed ? " That is if the session was started for this query, as it "
                                        "seems; Hive's log would tell."
                                      : ""),
      .evidence = {TimeEvidence(std::string(longest->kind), *ms, ms.at),
                   TimeEvidence("query time", query_ms)},
      .advice = std::string(longest->advice)};
  if (prewarm_ms > 0 && finding.kind == "session")
    finding.message += fmt::format(" Prewarming took {} of that.", HumanDuration(prewarm_ms));
  finding.told_twice = IsPrewarm(dag);
  if (!finding.told_twice) finding.wasted_ms = ms;
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "slow-start",
    .severity = Severity::kWarning,
    .summary = "A query that spent long compiling, waiting for locks or getting a session",
    .doc = kDoc,
    .thresholds = {{"seconds", 8, "The shortest step that fires"},
                   {"query_share", 0.1, "The least share of the query's time that fires"},
                   {"session_seconds", 15, "The shortest start of a session that fires"},
                   {"session_share", 0.7, "The share of the query at which a shorter one fires"}},
    .judge_dag = Judge,
    .symptom_of = {"queue-wait"},
}};

}  // namespace
}  // namespace tezlens::slow_start_rule

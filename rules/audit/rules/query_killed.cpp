#include "rules/audit/rule.h"

namespace tezlens::query_killed_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Hive logged that a query was cancelled: by its client, by `KILL QUERY`, by the end of its session or
by `hive.query.timeout.seconds`. The AM's log alone does not tell this from a kill by YARN or an
administrator, so without Hive's log a killed DAG is a `query-failed`.

### Why it matters

One Ctrl-C is no fault. A query that is cancelled every night holds containers and gives nothing.

### What to change

Make the query faster, or raise the timeout of Hive or of the client that gave up.
)";

Judgement Judge(const Dag& dag, const Rule&) {
  const Outcome& outcome = dag.outcome;
  if (!dag.stands_for_query) return Judgement::NotApplicable();
  // query-failed counts those with no outcome.
  if (outcome.state.empty()) return Judgement::NotApplicable();
  if (!outcome.cancelled) return Judgement::Quiet();
  const bool timed_out = outcome.error && outcome.error->starts_with("Query timed out");
  Finding finding{.kind = timed_out ? "timeout" : "",
                  .message = timed_out ? *outcome.error + "." : "The query was cancelled.",
                  .advice = timed_out
                                ? "Make it faster, or raise hive.query.timeout.seconds."
                                : "If nobody meant to stop it, look at the client's timeout."};
  finding.evidence = {Logged("cancelled queries", {1, outcome.error.at})};
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "query-killed",
    .summary = "A query that its client or Hive's timeout cancelled",
    .doc = kDoc,
    .judge_dag = Judge,
}};

}  // namespace
}  // namespace tezlens::query_killed_rule

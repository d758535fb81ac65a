#include "rules/audit/rule.h"
#include "rules/failures/failure.h"

namespace tezlens::query_failed_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A DAG failed or was killed, or a query failed before or after its DAGs: while compiling, while
waiting for locks or while moving its results. A DAG that failed counts even if Hive's second run of
the query succeeded. A query that Hive logs as cancelled is left to `query-killed`.

Failures are grouped by [their cause](failures.md#causes). Those whose cause is `unknown` are grouped
by query shape and exception. Where `init-failed` names the cause, this finding joins its group, and
the text and the report show that one alone.

### Why it matters

A scheduler that retries can hide a failure for weeks, and the cluster pays for each try.

### What to change

The finding gives the remedy for its cause, and the command that fetches the log with the whole error.
)";

Judgement Judge(const Dag& dag, const Rule&) {
  const Outcome& outcome = dag.outcome;
  if (outcome.cancelled && dag.state != "FAILED") return Judgement::Quiet();
  const std::optional<Failure> failure = FailureOf(dag);
  if (!failure)
    return dag.state || !outcome.state.empty() ? Judgement::Quiet() : Judgement::Unknown("outcome");

  std::string what = "The query failed";
  if (dag.state == "KILLED") {
    what = "The DAG was killed";
  } else if (!failure->vertex.empty()) {
    what = failure->vertex + " failed";
  } else if (dag.unsuccessful()) {
    what = "The DAG failed";
  } else if (dag.state == "SUCCEEDED") {
    what += " after its DAG had succeeded";
  }

  constexpr size_t kLongestError = 300;
  const ErrorReading& error = failure->error;
  Finding finding{.kind = std::string(error.cause->id), .cause = error.Kind()};
  finding.spans_queries = error.known();
  if (error.known()) what += " (" + finding.kind + ")";
  finding.message = what + (error.message.empty() ? ", and these logs do not have the error."
                                                  : ": " + Clipped(error.message, kLongestError));
  finding.evidence = {Logged("failures", {1, failure->at})};
  finding.advice = failure->remedy;
  if (!failure->host_diagnosis.empty()) finding.advice.insert(0, failure->host_diagnosis + " ");
  if (!failure->log_command.empty()) finding.advice += "\n" + failure->log_command;
  if (outcome.state == "SUCCEEDED")
    finding.advice.insert(0, "Hive ran the query again, and it succeeded. ");
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "query-failed",
    .severity = Severity::kError,
    .summary = "A query or a DAG that failed",
    .doc = kDoc,
    .judge_dag = Judge,
    .explained_by = "init-failed",
}};

}  // namespace
}  // namespace tezlens::query_failed_rule

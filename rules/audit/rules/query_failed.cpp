#include <algorithm>

#include "rules/audit/rule.h"
#include "rules/checks/answer.h"

namespace tezlens {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A DAG failed or was killed, or a query failed before or after its DAGs: while compiling, while
waiting for locks or while moving its results. A DAG that failed counts even if Hive's second run of
the query succeeded. A query that Hive logs as cancelled is left to `query-killed`.

Repeats are the failures of one query shape with the same exception, so a baseline does not hide a
new cause. Where `init-failed` names the cause, this finding joins its group, and the text and the
report show that one alone.

### Why it matters

A scheduler that retries can hide a failure for weeks, and the cluster pays for each try.

### What to change

The finding quotes the innermost exception, and cites the line that has the rest.
)";

/// The words of `cause` before its first detail, such as a path or a number.
std::string KindOfCause(std::string_view cause) {
  if (const size_t from = cause.find(" from org.");
      cause.starts_with("Execution Error") && from != std::string_view::npos) {
    cause.remove_prefix(from);
  }
  const size_t code = cause.starts_with("SemanticException [") ? cause.find(']') : 0;
  return std::string(cause.substr(0, cause.find_first_of(":0123456789/'(", code)));
}

Judgement Judge(const Dag& dag, const Rule&) {
  const Outcome& outcome = dag.outcome;
  if (outcome.cancelled && dag.state != "FAILED") return Judgement::Quiet();
  if (!dag.unsuccessful() && !(outcome.unsuccessful() && dag.stands_for_query)) {
    return dag.state || !outcome.state.empty() ? Judgement::Quiet() : Judgement::Unknown("outcome");
  }

  const auto blamed = std::ranges::find_if(dag.vertices, [](const Vertex& vertex) {
    return vertex.state == "FAILED" && vertex.diagnostics;
  });
  const bool in_vertex = blamed != dag.vertices.end();
  const Fact<std::string>& error = in_vertex ? blamed->diagnostics : dag.cause();
  Finding finding;
  std::string what = "The query failed";
  if (dag.state == "KILLED") {
    finding.kind = "killed";
    what = "The DAG was killed";
  } else if (dag.unsuccessful()) {
    finding.kind = "dag";
    what = in_vertex && !blamed->name.empty() ? blamed->name + " failed" : "The DAG failed";
  } else if (dag.state == "SUCCEEDED") {
    finding.kind = "after-dag";
    what += " after its DAG had succeeded";
  }

  constexpr size_t kLongestCause = 300;
  const std::string cause = RootCause(error.value_or(""));
  finding.cause = KindOfCause(cause);
  finding.message =
      what + (cause.empty() ? ", and no cause was found." : ": " + Clipped(cause, kLongestCause));
  finding.evidence = {Logged("failures", {1, error ? error.at : dag.state.at})};
  finding.advice =
      !cause.empty() ? "The cited line has the whole error."
      : dag.application_id.empty()
          ? "Add hive.log or HiveServer2's log, which has the error."
          : "The AM's log has the error:\nyarn logs -applicationId " + dag.application_id;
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
}  // namespace tezlens

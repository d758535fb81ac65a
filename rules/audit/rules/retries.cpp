#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::retries_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A DAG succeeded, but attempts that did not make up `seconds` and `dag_share` of its critical path. The kind
tells what ended those that lost most time: `failed`, `preempted`, or `lost-output` for a task that had
finished and ran again because its node or its output was lost.

The kind `am-restart` is about the whole DAG: its AM ended, and YARN started another. The time is that of the
restart and of the attempts that were lost with the AM, without the launch of new containers.

### Why it matters

The query hides the fault by succeeding. It is slower by the lost attempts, and fails once one task has
failed four times.

### What to change

For `failed`, read the attempt's diagnostics and its container's log. For `preempted`, run the query within
its queue's guaranteed capacity, or with shorter tasks. For `lost-output`, look at the node and its
NodeManager. For `am-restart`, read the end of the first AM's log, and YARN's note on that attempt.
)";

std::string_view KindOf(const Attempt& attempt) {
  const std::string_view cause = attempt.termination_cause;
  if (cause.ends_with("PREEMPTION")) return "preempted";
  return cause == "OUTPUT_LOST" || cause.starts_with("NODE_") ? "lost-output" : "failed";
}

/// True if it may stand in a command that is to be pasted.
bool IsPlainId(std::string_view id) {
  return !id.empty() && std::ranges::all_of(id, [](char c) {
    return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
  });
}

std::string AdviceOn(const Dag& dag, const Attempt& attempt) {
  if (KindOf(attempt) == "preempted") {
    return "Run the query within its queue's guaranteed capacity, or make its tasks shorter, so "
           "that each preemption loses less.";
  }
  if (KindOf(attempt) == "lost-output")
    return "Find out why that host or its NodeManager went away, or could not serve its output.";
  if (!IsPlainId(dag.application_id) || !IsPlainId(attempt.container_id))
    return "The cited line has the attempt's error.";
  return fmt::format(
      "The cited line has the attempt's error, and its container's log the rest:\n"
      "yarn logs -applicationId {} -containerId {}",
      dag.application_id, attempt.container_id.view());
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (subject.dag.unsuccessful() || vertex.tasks.value_or(1) <= 0)
    return Judgement::NotApplicable();
  if (vertex.task_list.empty()) {
    const bool brief = subject.run.ms && !Matters(subject.run, rule, *subject.run.ms);
    return brief ? Judgement::Quiet() : Judgement::Unknown(kNoTaskTimes);
  }
  Waste waste{subject.timing.path.retry_ms};
  int64_t lost = 0;
  const Attempt* longest = nullptr;
  for (const Task& task : vertex.task_list) {
    for (const Attempt& attempt : task.attempts) {
      // The loser of a speculative race delayed nothing.
      if (!CameToNothing(attempt) || !attempt.started_at ||
          attempt.termination_cause.view().ends_with("SPECULATION"))
        continue;
      ++lost;
      waste.task_ms += static_cast<double>(attempt.duration_ms().value_or(0));
      // Tez preempts its own waiting reducers, which costs no time.
      const auto weight = [](const Attempt& each) {
        return std::pair(each.termination_cause != "INTERNAL_PREEMPTION", each.duration_ms());
      };
      if (longest == nullptr || weight(attempt) > weight(*longest)) longest = &attempt;
    }
  }
  if (longest == nullptr) {
    const bool retried =
        vertex.failed_attempts > 0 || std::ranges::any_of(vertex.task_list, [](const Task& task) {
          return task.retried && task.attempts.size() < 2;
        });
    return retried ? Judgement::Unknown("attempts") : Judgement::Quiet();
  }
  if (!subject.run.has_path) return Judgement::Unknown("critical path");
  if (!Matters(subject.run, rule, waste.wall_ms)) return Judgement::Quiet();

  const std::string_view kind = KindOf(*longest);
  Finding finding{
      .kind = std::string(kind),
      .message = fmt::format(
          "Work was done again: {} of this vertex came to nothing. The longest, of task {}{}, {} "
          "after {}.",
          Counted(lost, "attempt"), longest->id.task,
          longest->host.empty() ? "" : " on " + std::string(longest->host),
          kind == "failed"      ? "failed"
          : kind == "preempted" ? "was preempted"
                                : "was lost with its node or its output",
          HumanDuration(longest->duration_ms().value_or(0))),
      .evidence = {Recomputed("attempts lost", lost, Evidence::kCount, longest->at),
                   TimeEvidence("their time", waste.task_ms)},
      .advice = AdviceOn(subject.dag, *longest)};
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

Judgement JudgeRestart(const DagTimes& run, const Rule& rule) {
  const Dag& dag = run.dag;
  if (dag.unsuccessful() || !Matters(run, rule, run.restart_ms)) return Judgement::NotApplicable();
  const int64_t attempt = dag.attempt.value_or(1);
  Finding finding{
      .kind = "am-restart",
      .message = fmt::format("The AM ended in the middle of the DAG, and AM attempt {} finished "
                             "it. The restart and the work that was lost took {}.",
                             attempt, Lasting(run.restart_ms)),
      .evidence = {Recomputed("AM attempt", attempt, Evidence::kCount, dag.state.at),
                   TimeEvidence("restart and lost work", run.restart_ms)},
      .advice =
          "Find out why the AM ended. If it ran out of memory, raise tez.am.resource.memory.mb and "
          "open a new session. If its log just stops, it was killed or lost its host, and the "
          "ResourceManager's page of the application says which."};
  if (IsPlainId(dag.application_id)) {
    finding.advice +=
        fmt::format("\nyarn logs -applicationId {} -am {}", dag.application_id, attempt - 1);
  }
  finding.wasted_ms = java::Cast<int64_t>(run.restart_ms);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "retries",
    .severity = Severity::kWarning,
    .summary = "Lost attempts, or a restart of the AM, that lengthened a query that succeeded",
    .doc = kDoc,
    .thresholds = {{kLeastSeconds.name, 3, kLeastSeconds.meaning}, kLeastShare},
    .judge = Judge,
    .judge_run = JudgeRestart,
    .symptom_of = {"failing-host", "hung-task"},
}};

}  // namespace
}  // namespace tezlens::retries_rule

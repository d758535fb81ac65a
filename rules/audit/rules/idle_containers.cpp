#include "rules/path/idle_containers.h"

#include <fmt/core.h>

#include "rules/audit/waste.h"

namespace tezlens::idle_containers_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Tasks on the critical path waited `seconds` and `dag_share` for a container, while the session held one that
was idle. The kind is that of the longest wait:

- `locality-delay`: a scan waited no more than three times
  `tez.am.container.reuse.locality.delay-allocation-millis`, for which Tez holds a container back at each
  step from host to rack to anywhere.
- `idle-timeout`: the session ran the DAG-aware scheduler, which is the default from Tez 0.10. That keeps a
  container which has run out of work until its idle timeout. Meanwhile no task gets it whose data is on another
  host, or that needs more memory or other JVM options.
- `unknown`: neither fits.

### Why it matters

It looks like a full queue, but the query did not use the room that it had.

### What to change

For `locality-delay`, lower that setting. For `idle-timeout`, lower
`tez.am.container.idle.release-timeout-min.millis` and `-max.millis`, or set `tez.am.yarn.scheduler.class` to
`org.apache.tez.dag.app.rm.YarnTaskSchedulerService`. The AM reads all of these once, so they need a new session.
)";

Judgement JudgeRun(const DagTimes& run, const Rule& rule) {
  if (run.dag.id.empty() || IsPrewarm(run.dag)) return Judgement::NotApplicable();
  if (run.ms && !Matters(run, rule, *run.ms)) return Judgement::Quiet();
  if (!run.has_path) return Judgement::Unknown("container wait times");
  if (!Matters(run, rule, run.idle_wait_ms)) return Judgement::Quiet();

  const PathSegment& longest = *run.longest_idle_wait;
  const IdleCause cause = WhyIdle(run.dag, longest);
  Finding finding{
      .kind = std::string(cause.kind),
      .message = fmt::format("Tasks waited {} for containers while the session held idle ones. {}",
                             Lasting(run.idle_wait_ms), cause.reason),
      .evidence = {TimeEvidence("wait beside idle containers", run.idle_wait_ms),
                   TimeEvidence("longest such wait", longest.duration_ms, longest.at)},
      .advice = cause.advice};
  finding.wasted_ms = java::Cast<int64_t>(run.idle_wait_ms);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "idle-containers",
    .severity = Severity::kWarning,
    .summary = "Tasks that waited while their session held idle containers",
    .doc = kDoc,
    .thresholds = {kLeastSeconds, kLeastShare},
    .judge_run = JudgeRun,
}};

}  // namespace
}  // namespace tezlens::idle_containers_rule

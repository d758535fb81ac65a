#include <fmt/core.h>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::no_reuse_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Containers that were launched after the DAG's first task had ended cost `seconds` and `dag_share` of
the critical path. Each launch counts with its wait for YARN, and with up to 2 s for the new JVM to warm
up. A session's first containers must be launched anyway, and do not count. Unless the log says that
reuse is off, the DAG must also have launched twice as many containers as it ever ran at once.

### Why it matters

A new JVM takes seconds to start and then runs slowly at first. It also builds every map join's hash
table again.

### What to change

Start the session with `tez.am.container.reuse.enabled=true`, which is Tez's default. The AM reads it
once, so a `SET` in an open session is ignored. If reuse is on, keep idle containers longer with
`tez.am.container.idle.release-timeout-min.millis` and `-max.millis`, and let a task take one on
another rack with `tez.am.container.reuse.non-local-fallback.enabled`.
)";

Judgement JudgeRun(const DagTimes& run, const Rule& rule) {
  const Dag& dag = run.dag;
  if (dag.id.empty() || IsPrewarm(dag)) return Judgement::NotApplicable();
  if (run.ms && !Matters(run, rule, *run.ms)) return Judgement::Quiet();
  if (!run.has_path || run.peak == 0) return Judgement::Unknown(kNoTaskTimes);
  const Fact<std::string> reuse = dag.session_settings["tez.am.container.reuse.enabled"];
  const bool off = reuse == "false";
  // Each AM launches containers of its own.
  const double ams = run.restart_ms > 0 ? dag.attempt.value_or(1) : 1;
  if (!off && run.new_containers < 2 * ams * run.peak) return Judgement::Quiet();

  double wall_ms = 0;
  int64_t launches = 0;
  int64_t tasks = 0;
  for (const VertexTimes& timing : run.vertices) {
    wall_ms += timing.path.relaunch_ms + 1.0 * timing.path.relaunches * run.warm_up_ms;
    launches += timing.path.relaunches;
    tasks += std::ssize(timing.vertex->task_list);
  }
  if (launches == 0 || !Matters(run, rule, wall_ms)) return Judgement::Quiet();

  Finding finding{
      .message = fmt::format(
          "{}: {} started {}, though at most {} ran at once. The query waited for {} of those "
          "launches in turn.",
          off ? "Container reuse is off" : "Containers were hardly reused", Counted(tasks, "task"),
          Counted(run.new_containers, "container"), Commas(run.peak), Commas(launches)),
      .evidence = {Recomputed("containers launched", run.new_containers, Evidence::kCount,
                              reuse.at),
                   Recomputed("most containers at once", run.peak),
                   Recomputed("launches on the critical path", launches)},
      .advice = reuse == "true"
                    ? "Start a new session with a higher "
                      "tez.am.container.idle.release-timeout-min.millis and -max.millis, and with "
                      "tez.am.container.reuse.non-local-fallback.enabled=true. A SET in an open "
                      "session is ignored."
                    : "Start a new session with tez.am.container.reuse.enabled=true, in "
                      "tez-site.xml or with --hiveconf. A SET in an open session is ignored."};
  finding.wasted_ms = java::Cast<int64_t>(wall_ms);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "no-reuse",
    .severity = Severity::kWarning,
    .summary = "A new container for nearly every task",
    .doc = kDoc,
    .thresholds = {kLeastSeconds, {kLeastShare.name, 0.05, kLeastShare.meaning}},
    .judge_run = JudgeRun,
}};

}  // namespace
}  // namespace tezlens::no_reuse_rule

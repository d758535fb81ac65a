#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::slow_shuffle_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Fetching takes `task_share` of the time of a vertex's tasks on the critical path, and that comes to
`seconds` and `dag_share`. `SHUFFLE_PHASE_TIME` includes the wait for the upstream tasks, so only the part
after the last of them had reported counts. Tez sums it over the inputs, which are fetched side by side,
so it is divided by their number.

### Why it matters

The data was ready, and the task could not start on it.

### What to change

Send less: fewer columns, an earlier filter, or `tez.runtime.compress=true`. For very many small pieces,
have fewer upstream tasks or raise `tez.runtime.shuffle.parallel.copies`. For little data that comes
slowly, look for fetch errors in the task's log, and at the NodeManagers that serve it.
)";

std::string AdviceOn(const TimedTask& timed, double fetch_ms) {
  // Any working network and NodeManager do better than these.
  constexpr double kBytesPerMs = kMebibyte / kSecond;
  constexpr double kMsForAPiece = 50;
  const double explained_ms = timed.Counter("SHUFFLE_BYTES").value_or(0) / kBytesPerMs +
                              timed.Counter("NUM_SHUFFLED_INPUTS").value_or(0) * kMsForAPiece;
  if (2 * explained_ms < fetch_ms) {
    return "So little data does not explain it, and sending less will not help. Look in the task's "
           "log for the host that it waited for, and at that host's NodeManager and network.";
  }
  return "Send less, with fewer columns or tez.runtime.compress=true, or raise "
         "tez.runtime.shuffle.parallel.copies. Also look for fetch errors in the task's log.";
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  if (!HasTaskCounters(subject)) return Judgement::Unknown(kNoTaskCounters);
  const double inputs = ShuffledInputs(subject);
  const auto fetch_ms = [&](const TimedTask& timed) {
    const double shuffle = timed.Counter("SHUFFLE_PHASE_TIME").value_or(0);
    const double last_event = timed.Counter("LAST_EVENT_RECEIVED").value_or(0);
    // Old releases do not count the last event, and the task's own wait stands in.
    const double waited =
        last_event > 0 ? last_event / inputs : timed.from - *timed.task->started_at;
    return std::min<double>(shuffle / inputs - waited, timed.ms);
  };
  const Waste waste = WasteInTasks(subject, fetch_ms);
  if (!Matters(subject.run, rule, waste.wall_ms) ||
      waste.wall_ms < rule["task_share"] * subject.timing.path.run_ms)
    return Judgement::Quiet();

  const TimedTask& worst = *waste.worst;
  Finding finding{
      .message = fmt::format(
          "Fetching is slow: after its input was ready, task {} spent {} of {} fetching, for {} in "
          "all.",
          worst.task->index, Lasting(fetch_ms(worst)), HumanDuration(worst.ms),
          HumanBytes(worst.Counter("SHUFFLE_BYTES").value_or(0))),
      .evidence = {TimeEvidence("fetching", fetch_ms(worst), worst.task->at),
                   CounterOf("bytes fetched", worst, "SHUFFLE_BYTES", Evidence::kBytes),
                   CounterOf("pieces fetched", worst, "NUM_SHUFFLED_INPUTS")},
      .advice = AdviceOn(worst, fetch_ms(worst))};
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "slow-shuffle",
    .severity = Severity::kWarning,
    .summary = "Tasks that spend much of their time fetching input that is ready",
    .doc = kDoc,
    .thresholds = {{"task_share", 0.3, "The least share of the tasks' time that fires"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
    .symptom_of = {"large-broadcast", "skew"},
}};

}  // namespace
}  // namespace tezlens::slow_shuffle_rule

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "rules/audit/remedy.h"
#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::spill_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Extra spills and merges cost a vertex `seconds` and `dag_share` of the critical path. There are two kinds:

- `sort`: a task's output did not fit its sort buffer, so rows were written more than once. One write is
  normal. No counter times the rest, so the cost is estimated: each extra write of the output counts as a
  third of the task's time without any, and never as slower than 2 MiB a second.
- `merge`: a reducer merged its input on disk, for `MERGE_PHASE_TIME` less `SHUFFLE_PHASE_TIME`. Tez sums
  both over the inputs, which merge side by side, so the difference is divided by their number.

### Why it matters

Each pass writes, reads, compares and perhaps compresses the same rows again.

### What to change

For `sort`, raise `tez.runtime.io.sort.mb`. The finding gives a value only if it fits well within the heap
that the tasks had, since a buffer larger than the heap fails the query. If the logs show that the
buffer was large enough already, Tez had shrunk it to share the heap, and the container must grow. For
`merge`, use more reducers or larger containers. Sending fewer columns helps both.
)";

double Count(const TimedTask& timed, std::string_view counter) {
  return static_cast<double>(timed.Counter(counter).value_or(0));
}

/// How often each output row was written beyond the first time.
double ExtraWrites(const TimedTask& timed) {
  const double rows = Count(timed, "OUTPUT_RECORDS");
  if (rows <= 0 || Count(timed, "ADDITIONAL_SPILL_COUNT") <= 0) return 0;
  // A reducer's spilled records include those of its input.
  const double written = Count(timed, "SPILLED_RECORDS") - Count(timed, "REDUCE_INPUT_RECORDS");
  return std::max(written / rows - 1, 0.0);
}

double SortMs(const TimedTask& timed) {
  constexpr double kSlowestBytesPerMs = 2 * kMebibyte / kSecond;
  const double extra = ExtraWrites(timed);
  return std::min(timed.ms * extra / (extra + 3),
                  extra * Count(timed, "OUTPUT_BYTES") / kSlowestBytesPerMs);
}

constexpr std::string_view kSortKey = "tez.runtime.io.sort.mb";

struct BufferSizes {
  double needed_mb = 0;  ///< To hold every task's output.
  /// A round size of at least that, if the heap clearly has room for it.
  std::optional<int64_t> safe_mb;
};

BufferSizes SizeBuffer(const TaskTimes& times) {
  constexpr double kBytesForEachRow = 16;
  constexpr double kFillsTo = 0.8;
  constexpr double kShareOfHeap = 0.4;
  constexpr double kLargestBufferMb = 1024;
  double needed = 0;
  double heap = 0;
  for (const TimedTask& timed : times.tasks) {
    needed = std::max(
        needed, Count(timed, "OUTPUT_BYTES") + kBytesForEachRow * Count(timed, "OUTPUT_RECORDS"));
    heap = std::max(heap, Count(timed, "COMMITTED_HEAP_BYTES"));
  }
  const double needed_mb = needed / kFillsTo / kMebibyte + 1;
  const double room_mb = std::min(kShareOfHeap * heap / kMebibyte, kLargestBufferMb);
  if (needed_mb > room_mb) return {needed_mb};
  // The setting holds for every vertex, so it must not fall below Tez's default without need.
  constexpr uint64_t kDefaultMb = 100;
  const uint64_t round = std::max(std::bit_ceil(static_cast<uint64_t>(needed_mb)), kDefaultMb);
  return {needed_mb, static_cast<int64_t>(std::min<double>(round, room_mb))};
}

Number BufferMb(const Configuration& settings) {
  const Fact<std::string> text = settings[kSortKey];
  int64_t megabytes = 0;
  if (text) std::from_chars(text->data(), text->data() + text->size(), megabytes);
  return megabytes > 0 ? Number{megabytes, text.at} : Number();
}

void AdviseOnBuffer(Finding& finding, const Subject& subject) {
  const Dag& dag = subject.dag;
  const Number own = BufferMb(dag.query_settings);
  const Number set = own ? own : BufferMb(dag.session_settings);
  // Without the query's own settings, a SET may have replaced the session's value unseen.
  const bool in_force = set && (own || dag.query_settings.whole);
  if (set) {
    finding.evidence.push_back(
        Logged(in_force ? "sort buffer" : "sort buffer of the session", set, Evidence::kMegabytes));
  }
  const BufferSizes sizes = SizeBuffer(subject.times);
  if (set && *set >= sizes.needed_mb && in_force) {
    finding.advice = fmt::format(
        "{} is {} already, which would hold a task's output, but Tez shrinks the buffer to share "
        "the heap with the task's other inputs and outputs. Raise hive.tez.container.size.",
        kSortKey, *set);
  } else if (set && *set >= sizes.needed_mb) {
    finding.advice = fmt::format(
        "The session began with {}={}, which would hold a task's output. If the query set it "
        "lower, undo that. If not, Tez shrank the buffer to share the heap, so raise "
        "hive.tez.container.size.",
        kSortKey, *set);
  } else if (sizes.safe_mb) {
    finding.advice =
        in_force
            ? fmt::format("The buffer had {} MB. Give the sort one that holds a task's output:",
                          Commas(*set))
            : "Unless it is that large already, give the sort a buffer that holds a task's "
              "output:";
    AdviseStatement(finding, kSortKey, std::to_string(*sizes.safe_mb));
  } else {
    finding.advice =
        "Give each task less output, with more tasks or fewer columns. Or raise "
        "hive.tez.container.size, and tez.runtime.io.sort.mb to 40% of the heap.";
  }
}

Finding Sorting(const Subject& subject, const TimedTask& worst) {
  Finding finding{
      .kind = "sort",
      .message = fmt::format(
          "The sort buffer is too small: task {} spilled {} and wrote each row {:.1f} times, for "
          "{} of output.",
          worst.task->index,
          Counted(worst.Counter("ADDITIONAL_SPILL_COUNT").value_or(0), "extra time"),
          ExtraWrites(worst) + 1, HumanBytes(worst.Counter("OUTPUT_BYTES").value_or(0))),
      .evidence = {CounterOf("extra spills", worst, "ADDITIONAL_SPILL_COUNT"),
                   CounterOf("rows spilled", worst, "SPILLED_RECORDS"),
                   CounterOf("rows of output", worst, "OUTPUT_RECORDS")}};
  AdviseOnBuffer(finding, subject);
  return finding;
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  if (!HasTaskCounters(subject)) return Judgement::Unknown(kNoTaskCounters);
  const double inputs = ShuffledInputs(subject);
  const auto merge_ms = [&](const TimedTask& timed) {
    if (Count(timed, "ADDITIONAL_SPILLS_BYTES_WRITTEN") <= 0) return 0.0;
    return (Count(timed, "MERGE_PHASE_TIME") - Count(timed, "SHUFFLE_PHASE_TIME")) / inputs;
  };
  const Waste sort = WasteInTasks(subject, SortMs);
  const Waste merge = WasteInTasks(subject, merge_ms);
  const Waste& waste = sort.wall_ms >= merge.wall_ms ? sort : merge;
  if (!Matters(subject.run, rule, waste.wall_ms)) return Judgement::Quiet();

  const TimedTask& worst = *waste.worst;
  Finding finding;
  if (&waste == &sort) {
    finding = Sorting(subject, worst);
  } else {
    finding = {
        .kind = "merge",
        .message = fmt::format(
            "The input does not fit in memory: task {} spent {} of its {} merging it on disk.",
            worst.task->index, Lasting(std::min<double>(merge_ms(worst), worst.ms)),
            HumanDuration(worst.ms)),
        .evidence = {TimeEvidence("merging", merge_ms(worst), worst.task->at),
                     CounterOf("written to disk", worst, "ADDITIONAL_SPILLS_BYTES_WRITTEN",
                               Evidence::kBytes)},
        .advice =
            "Give each reducer less input, with a lower hive.exec.reducers.bytes.per.reducer or "
            "fewer columns. Or raise hive.tez.container.size."};
  }
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "spill",
    .severity = Severity::kWarning,
    .summary = "Rows that are sorted or merged on disk again and again",
    .doc = kDoc,
    .thresholds = {kLeastSeconds, kLeastShare},
    .judge = Judge,
    .symptom_of = {"skew"},
}};

}  // namespace
}  // namespace tezlens::spill_rule

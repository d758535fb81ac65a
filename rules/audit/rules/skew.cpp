#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::skew_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A task takes `ratio` times as long as the usual task of its vertex, with twice the bytes or rows of
its peers, and sharing its work would save `seconds` and `dag_share`. Time spent waiting for upstream
vertices does not count. A slow task with no more data is left to `slow-host`, `gc` or `hung-task`. If
none of these explains it, or the tasks' counters are not logged, this rule fires and says so.

### Why it matters

The vertex, and all that follows it, waits for that task while the other containers are idle.

### What to change

If a reducer had more input, find the heavy key (often NULL or a default) and filter or salt it. If a
scan had, look for files of very different sizes. If the task wrote more rows from like input, look for
a key whose rows multiply in a join.
)";

/// Adds a counter of both tasks, and returns true, if the slow one's is twice its peer's.
bool AddRows(Finding& finding, const PeerComparison& slow, std::string_view counter,
             std::string_view verb) {
  const int64_t rows = slow.timed->Counter(counter).value_or(0);
  const int64_t peer_rows = slow.peer->Counter(counter).value_or(0);
  if (rows == 0 || rows / 2 < peer_rows) return false;
  finding.message +=
      fmt::format(" It {} {} against {}.", verb, Counted(rows, "row"), Commas(peer_rows));
  finding.evidence.push_back(CounterOf("rows of the slowest", *slow.timed, counter));
  finding.evidence.push_back(CounterOf("rows of its peer", *slow.peer, counter));
  return true;
}

void BlameData(Finding& finding, const Vertex& vertex, const PeerComparison& slow) {
  constexpr const char* kFindKey =
      "Count the rows for each join or grouping key. Filter or salt the heavy one, which is often "
      "NULL; more reducers will not split a key.";
  const std::optional<int64_t> bytes = InputBytes(vertex, *slow.timed->task);
  const std::optional<int64_t> peer_bytes = InputBytes(vertex, *slow.peer->task);
  finding.advice = ReadsFiles(vertex)
                       ? "Look for a file that is far larger than the rest, or not splittable."
                       : kFindKey;
  if (AddRows(finding, slow, "REDUCE_INPUT_RECORDS", "got")) return;
  if (bytes && peer_bytes && *bytes / 2 >= *peer_bytes) {
    finding.message +=
        fmt::format(" It had {} of input against {}.", HumanBytes(*bytes), HumanBytes(*peer_bytes));
    finding.evidence.push_back(
        Logged("input of the slowest", {*bytes, slow.timed->task->at}, Evidence::kBytes));
    finding.evidence.push_back(
        Logged("input of its peer", {*peer_bytes, slow.peer->task->at}, Evidence::kBytes));
    return;
  }
  if (AddRows(finding, slow, "INPUT_RECORDS_PROCESSED", "read")) return;
  if (!AddRows(finding, slow, "OUTPUT_RECORDS", "wrote"))
    finding.message += " Its operators made far more rows from like input.";
  finding.advice =
      "Look for a join key that many rows share on both sides, or for data that is sorted so that "
      "one task gets all the rows that pass the filter.";
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  const TaskTimes& times = subject.times;
  if (vertex.tasks && *vertex.tasks < rule["min_tasks"]) return Judgement::NotApplicable();
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  std::vector<const TimedTask*> slow = times.SlowTasks(rule["ratio"]);
  std::erase_if(slow, [&](const TimedTask* timed) {
    const Slowness why = subject.run.WhySlow(subject.timing, *timed);
    return why != Slowness::kMoreData && why != Slowness::kUnexplained;
  });
  const Waste waste = WasteOfSlowTasks(subject.timing, slow, true);
  if (slow.empty() || !Matters(subject.run, rule, waste.wall_ms)) return Judgement::Quiet();

  const PeerComparison& slowest = subject.timing.ComparisonOf(*slow.front());
  const TimedTask& timed = *slowest.timed;
  Finding finding{
      .message = fmt::format("{} held up the vertex: task {} of {} took {}, and the usual one {}.",
                             slow.size() == 1 ? "One task" : Counted(std::ssize(slow), "task"),
                             timed.task->index, Commas(times.timed), TaskTimeText(times, timed.ms),
                             HumanDuration(times.usual_ms))};
  AddTaskTime(finding, "slowest task", timed);
  finding.evidence.push_back(TimeEvidence("usual task", times.usual_ms));
  if (slowest.work >= 2) {
    BlameData(finding, vertex, slowest);
  } else {
    finding.message += slowest.work ? " The size of its input does not explain that."
                                    : " The log has no counters to show whether it had more data.";
    finding.advice =
        "Read the task's own log, and look at its node. Some rows may cost far more than others, "
        "as in a regular expression, a UDF or a window over a large group.";
  }
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "skew",
    .severity = Severity::kWarning,
    .summary = "A task that got far more of the work than the rest",
    .doc = kDoc,
    .thresholds = {{"ratio", kSlowRatio, "The least ratio of a task to the usual one that fires"},
                   kLeastSeconds,
                   {"min_tasks", 2, "The fewest tasks that are compared"},
                   kLeastShare},
    .judge = Judge,
    .symptom_of = {"oversized-split"},
}};

}  // namespace
}  // namespace tezlens::skew_rule

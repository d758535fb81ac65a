#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::poor_locality_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A scan's tasks that ran away from their data took `ratio` times as long for each byte as those beside it,
and that cost `seconds` and `dag_share`. It takes three tasks of each kind to compare, all in new JVMs or
all in used ones. Tasks that ask for no place, as on an object store, are not judged. Reading remotely at
no cost is no finding.

### Why it matters

The network, or the few disks that hold the data, then limit the scan.

### What to change

Let Tez wait longer for a container near the data, with
`tez.am.container.reuse.locality.delay-allocation-millis` in a new session. If the data is on few hosts,
raise its replication or run the HDFS balancer.
)";

/// Milliseconds for each byte, of tasks beside their data and away from it.
struct Paces {
  std::vector<double> local;
  std::vector<double> remote;
};

double Median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::string_view LocalityOf(const TimedTask& timed) {
  const Attempt* attempt = timed.task->FinalAttempt();
  return attempt == nullptr ? "" : attempt->locality();
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  constexpr size_t kFewest = 3;
  if (!ReadsFiles(subject.vertex)) return Judgement::NotApplicable();
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  if (!HasTaskCounters(subject)) return Judgement::Unknown(kNoTaskCounters);
  std::map<std::pair<bool, bool>, Paces> by_start;
  int64_t placed = 0;
  int64_t remote = 0;
  for (const PeerComparison& each : subject.timing.comparisons) {
    const Task& task = *each.timed->task;
    const std::string_view locality = LocalityOf(*each.timed);
    const int64_t bytes = InputBytes(subject.vertex, task).value_or(0);
    if (locality.empty() || bytes <= 0) continue;
    ++placed;
    remote += locality == "DATA_LOCAL" ? 0 : 1;
    // A short task is mostly overhead, and would seem slow for its bytes.
    if (each.work < 0.5) continue;
    Paces& paces = by_start[{each.first_in_jvm, task.shuffle_bytes > 0}];
    (locality == "DATA_LOCAL" ? paces.local : paces.remote).push_back(1.0 * each.timed->ms / bytes);
  }
  if (placed == 0) return Judgement::NotApplicable();
  if (remote < static_cast<int64_t>(kFewest)) return Judgement::Quiet();
  const auto comparable = [](const auto& each) {
    return std::min(each.second.local.size(), each.second.remote.size());
  };
  const auto best = std::ranges::max_element(by_start, {}, comparable);
  if (best == by_start.end() || comparable(*best) < kFewest)
    return Judgement::Unknown("data-local tasks to compare with");
  const double local_pace = Median(best->second.local);
  const double ratio = local_pace > 0 ? Median(best->second.remote) / local_pace : 0;
  if (ratio <= 1 || ratio < rule["ratio"]) return Judgement::Quiet();

  const Waste waste = WasteInTasks(subject, [&](const TimedTask& timed) {
    const std::string_view locality = LocalityOf(timed);
    return locality.empty() || locality == "DATA_LOCAL" ? 0 : timed.ms * (1 - 1 / ratio);
  });
  if (!Matters(subject.run, rule, waste.wall_ms)) return Judgement::Quiet();
  Finding finding{
      .message = fmt::format("Reading over the network is slow: {} of {} ran away from their data, "
                             "and took {:.1f}× as long for each byte.",
                             Commas(remote), Counted(placed, "task"), ratio),
      .evidence = {Recomputed("tasks away from their data", remote, Evidence::kCount,
                              waste.worst->task->at),
                   Recomputed("tasks beside their data", placed - remote)},
      .advice =
          "Start a new session with a higher "
          "tez.am.container.reuse.locality.delay-allocation-millis. If the data is on few hosts, "
          "raise its replication or run the HDFS balancer."};
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "poor-locality",
    .severity = Severity::kWarning,
    .summary = "Tasks that are slow because they run away from their data",
    .doc = kDoc,
    .thresholds = {{"ratio", 1.5, "The least ratio of remote to local time that fires"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
    .symptom_of = {"slow-host"},
}};

}  // namespace
}  // namespace tezlens::poor_locality_rule

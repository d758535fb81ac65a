#include <fmt/format.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::large_broadcast_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

`min_tasks` or more tasks of a vertex each load a broadcast of `min_mib` or `min_rows`, and that costs
`seconds` and `dag_share`. No counter times a hash table. Where some tasks found it already built in
their JVM, the cost is the difference between the two kinds. Otherwise it is estimated from the
broadcast's share of the rows that a task read, and may be far off.

### Why it matters

Every container fetches the whole small side of a map join and builds the same hash table from it. With
container reuse off, every task does.

### What to change

Filter the small side, or select fewer of its columns. Otherwise have Hive shuffle that join: lower
`hive.auto.convert.join.noconditionaltask.size`, which Hive compares with its own estimate, so refresh
the statistics first. Container reuse lets later tasks share the table.
)";

struct Broadcast {
  double rows = 0;
  double bytes = 0;
  const Vertex* largest = nullptr;
  bool counted = true;  ///< Every source has its counters.
};

Broadcast BroadcastTo(const Dag& dag, const Vertex& vertex) {
  Broadcast broadcast;
  for (const Edge& edge : dag.edges) {
    // Where the log does not say how data moves, a scan's sources are those of its map joins.
    const bool broadcasts = edge.movement.empty()
                                ? ReadsFiles(vertex) && vertex.route != Route::kBucketJoin
                                : edge.movement == "BROADCAST";
    if (edge.target != vertex.name || !broadcasts) continue;
    const auto source = std::ranges::find(dag.vertices, edge.source, &Vertex::name);
    if (source == dag.vertices.end() || !source->counters.all) {
      broadcast.counted = false;
      continue;
    }
    // A source's counters cover all its outputs, and Hive shares one scan between several joins.
    const double outputs = std::ranges::count(dag.edges, edge.source, &Edge::source);
    broadcast.rows += source->counters.all["OUTPUT_RECORDS"].value_or(0) / outputs;
    broadcast.bytes += source->counters.output_bytes.value_or(0) / outputs;
    if (broadcast.largest == nullptr ||
        source->counters.output_bytes.value_or(0) > broadcast.largest->counters.output_bytes)
      broadcast.largest = &*source;
  }
  return broadcast;
}

/// The rows of the task's own part of the large side.
double OwnRows(const TimedTask& timed, const Broadcast& broadcast) {
  const CounterList& counters = timed.task->FinalAttempt()->counters;
  const double other = timed.Counter("INPUT_RECORDS_PROCESSED").value_or(0) - broadcast.rows;
  return std::max<double>({other, 1.0 * counters.SumOf("RECORDS_IN").value_or(0),
                           1.0 * counters["REDUCE_INPUT_RECORDS"].value_or(0), 0});
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  // No hash table takes longer for a row than this.
  constexpr double kMsForRowAtMost = 0.05;
  const Vertex& vertex = subject.vertex;
  if (auto answer = Dismissed(subject, rule)) return std::move(*answer);
  const Broadcast broadcast = BroadcastTo(subject.dag, vertex);
  if (broadcast.largest == nullptr && broadcast.counted) {
    const bool fetched = ReadsFiles(vertex) && vertex.counters.shuffle_bytes > 0;
    return fetched && vertex.upstream.empty() ? Judgement::Unknown("edges") : Judgement::Quiet();
  }
  if (!broadcast.counted || !HasTaskCounters(subject)) return Judgement::Unknown(kNoTaskCounters);
  if (broadcast.bytes < rule["min_mib"] * kMebibyte && broadcast.rows < rule["min_rows"])
    return Judgement::Quiet();

  const auto loads = [&](const TimedTask& timed) {
    return timed.Counter("INPUT_RECORDS_PROCESSED") >= 0.9 * broadcast.rows &&
           timed.Counter("SHUFFLE_BYTES") > 0;
  };
  std::vector<const TimedTask*> loading;
  std::vector<const TimedTask*> sharing;
  for (const TimedTask& timed : subject.times.tasks) {
    if (timed.Counter("SHUFFLE_BYTES")) (loads(timed) ? loading : sharing).push_back(&timed);
  }
  if (std::ssize(loading) < std::max(rule["min_tasks"], 1.0)) return Judgement::Quiet();
  const TimedTask* shares = sharing.empty() ? nullptr : sharing[sharing.size() / 2];
  const Waste waste = WasteInTasks(subject, [&](const TimedTask& timed) {
    if (!loads(timed)) return 0.0;
    const double own = OwnRows(timed, broadcast);
    const double without = shares != nullptr
                               ? shares->ms * std::max(own / (OwnRows(*shares, broadcast) + 1), 1.0)
                               : timed.ms * own / (own + broadcast.rows + 1);
    return std::min(timed.ms - without, broadcast.rows * kMsForRowAtMost);
  });
  if (!Matters(subject.run, rule, waste.wall_ms)) return Judgement::Quiet();

  const TimedTask& sample = *loading[loading.size() / 2];
  const auto rows = java::Cast<int64_t>(broadcast.rows);
  const auto bytes = java::Cast<int64_t>(broadcast.bytes);
  const Position& at = broadcast.largest->counters.all_at;
  Finding finding{
      .message = fmt::format(
          "The map join's small side is large: {} each loaded the same {} and {}, most of it from "
          "{}. Such a task took {}{}.",
          Counted(std::ssize(loading), "task"), HumanBytes(bytes), Counted(rows, "row"),
          broadcast.largest->name, HumanDuration(sample.ms),
          shares != nullptr
              ? ", and one that found the table built " + HumanDuration(shares->ms)
              : ", for " + Counted(java::Cast<int64_t>(OwnRows(sample, broadcast)), "row") +
                    " of its own"),
      .evidence = {Recomputed("broadcast", bytes, Evidence::kBytes, at),
                   Recomputed("broadcast rows", rows, Evidence::kCount, at),
                   Recomputed("tasks that loaded it", std::ssize(loading))},
      .advice = fmt::format(
          "Have {} send fewer rows or columns. Or have Hive shuffle this join: refresh the "
          "statistics, and lower hive.auto.convert.join.noconditionaltask.size until EXPLAIN no "
          "longer shows that BROADCAST_EDGE.",
          broadcast.largest->name)};
  AddTaskTime(finding, "such a task", sample);
  Charge(finding, subject.timing, waste);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "large-broadcast",
    .severity = Severity::kWarning,
    .summary = "Many tasks that each build the same large hash table",
    .doc = kDoc,
    .thresholds = {{"min_mib", 32, "The least size of a broadcast that fires"},
                   {"min_rows", 500'000, "The fewest rows that fire, whatever their size"},
                   {"min_tasks", 2, "The fewest tasks that must load it"},
                   kLeastSeconds,
                   kLeastShare},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::large_broadcast_rule

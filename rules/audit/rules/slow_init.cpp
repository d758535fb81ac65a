#include <fmt/format.h>

#include <algorithm>

#include "rules/audit/waste.h"
#include "rules/units.h"

namespace tezlens::slow_init_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

Making a vertex's splits took `seconds` and `share` of the DAG's critical path, or `always_minutes` in
any DAG (kind `split-generation`). If initializing is that slow only with the wait for dynamic partition
pruning, and that wait took `pruning_seconds`, the kind is `pruning-wait`. It wastes no time of its own,
which belongs to the vertex that was waited for.

### Why it matters

No task of the vertex can start until the AM has listed the input and made its splits.

### What to change

For split generation: read fewer partitions and files, and list them in parallel with
`mapreduce.input.fileinputformat.list-status.num-threads`. For ORC,
`hive.exec.orc.split.strategy=BI` skips the footers. For a pruning wait, speed up the vertex that
supplies the values.
)";

/// The longest wait for the values of dynamic pruning, or null.
const Pruning* LongestWait(const Vertex& vertex) {
  const auto longest = std::ranges::max_element(vertex.pruning, {}, &Pruning::waited_ms);
  return longest != vertex.pruning.end() && longest->waited_ms > 0 ? &*longest : nullptr;
}

void BlamePruning(Finding& finding, const Pruning& wait) {
  const std::string sources =
      wait.waited_for.empty() ? "another vertex" : fmt::to_string(fmt::join(wait.waited_for, ", "));
  finding.kind = "pruning-wait";
  finding.message += fmt::format(
      " Of that, {} was a wait for the partition values from {}, not "
      "split generation.",
      HumanDuration(*wait.waited_ms), sources);
  finding.advice = fmt::format(
      "Speed up {}, or filter on the partition column with constants, "
      "which Hive prunes when it compiles.",
      sources);
}

void BlameSplits(Finding& finding, const Vertex& vertex, int64_t milliseconds) {
  finding.kind = "split-generation";
  finding.message +=
      fmt::format(" Making the splits of {} took {}.", ScanName(vertex),
                  milliseconds == vertex.init_ms ? "that time" : HumanDuration(milliseconds));
  if (vertex.input_files) finding.evidence.push_back(Logged("input files", vertex.input_files));
  if (vertex.input_splits) finding.evidence.push_back(Logged("input splits", vertex.input_splits));
  finding.advice = vertex.orc ? "Read fewer partitions, or compact the files. "
                                "hive.exec.orc.split.strategy=BI spares the "
                                "AM the ORC footers, but keeps stripes that the filter would drop."
                              : "Read fewer partitions, or compact the files. Raise "
                                "mapreduce.input.fileinputformat.list-status.num-threads to list "
                                "directories in parallel.";
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  const std::optional<int64_t>& dag_ms = subject.dag.duration_ms;
  if (!ReadsFiles(vertex) || vertex.route == Route::kClientSplits)
    return Judgement::NotApplicable();
  if (!vertex.init_ms) return Judgement::Unknown("init time");
  const auto slow = [&](int64_t time) {
    return time >= rule["always_minutes"] * kMinute ||
           (time >= rule["seconds"] * kSecond && dag_ms && time >= rule["share"] * *dag_ms);
  };
  if (!slow(*vertex.init_ms)) {
    const bool open = !dag_ms && *vertex.init_ms >= rule["seconds"] * kSecond;
    return open ? Judgement::Unknown("DAG time") : Judgement::Quiet();
  }

  const Position& at = vertex.state ? vertex.state.at : vertex.tasks.at;
  Finding finding{
      .message = fmt::format("The vertex spent {} initializing.", HumanDuration(*vertex.init_ms)),
      .evidence = {Recomputed("init time", *vertex.init_ms, Evidence::kMilliseconds, at)}};
  if (dag_ms) {
    finding.evidence.push_back(
        Recomputed("DAG time", *dag_ms, Evidence::kMilliseconds, subject.dag.state.at));
  }
  int64_t own_ms = *vertex.init_ms;
  if (const Pruning* wait = LongestWait(vertex)) {
    finding.evidence.push_back(
        Recomputed("pruning wait", *wait->waited_ms, Evidence::kMilliseconds, wait->at));
    own_ms -= *wait->waited_ms;
    if (!slow(own_ms) && *wait->waited_ms < rule["pruning_seconds"] * kSecond)
      return Judgement::Quiet();
    if (!slow(own_ms)) BlamePruning(finding, *wait);
  } else if (std::ranges::count(vertex.pruning, Pruning::kDynamic, &Pruning::kind) > 0 ||
             (!vertex.input_splits && !vertex.upstream.empty())) {
    return Judgement::Unknown("timed pruning lines");
  }
  if (!finding.kind.empty()) return Judgement::Fired(std::move(finding));
  BlameSplits(finding, vertex, own_ms);
  if (subject.run.has_path) {
    finding.wasted_ms = std::min(own_ms, java::Cast<int64_t>(subject.timing.path.splits_ms));
    if (!slow(*finding.wasted_ms) && own_ms < rule["always_minutes"] * kMinute)
      return Judgement::Quiet();
  }
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "slow-init",
    .severity = Severity::kWarning,
    .summary = "A vertex that spent long in INITIALIZING",
    .doc = kDoc,
    .thresholds = {{"seconds", 5, "The shortest time that fires"},
                   {"share", 0.1, "The least share of the DAG's time that fires"},
                   {"always_minutes", 5, "A time that fires whatever its share"},
                   {"pruning_seconds", 30, "The shortest wait for dynamic pruning that fires"}},
    .judge = Judge,
    .symptom_of = {"small-files"},
}};

}  // namespace
}  // namespace tezlens::slow_init_rule

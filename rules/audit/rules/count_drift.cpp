#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/model/java.h"
#include "rules/units.h"

namespace tezlens::count_drift_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A vertex of one query shape has `min_runs` or more whose inputs are within about `input_share` of the
smallest, and whose counts are `ratio` times apart. There is one finding for each vertex, about the
run with the fewest tasks; it names what differed from the run with the most.

### Why it matters

The query's time and cost then depend on the moment at which its session started, or on who ran it.

### What to change

If the headroom differed, pin the group length with `tez.grouping.min-size` and
`tez.grouping.max-size`; the finding gives values. If a setting differed, set it in the query's own
script, but set `tez.grouping.split-count` back to 0. `tezlens diff` compares the two runs in full.
)";

struct CountedRun {
  std::shared_ptr<const std::string> dag_id;
  int64_t tasks = 0;
  const std::string* advised_by = nullptr;  ///< The rule that advises on its count, if any.
};

/// Runs of one vertex on inputs of like size.
struct Runs {
  int64_t count = 0;
  int64_t least_bytes = 0;
  int64_t most_bytes = 0;
  CountedRun fewest;
  CountedRun most;
  std::optional<int64_t> container_ms;

  void Add(const Runs& other) {
    if (count == 0 || other.least_bytes < least_bytes) least_bytes = other.least_bytes;
    if (count == 0 || other.fewest.tasks <= fewest.tasks) fewest = other.fewest;
    if (other.most.tasks >= most.tasks) most = other.most;
    most_bytes = std::max(most_bytes, other.most_bytes);
    container_ms = AddKnown(container_ms, other.container_ms);
    count += other.count;
  }
  double Spread() const { return count == 0 ? 0 : static_cast<double>(most.tasks) / fewest.tasks; }
};

std::optional<Evidence> InputSize(const Vertex& vertex) {
  if (ReadsFiles(vertex)) {
    if (vertex.total_length) return Logged("total length", vertex.total_length, Evidence::kBytes);
    const std::optional<Evidence> bytes = SplitBytes(vertex);
    return bytes ? bytes : BytesRead(vertex);
  }
  return ShuffledBytes(vertex);
}

Finding Describe(const Runs& runs, const std::string& name, const DagLookup& lookup) {
  Finding finding{
      .dag_id = *runs.fewest.dag_id,
      .vertex = name,
      .message = fmt::format("In {} on about {} of input, the count went from {} here to {} in {}.",
                             Counted(runs.count, "run"), HumanBytes(runs.least_bytes),
                             Commas(runs.fewest.tasks), Commas(runs.most.tasks), *runs.most.dag_id),
      .evidence = {Recomputed("runs compared", runs.count)},
      .advice = fmt::format("Compare them with `tezlens diff --db FILE {} {}`.",
                            *runs.fewest.dag_id, *runs.most.dag_id),
      .question = {OpenQuestion::kDifference, 0, *runs.most.dag_id},
      .container_ms = runs.container_ms};
  if (runs.fewest.advised_by != nullptr) {
    finding.advice += " " + FollowRule(*runs.fewest.advised_by);
    finding.question.number = 1;
  }
  for (const CountedRun* run : {&runs.fewest, &runs.most}) {
    WithVertex(lookup, *run->dag_id, name, [&](const Vertex& vertex) {
      const std::string which = run == &runs.most ? " there" : " here";
      if (vertex.tasks) finding.evidence.push_back(Logged("tasks" + which, vertex.tasks));
      std::optional<Evidence> size = InputSize(vertex);
      if (size) finding.evidence.emplace_back(std::move(*size)).name += which;
    });
  }
  return finding;
}

class History : public Tracker {
 public:
  explicit History(const Rule& rule)
      : min_runs_(rule["min_runs"]),
        like_size_(1 + rule["input_share"]),
        ratio_(rule["ratio"]),
        min_difference_(rule["min_difference"]) {}

  void Observe(const Subject& subject, Coverage& coverage) override {
    const Vertex& vertex = subject.vertex;
    if (vertex.tasks.value_or(1) <= 0) return;
    const std::optional<Evidence> size = InputSize(vertex);
    if (subject.shape_id == 0 || !vertex.tasks || !size || size->value < 0) {
      ++coverage.missing[subject.shape_id == 0 ? "query"
                         : vertex.tasks        ? "input size"
                                               : kNoTaskCount];
      return;
    }
    if (!dag_id_ || *dag_id_ != subject.dag.id)
      dag_id_ = std::make_shared<std::string>(subject.dag.id);
    const CountedRun run{dag_id_, *vertex.tasks,
                         subject.count_advised_by.empty()
                             ? nullptr
                             : &*names_.emplace(subject.count_advised_by).first};
    const Series series{subject.shape_id, *names_.insert(vertex.name).first};
    classes_[{series, SizeClass(size->value)}].Add(
        {1, size->value, size->value, run, run, subject.times.container_ms});
  }

  void Finish(const DagLookup& lookup, Coverage& coverage, const Report& report) override {
    for (auto at = classes_.begin(); at != classes_.end();) {
      const Series series = at->first.first;
      std::vector<const Runs*> by_size;
      for (; at != classes_.end() && at->first.first == series; ++at)
        by_size.push_back(&at->second);
      const Runs worst = WidestDrift(by_size, coverage);
      if (worst.count > 0)
        report(Describe(worst, std::string(series.second), lookup), series.first);
    }
  }

 private:
  /// A query shape and a vertex's name.
  using Series = std::pair<uint64_t, std::string_view>;

  /// Classes are an eighth of `input_share` wide. One that reaches past the limit is not compared.
  int64_t SizeClass(int64_t bytes) const {
    constexpr int kClassesInWindow = 8;
    if (like_size_ == 1) return bytes;
    return java::Cast<int64_t>(kClassesInWindow * std::log(bytes + 1.0) / std::log(like_size_));
  }

  /// No runs if there is no drift.
  Runs WidestDrift(const std::vector<const Runs*>& by_size, Coverage& coverage) const {
    Runs worst;
    size_t compared_end = 0;
    for (size_t first = 0; first < by_size.size(); ++first) {
      Runs window;
      size_t end = first;
      const double largest = like_size_ * by_size[first]->least_bytes;
      while (end < by_size.size() && by_size[end]->most_bytes <= largest)
        window.Add(*by_size[end++]);
      if (window.count >= min_runs_) {
        compared_end = std::max(compared_end, end);
        const bool drifts =
            window.Spread() >= ratio_ && window.most.tasks - window.fewest.tasks >= min_difference_;
        if (drifts && window.Spread() > worst.Spread()) worst = window;
      }
      (first < compared_end ? coverage.judged : coverage.missing["other runs on as much data"]) +=
          by_size[first]->count;
    }
    return worst;
  }

  double min_runs_;
  double like_size_;
  double ratio_;
  double min_difference_;
  std::shared_ptr<const std::string> dag_id_;  ///< The current DAG's, for its vertices to share.
  std::set<std::string> names_;                ///< Of vertices and rules, for runs to share.
  std::map<std::pair<Series, int64_t>, Runs> classes_;
};

std::unique_ptr<Tracker> Track(const Rule& rule) { return std::make_unique<History>(rule); }

const RegisterRule kRule{{
    .id = "count-drift",
    .severity = Severity::kWarning,
    .summary = "One query that gets very different task counts for the same input",
    .doc = kDoc,
    .thresholds = {{"min_runs", 3, "The fewest runs that are compared"},
                   {"input_share", 0.25,
                    "How much larger an input may be and still count as the same"},
                   {"ratio", 2, "The least ratio of counts that fires"},
                   {"min_difference", 2, "The least difference of counts that fires"}},
    .track = Track,
}};

}  // namespace
}  // namespace tezlens::count_drift_rule

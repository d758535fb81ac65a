#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <tuple>
#include <unordered_map>

#include "rules/audit/measures.h"
#include "rules/diff/run_diff.h"
#include "rules/diff/usual.h"
#include "rules/units.h"

namespace tezlens::regression_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A query that succeeded took `share` longer than its usual run, and at least `min_seconds` longer.
The usual run is the median, by time, of the comparable runs among the last 15 of the same shape that succeeded
before it. There must be `min_runs` of them. With `--since` or `--id`, runs from the five weeks before the
selection count as earlier runs too.

Two runs are not comparable if one read more than `data_ratio` times as much as the other, if their tables are in
other databases, or if only one ran on LLAP. So a month's backfill is not held against a day's load. Any other
change of settings is a possible cause, and is named.

The time is the DAG's. Where `hive.log` tells of all these runs, it includes compiling, locks,
getting a session and moving files. An audit reports the 2,000 runs that lost most time.

### Why it matters

Jobs that wait for this one finish later too. A slowdown that lasts soon becomes the usual run, and
is then no longer reported.

### What to change

The finding names the phase or the vertex that took longer, and the settings that changed.
`tezlens diff --db FILE ID` compares the two runs in full.
)";

/// These two bound the memory. The queries that have not run for longest are forgotten first.
constexpr size_t kMostRuns = 150'000;
constexpr size_t kMostFindings = 2000;

struct SlowRun {
  std::string dag_id;
  std::string usual_id;
  uint64_t recurring_id;
  int64_t earlier_runs;
};

/// The runs of one query that may still be needed, in order of time.
struct Window {
  uint64_t recurring_id;
  std::vector<TimedRun> runs;
  std::vector<bool> open;  ///< For each run: it is yet to be judged.
};

std::string ChangedSettings(const SettingChanges& settings) {
  constexpr int64_t kNamed = 3;
  std::string keys;
  int64_t changed = 0;
  for (const SettingChange& change : settings.changes) {
    if (change.scope == SettingChange::kIgnored || ++changed > kNamed) continue;
    keys.append(keys.empty() ? "" : ", ").append(Clipped(change.key, 100));
  }
  if (changed > kNamed) keys += fmt::format(" and {} more", Commas(changed - kNamed));
  return keys.empty() ? "" : fmt::format(" Settings that changed: {}.", keys);
}

Finding Describe(const SlowRun& slow, const Dag& usual, const Dag& dag, const RunDiff& diff) {
  const TimeChange& time = diff.time;
  Finding finding{
      .dag_id = dag.id,
      .message =
          fmt::format("It took {} instead of the usual {}: {}.{}", HumanDuration(*time.ms_after),
                      HumanDuration(*time.ms_before), diff.Why(), ChangedSettings(diff.settings)),
      .evidence = {Recomputed("time", *time.ms_after, Evidence::kMilliseconds, dag.state.at),
                   Recomputed("usual time", *time.ms_before, Evidence::kMilliseconds,
                              usual.state.at),
                   Recomputed("earlier runs", slow.earlier_runs)},
      .advice = fmt::format("Compare it with the usual run: `tezlens diff --db FILE {} {}`.",
                            usual.id, dag.id)};
  finding.wasted_ms = time.change();
  if (!diff.causes.empty()) {
    finding.kind = diff.causes.front().phase;
    finding.vertex = diff.causes.front().vertex;
  }
  return finding;
}

/// DAGs may come oldest first or newest first.
class RecentRuns : public Tracker {
 public:
  explicit RecentRuns(const Rule& rule)
      : share_(rule["share"]),
        min_ms_(rule["min_seconds"] * kSecond),
        data_ratio_(rule["data_ratio"]),
        min_runs_(std::clamp<double>(rule["min_runs"], 1, kRecentRuns)) {}

  void Recall(const Dag& dag) override {
    const uint64_t id = IsTimedSuccess(dag) && !dag.vertices.empty() ? RecurringId(dag) : 0;
    if (id != 0) Add(id, dag, false);
  }

  void Observe(const Subject& subject, Coverage& coverage) override {
    const Dag& dag = subject.dag;
    if (&subject.vertex != &dag.vertices.front()) return;
    if (dag.unsuccessful() || dag.outcome.unsuccessful()) return;
    if (subject.shape_id == 0 || !IsTimedSuccess(dag)) {
      ++coverage.missing[subject.shape_id == 0 ? "query" : "DAG time"];
    } else {
      Add(RecurringId(dag), dag, true);
    }
  }

  void Finish(const DagLookup& lookup, Coverage& coverage, const Report& report) override {
    for (Window& window : windows_) JudgeAll(window);
    coverage.judged += judged_ - dropped_;
    coverage.fired += std::ssize(slow_);
    if (too_early_ > 0) coverage.missing["usual run yet"] += too_early_;
    if (dropped_ > 0) coverage.missing["room for more slow runs"] += dropped_;
    for (const auto& entry : slow_) {
      const SlowRun& slow = entry.second;
      std::optional<Finding> finding;
      lookup(slow.dag_id, [&](const Dag& dag) {
        lookup(slow.usual_id, [&](const Dag& usual) {
          const RunDiff diff(usual, dag);
          if (diff.time.known() && IsSlow(*diff.time.ms_before, *diff.time.ms_after))
            finding = Describe(slow, usual, dag, diff);
        });
      });
      if (finding) report(std::move(*finding), slow.recurring_id);
    }
  }

 private:
  bool IsSlow(int64_t usual_ms, int64_t ms) const {
    const auto lost = static_cast<double>(ms - usual_ms);
    return lost > 0 && lost >= min_ms_ && lost >= share_ * usual_ms;
  }

  void Add(uint64_t id, const Dag& dag, bool judge) {
    const auto [known, is_new] = by_id_.try_emplace(id);
    if (is_new) known->second = windows_.insert(windows_.end(), Window{id});
    windows_.splice(windows_.end(), windows_, known->second);
    Window& window = windows_.back();
    TimedRun run(dag);
    const bool latest =
        window.runs.empty() || std::tie(window.runs.back().when, window.runs.back().dag_id) <=
                                   std::tie(run.when, run.dag_id);
    window.open.insert(latest ? window.open.end() : window.open.begin(), judge);
    window.runs.insert(latest ? window.runs.end() : window.runs.begin(), std::move(run));
    ++runs_;
    if (window.runs.size() > kRecentRuns) {
      // The last run now has all of its earlier runs. So have the others, if none will come.
      latest ? JudgeAll(window) : Judge(window, kRecentRuns);
      const int64_t unneeded = latest ? 0 : kRecentRuns;
      window.runs.erase(window.runs.begin() + unneeded);
      window.open.erase(window.open.begin() + unneeded);
      --runs_;
    }
    for (; runs_ > kMostRuns; windows_.pop_front()) {
      JudgeAll(windows_.front());
      runs_ -= windows_.front().runs.size();
      by_id_.erase(windows_.front().recurring_id);
    }
  }

  void JudgeAll(Window& window) {
    for (size_t at = 0; at < window.runs.size(); ++at) Judge(window, at);
  }

  void Judge(Window& window, size_t at) {
    if (!window.open[at]) return;
    window.open[at] = false;
    const std::vector<TimedRun> like =
        LikeRuns(std::span(window.runs).first(at), window.runs[at], data_ratio_);
    if (like.size() < min_runs_) {
      ++too_early_;
      return;
    }
    ++judged_;
    const UsualRun usual = FindUsualRun(like, window.runs[at]);
    if (!IsSlow(usual.usual_ms, usual.later_ms)) return;
    slow_.emplace(
        usual.later_ms - usual.usual_ms,
        SlowRun{window.runs[at].dag_id, usual.run->dag_id, window.recurring_id, std::ssize(like)});
    if (slow_.size() <= kMostFindings) return;
    slow_.erase(slow_.begin());
    ++dropped_;
  }

  double share_;
  double min_ms_;
  double data_ratio_;
  size_t min_runs_;
  std::list<Window> windows_;  ///< The one that was added to last is last.
  std::unordered_map<uint64_t, std::list<Window>::iterator> by_id_;
  size_t runs_ = 0;
  std::multimap<int64_t, SlowRun> slow_;  ///< By the time lost.
  int64_t judged_ = 0;
  int64_t too_early_ = 0;
  int64_t dropped_ = 0;
};

std::unique_ptr<Tracker> Track(const Rule& rule) { return std::make_unique<RecentRuns>(rule); }

const RegisterRule kRule{{
    .id = "regression",
    .severity = Severity::kWarning,
    .summary = "A recurring query that took much longer than it usually does",
    .doc = kDoc,
    .thresholds = {{"share", 0.25, "How much longer than the usual run fires"},
                   {"min_seconds", 5, "The least loss of time that fires"},
                   {"min_runs", kFewestRuns, "The fewest earlier runs that show what is usual"},
                   {"data_ratio", kLikeData,
                    "The largest ratio of data read between runs that are compared"}},
    .track = Track,
}};

}  // namespace
}  // namespace tezlens::regression_rule

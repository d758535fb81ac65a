#include "rules/diff/time.h"

#include <map>
#include <tuple>

#include "rules/advice/pairing.h"
#include "rules/path/summary.h"

namespace tezlens {
namespace {

/// How finely a critical path tells a DAG's time.
enum class Detail { kNone, kVertices, kAttempts };

Detail DetailOf(const Dag& dag) {
  Detail detail = Detail::kNone;
  for (const PathSegment& segment : dag.critical_path) {
    if (segment.attempt) return Detail::kAttempts;
    if (!segment.vertex.empty()) detail = Detail::kVertices;
  }
  return detail;
}

std::map<std::string, int64_t> PhaseTimes(const Dag& dag) {
  std::map<std::string, int64_t> times;
  for (const QueryPhase& phase : dag.query_phases) times[phase.name] += Summable(phase.duration_ms);
  return times;
}

/// The same for a query that hive.log tells of, in the phases that `explain` shows.
std::map<std::string, int64_t> WholePhaseTimes(const Dag& dag, bool with_am_wait) {
  const OuterTime around = TimeAround(dag);
  // Without Hive's own time for the session, the AM's start may have come before the query.
  const bool by_am_alone = std::ranges::count(around.phases, kAmStart, &OuterPhase::name) > 0;
  std::map<std::string, int64_t> times;
  for (const OuterPhase& phase : around.phases) {
    if (by_am_alone && (phase.name == kAmWait || phase.name == kAmStart)) continue;
    times[phase.name == kAmWait && !with_am_wait ? "session" : phase.name] +=
        Summable(phase.duration_ms);
  }
  return times;
}

void AddQueryPhases(const Dag& before, const Dag& after, TimeChange& change) {
  const bool both_whole = HasAllPhases(before) && HasAllPhases(after);
  const bool with_am_wait = before.am_launched_at && after.am_launched_at;
  auto first = both_whole ? WholePhaseTimes(before, with_am_wait) : PhaseTimes(before);
  auto second = both_whole ? WholePhaseTimes(after, with_am_wait) : PhaseTimes(after);
  std::map<std::string, int64_t> either = first;
  either.insert(second.begin(), second.end());
  for (const auto& entry : either) {
    const std::string& name = entry.first;
    if (!both_whole && !(first.contains(name) && second.contains(name))) {
      change.phases_left_out.push_back(name);
      continue;
    }
    change.parts.push_back(
        {.phase = name, .of_query = true, .ms_before = first[name], .ms_after = second[name]});
    *change.ms_before += first[name];
    *change.ms_after += second[name];
  }
}

/// Sums two critical paths by phase and by pair of vertices, as finely as the coarser one allows.
class PathSums {
 public:
  PathSums(const Dag& before, const Dag& after)
      : detail_(std::min(DetailOf(before), DetailOf(after))) {
    for (const auto& [a, b] : PairVertices(before, after)) {
      if (a == nullptr || b == nullptr) continue;
      later_names_[a->name] = b->name;
      earlier_names_[b->name] = a->name;
    }
    Add(before, true);
    Add(after, false);
  }

  void AppendTo(std::vector<TimePart>& parts) const {
    for (const auto& [key, sums] : sums_) {
      const auto& [phase, earlier, later] = key;
      if (sums.first == 0 && sums.second == 0) continue;
      parts.push_back(
          {phase, later.empty() ? earlier : later, earlier, false, sums.first, sums.second});
    }
  }

 private:
  void Add(const Dag& dag, bool is_before) {
    const auto add = [&](std::string_view phase, const std::string& vertex, int64_t milliseconds) {
      auto& sums = sums_[{std::string(phase), is_before ? vertex : earlier_names_[vertex],
                          is_before ? later_names_[vertex] : vertex}];
      (is_before ? sums.first : sums.second) += milliseconds;
    };
    int64_t left = Summable(dag.duration_ms.value_or(0));
    for (const PathSegment& segment : dag.critical_path) {
      if (detail_ == Detail::kNone) break;
      // Without attempts, a vertex's waiting and launching cannot be told from its running.
      const bool merged = detail_ == Detail::kVertices && !segment.vertex.empty() &&
                          segment.phase != PathSegment::kSplits;
      const int64_t milliseconds = std::min(Summable(segment.duration_ms), left);
      add(Name(merged ? PathSegment::kRun : segment.phase), segment.vertex, milliseconds);
      left -= milliseconds;
    }
    add("unknown", "", left);
  }

  Detail detail_;
  std::map<std::string, std::string> earlier_names_;
  std::map<std::string, std::string> later_names_;
  /// By phase, earlier name and later name.
  std::map<std::tuple<std::string, std::string, std::string>, std::pair<int64_t, int64_t>> sums_;
};

}  // namespace

bool HasAllPhases(const Dag& dag) {
  return std::ranges::any_of(dag.query_phases, [](const QueryPhase& phase) {
    return phase.name == "compile" && phase.clock_time;
  });
}

TimeChange CompareTimes(const Dag& before, const Dag& after) {
  TimeChange change;
  if (before.duration_ms) change.ms_before = Summable(*before.duration_ms);
  if (after.duration_ms) change.ms_after = Summable(*after.duration_ms);
  if (!change.known()) return change;
  if (before.stands_for_query && after.stands_for_query) AddQueryPhases(before, after, change);
  PathSums(before, after).AppendTo(change.parts);
  std::ranges::stable_sort(change.parts, std::greater(),
                           [](const TimePart& part) { return std::abs(part.change()); });
  return change;
}

}  // namespace tezlens

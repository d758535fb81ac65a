#include "src/report/recurring.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace tezlens {
namespace {

auto PlaceOf(const TimedRun& run) { return std::tie(run.when, run.dag_id); }

}  // namespace

std::optional<int64_t> RecurringQueries::Add(const Dag& dag) {
  const uint64_t id = RecurringId(dag);
  if (id == 0) return std::nullopt;
  History& history = histories_.try_emplace(id, History{std::ssize(histories_) + 1}).first->second;
  if (IsTimedSuccess(dag)) history.runs.emplace_back(dag);
  return history.number;
}

void RecurringQueries::AddEarlier(const Dag& dag) {
  const auto known = histories_.find(RecurringId(dag));
  if (known == histories_.end() || known->second.earlier >= kRecentRuns || !IsTimedSuccess(dag))
    return;
  known->second.runs.emplace_back(dag);
  ++known->second.earlier;
}

void RecurringQueries::Finish() {
  for (auto& [id, history] : histories_) {
    std::ranges::sort(history.runs, {}, PlaceOf);
    std::vector<int64_t> ms;
    ms.reserve(history.runs.size());
    for (const TimedRun& run : history.runs) ms.push_back(run.dag_ms);
    history.change = FindChangePoint(ms);
  }
}

std::optional<RecurringQueries::Usual> RecurringQueries::UsualRunOf(const Dag& dag) const {
  const auto known = histories_.find(RecurringId(dag));
  if (known == histories_.end() || !dag.when()) return std::nullopt;
  const TimedRun later(dag);
  const std::vector<TimedRun>& runs = known->second.runs;
  std::span<const TimedRun> earlier(runs.begin(),
                                    std::ranges::lower_bound(runs, PlaceOf(later), {}, PlaceOf));
  if (earlier.empty()) return std::nullopt;
  earlier = earlier.last(std::min(earlier.size(), kRecentRuns));
  const std::vector<TimedRun> like = LikeRuns(earlier, later);
  if (like.size() >= kFewestRuns) earlier = like;
  return Usual{FindUsualRun(earlier, later).run->dag_id, earlier.size()};
}

std::vector<std::string> RecurringQueries::ChangedRuns() const {
  std::map<int64_t, std::string> by_number;
  for (const auto& [id, history] : histories_) {
    if (history.change && history.change->first >= history.earlier)
      by_number[history.number] = history.runs[history.change->first].dag_id;
  }
  std::vector<std::string> ids;
  ids.reserve(by_number.size());
  for (const auto& [number, id] : by_number) ids.push_back(id);
  return ids;
}

void RecurringQueries::Write(JsonWriter& json) const {
  // The order of the ids, which are hashes, would tell something of the queries.
  std::map<int64_t, const History*> by_number;
  for (const auto& [id, history] : histories_) {
    if (history.earlier > 0 || history.change) by_number[history.number] = &history;
  }
  json.Key("histories").BeginObject();
  for (const auto& [number, history] : by_number) {
    json.Key(std::to_string(number)).BeginObject().Key("earlier").BeginArray();
    for (const TimedRun& run : std::span(history->runs).first(history->earlier)) {
      json.BeginObject().Member("id", run.dag_id).Member("at", run.when).Member("ms", run.dag_ms);
      json.EndObject();
    }
    json.EndArray();
    if (const std::optional<ChangePoint>& change = history->change) {
      json.Member("changed", history->runs[change->first].dag_id)
          .Member("before_ms", change->median_before_ms)
          .Member("since_ms", change->median_since_ms);
    }
    json.EndObject();
  }
  json.EndObject();
}

}  // namespace tezlens

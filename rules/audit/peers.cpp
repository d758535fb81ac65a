#include "rules/audit/peers.h"

#include <algorithm>
#include <array>
#include <map>

namespace tezlens {
namespace {

constexpr int64_t kShortestMs = 1000;

/// Sizes far below `small` count as alike.
std::optional<double> Ratio(std::optional<int64_t> a, std::optional<int64_t> b, double small) {
  if (a < 0 || b < 0) return std::nullopt;
  return (static_cast<double>(*a) + small) / (static_cast<double>(*b) + small);
}

std::optional<double> WorkBeside(const Vertex& vertex, const TimedTask& timed,
                                 const TimedTask& peer) {
  constexpr double kFewBytes = 16 << 10;
  constexpr double kFewRows = 500;
  std::optional<double> work =
      Ratio(InputBytes(vertex, *timed.task), InputBytes(vertex, *peer.task), kFewBytes);
  // Counters are slow to look up, and can only excuse a task that took longer.
  if (work && 2 * timed.ms < 3 * peer.ms) return work;
  // The rows of a hot key compress well, and a join multiplies them.
  for (const char* rows : {"REDUCE_INPUT_RECORDS", "INPUT_RECORDS_PROCESSED", "OUTPUT_RECORDS"})
    work = std::max(work, Ratio(timed.Counter(rows), peer.Counter(rows), kFewRows));
  const Attempt* own = timed.task->FinalAttempt();
  const Attempt* other = peer.task->FinalAttempt();
  if (own == nullptr || other == nullptr) return work;
  return std::max(work, Ratio(own->counters.SumOf("RECORDS_OUT_"),
                              other->counters.SumOf("RECORDS_OUT_"), kFewRows));
}

/// Gives each of `alike`, which are in order of time, the median of those on other hosts.
void ChoosePeers(const std::vector<PeerComparison*>& alike) {
  std::map<std::string_view, std::vector<size_t>> places;
  for (size_t i = 0; i < alike.size(); ++i) places[alike[i]->timed->host()].push_back(i);
  for (const auto& [host, own] : places) {
    size_t median = (alike.size() - 1) / 2;
    if (own.size() < alike.size()) {
      median = (alike.size() - own.size() - 1) / 2;
      for (const size_t place : own) median += place <= median ? 1 : 0;
    }
    for (const size_t place : own) alike[place]->peer = alike[median]->timed;
  }
}

}  // namespace

double PeerComparison::expected_ms() const {
  return static_cast<double>(peer_ms) * std::max(work.value_or(1), 1.0);
}

bool PeerComparison::lags() const {
  const double least = first_in_jvm ? kWarmUpAtMostMs : kShortestMs;
  return timed->ms >= 2 * expected_ms() && timed->ms >= expected_ms() + least;
}

bool PeerComparison::tests_host() const {
  return work && timed->host() != peer->host() &&
         (lags() || peer_ms >= (first_in_jvm ? kWarmUpAtMostMs : kShortestMs));
}

std::vector<PeerComparison> CompareWithPeers(const Vertex& vertex, const TaskTimes& times,
                                             const std::function<bool(const Task&)>& first_in_jvm) {
  std::vector<PeerComparison> comparisons;
  comparisons.reserve(times.tasks.size());
  std::array<std::array<std::vector<PeerComparison*>, 2>, 2> by_start;
  for (const TimedTask& timed : times.tasks) {
    PeerComparison& each = comparisons.emplace_back(
        PeerComparison{.timed = &timed, .first_in_jvm = first_in_jvm(*timed.task)});
    // Hive keeps a map join's hash table for the vertex's next task in the same JVM.
    const bool loads = vertex.route != Route::kReducer && timed.task->shuffle_bytes > 0;
    by_start.at(loads ? 1 : 0).at(each.first_in_jvm ? 1 : 0).push_back(&each);
  }
  for (const auto& [used, fresh] : by_start) {
    ChoosePeers(used);
    ChoosePeers(fresh);
    if (used.size() == 1 && !fresh.empty()) used[0]->peer = fresh[(fresh.size() - 1) / 2]->timed;
    if (fresh.size() == 1 && !used.empty()) {
      fresh[0]->peer = used[(used.size() - 1) / 2]->timed;
      fresh[0]->peer_ms = kWarmUpAtMostMs;
    }
  }
  for (PeerComparison& each : comparisons) {
    each.peer_ms += each.peer->ms;
    each.work = WorkBeside(vertex, *each.timed, *each.peer);
  }
  return comparisons;
}

std::optional<int64_t> InputBytes(const Vertex& vertex, const Task& task) {
  if (vertex.route == Route::kReducer) return task.shuffle_bytes;
  return task.bytes_read ? task.bytes_read : task.split_bytes;
}

}  // namespace tezlens

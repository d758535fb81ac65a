#include "rules/simulation/capacity.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "rules/task_times.h"

namespace tezlens::simulation {
namespace {

struct Holding {
  std::string_view host;
  int64_t from = 0;
  int64_t to = 0;
};

std::vector<Holding> HoldingsOf(const Dag& dag, const Timeline& timeline, const Cluster& cluster) {
  std::unordered_map<std::string_view, Holding> by_id;
  for (const Span& span : timeline.spans()) {
    if (!span.ran || span.attempt == nullptr) continue;
    const Holding own{span.attempt->host, span.allocated, span.ended};
    Holding& held = by_id.try_emplace(span.attempt->container_id, own).first->second;
    held = {held.host, std::min(held.from, own.from), std::max(held.to, own.to)};
  }
  std::vector<Holding> holdings;
  for (auto [id, held] : by_id) {
    const YarnContainer* container = FindContainer(dag, id);
    if (container != nullptr && container->launched_at && container->launched_at < dag.started_at)
      held.from = 0;
    // An end is logged a while after YARN has the room back.
    constexpr int64_t kStopMs = 1000;
    if (container != nullptr && container->stopped_at && cluster.reuse)
      held.to = std::max(held.to, timeline.Offset(*container->stopped_at - kStopMs));
    holdings.push_back(held);
  }
  for (const YarnContainer& unused : dag.unused_containers)
    holdings.push_back({unused.host, 0, timeline.Offset(unused.stopped_at.value_or(0))});
  return holdings;
}

/// The number of containers that was not exceeded in four fifths of the time.
int64_t UsualMost(const std::map<int64_t, int64_t>& ms_by_count) {
  int64_t total = 0;
  for (const auto& [count, ms] : ms_by_count) total += ms;
  int64_t passed = 0;
  for (const auto& [count, ms] : ms_by_count) {
    if ((passed += ms) >= 0.8 * total) return count;
  }
  return 0;
}

/// How many containers the DAG held while its tasks waited for more, if they did.
std::optional<int64_t> HeldWhenFull(const std::vector<Holding>& holdings, const Timeline& timeline,
                                    int64_t patience_ms) {
  std::vector<std::tuple<int64_t, int, int>> steps;
  for (const Holding& held : holdings) {
    steps.emplace_back(held.from, 1, 0);
    steps.emplace_back(held.to, -1, 0);
  }
  for (const Span& span : timeline.spans()) {
    if (span.allocated - span.scheduled <= patience_ms) continue;
    steps.emplace_back(span.scheduled + patience_ms, 0, 1);
    steps.emplace_back(span.allocated, 0, -1);
  }
  std::ranges::sort(steps);
  std::map<int64_t, int64_t> always;
  std::map<int64_t, int64_t> waiting;
  int64_t held = 0;
  int64_t waiters = 0;
  int64_t since = 0;
  for (const auto& [time, more_held, more_waiters] : steps) {
    if (held > 0 && time > since) always[held] += time - since;
    if (held > 0 && time > since && waiters > 0) waiting[held] += time - since;
    held += more_held;
    waiters += more_waiters;
    since = time;
  }
  const int64_t most = UsualMost(waiting);
  if (most == 0 || most < UsualMost(always)) return std::nullopt;
  return most;
}

std::optional<int64_t> Megabytes(std::optional<int64_t> number) {
  return number > 0 && number <= INT32_MAX ? number : std::nullopt;
}

}  // namespace

Capacity::Capacity(const Dag& dag, const RunSettings& settings, const Timeline& timeline,
                   const Cluster& cluster, double heartbeat_ms) {
  const std::vector<Holding> holdings = HoldingsOf(dag, timeline, cluster);
  std::vector<std::pair<int64_t, int64_t>> all;
  std::map<std::string_view, std::vector<std::pair<int64_t, int64_t>>> by_host;
  for (const Holding& held : holdings) {
    all.emplace_back(held.from, held.to);
    if (!held.host.empty()) by_host[held.host].emplace_back(held.from, held.to);
  }
  peak_ = std::max<int64_t>(PeakOverlap(all), 1);
  for (const auto& [host, spans] : by_host) host_peaks_.push_back(PeakOverlap(spans));
  if (host_peaks_.empty()) host_peaks_ = {peak_};
  ReadSizes(dag, settings);

  const auto patience_ms = static_cast<int64_t>(2 * heartbeat_ms + 500);
  if (const auto held = HeldWhenFull(holdings, timeline, patience_ms)) {
    full_ = true;
    containers_ = {*held, *held, std::max(*held, peak_)};
  } else if (known()) {
    const Estimate room = ByHeadroom(*headroom_mb_, *granted_mb_);
    containers_ = {std::max(room.best, peak_), std::max(room.low, peak_),
                   std::max(room.high, peak_)};
  } else {
    containers_ = {peak_, peak_, INT32_MAX};
  }
}

void Capacity::ReadSizes(const Dag& dag, const RunSettings& settings) {
  for (const Vertex& vertex : dag.vertices) {
    request_mb_ = std::max(request_mb_, Megabytes(vertex.task_memory_mb));
    headroom_mb_ = std::max(headroom_mb_, Megabytes(vertex.headroom_mb));
  }
  if (!request_mb_) request_mb_ = Megabytes(settings.QueryNumber<int64_t>(kContainerSizeKey));
  for (const YarnContainer& container : dag.containers)
    granted_mb_ = std::max(granted_mb_, Megabytes(container.memory_mb));

  // The client's copy of YARN's settings may not be the cluster's, so the grant must bear it out.
  const auto stated =
      Megabytes(settings.SessionNumber<int64_t>("yarn.scheduler.minimum-allocation-mb"));
  for (const int64_t step : {stated.value_or(1024), 1024L, 512L, 256L, 128L, 1L}) {
    step_mb_ = step;
    if (!request_mb_ || !granted_mb_ || GrantedMb(*request_mb_) == *granted_mb_) break;
  }
  if (request_mb_ && granted_mb_ > GrantedMb(*request_mb_)) step_mb_ = *granted_mb_;
  step_stated_ = step_mb_ == stated;
  if (request_mb_ && !granted_mb_) granted_mb_ = GrantedMb(*request_mb_);
  node_mb_ = Megabytes(settings.SessionNumber<int64_t>("yarn.nodemanager.resource.memory-mb"));
  if (granted_mb_ && node_mb_ < std::ranges::max(host_peaks_) * *granted_mb_) node_mb_.reset();
}

int64_t Capacity::GrantedMb(int64_t request_mb) const {
  return CeilDiv(request_mb, step_mb_) * step_mb_;
}

Estimate Capacity::ByHeadroom(int64_t headroom_mb, int64_t granted_mb) const {
  const int64_t most = headroom_mb / granted_mb;
  // Each node leaves half a container's room unused, on average.
  int64_t likely = headroom_mb % granted_mb == 0
                       ? most
                       : (headroom_mb - std::ssize(host_peaks_) * granted_mb / 2) / granted_mb;
  if (node_mb_ >= granted_mb) {
    likely = std::min(likely + 1, headroom_mb / *node_mb_ * (*node_mb_ / granted_mb) +
                                      headroom_mb % *node_mb_ / granted_mb);
  }
  likely = std::max<int64_t>(likely, 1);
  return {likely, std::max<int64_t>(likely - CeilDiv(likely, 8), 1),
          std::max((most + likely) / 2, likely)};
}

std::optional<Estimate> Capacity::Containers(std::optional<int64_t> request_mb,
                                             std::optional<int64_t> headroom_mb) const {
  if (!request_mb && !headroom_mb) return containers_;
  if (!granted_mb_) return std::nullopt;
  const int64_t granted = request_mb ? GrantedMb(*request_mb) : *granted_mb_;
  if (headroom_mb && headroom_mb != headroom_mb_) return ByHeadroom(*headroom_mb, granted);
  if (granted == *granted_mb_) return containers_;
  if (!full_ && headroom_mb_) return ByHeadroom(*headroom_mb_, granted);

  // Each host has the room that its containers took, and less than one more.
  const int64_t used_mb = containers_.best * *granted_mb_;
  const int64_t hosts = std::ssize(host_peaks_);
  const int64_t spare_mb =
      std::clamp<int64_t>((headroom_mb_.value_or(0) - used_mb) / hosts, 0, *granted_mb_ - 1);
  int64_t all_peaks = 0;
  for (const int64_t peak : host_peaks_) all_peaks += peak;
  const auto fitting = [&](int64_t more_mb) {
    int64_t count = 0;
    for (const int64_t peak : host_peaks_) count += (peak * *granted_mb_ + more_mb) / granted;
    // Where containers moved between hosts, the hosts' peaks add up to more than there was.
    return std::max<int64_t>(count * containers_.best / std::max(all_peaks, containers_.best), 1);
  };
  const int64_t likely = fitting(spare_mb);
  // A step that is only inferred may be finer.
  const int64_t least_mb = step_stated_ ? granted : request_mb.value_or(granted);
  return Estimate{likely, fitting(0), std::max(likely, (used_mb + hosts * spare_mb) / least_mb)};
}

}  // namespace tezlens::simulation

#include "rules/simulation/offers.h"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

namespace tezlens::simulation {

std::vector<int64_t> OfferTimes(const std::vector<AttemptTimes>& attempts, size_t held,
                                double idle_ms) {
  enum Happening { kEnded, kScheduled };
  std::vector<std::tuple<int64_t, Happening, size_t>> events;
  std::vector<int64_t> offers;
  for (size_t i = 0; i < attempts.size(); ++i) {
    events.emplace_back(attempts[i].ended, kEnded, i);
    if (!attempts[i].launched) events.emplace_back(attempts[i].scheduled, kScheduled, i);
    offers.push_back(attempts[i].started);
  }
  std::ranges::sort(events);

  std::deque<int64_t> idle_since(held, 0);
  std::set<std::tuple<size_t, int64_t, size_t>> pending;
  for (size_t e = 0; e < events.size(); ++e) {
    const auto [now, happening, i] = events[e];
    if (happening == kEnded) idle_since.push_back(now);
    if (happening == kScheduled) pending.emplace(attempts[i].priority, attempts[i].started, i);
    if (e + 1 < events.size() && std::get<0>(events[e + 1]) == now) continue;
    for (; !idle_since.empty() && !pending.empty(); idle_since.pop_front()) {
      if (now - idle_since.front() > idle_ms) continue;
      int64_t& offer = offers[std::get<2>(pending.extract(pending.begin()).value())];
      offer = std::min(offer, now);
    }
  }
  return offers;
}

}  // namespace tezlens::simulation

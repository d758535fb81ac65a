#include "rules/model/grouper.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "rules/model/arithmetic.h"
#include "rules/model/java.h"

namespace tezlens {
namespace {

constexpr uint32_t kUnplaced = UINT32_MAX;

/// The splits of one host or rack. All before `next` are placed.
struct Queue {
  std::vector<uint32_t> splits;
  size_t next = 0;
};

/// Runs the calls of one replay.
class Grouper {
 public:
  Grouper(const Splits& splits, const GroupingConfig& config, const Release& release)
      : splits_(splits), config_(config), release_(release) {
    replay_.group_of_split.assign(splits.lengths.size(), kUnplaced);
  }

  /// False if Tez fails.
  bool Call(const std::vector<uint32_t>& members, int64_t requested) {
    GrouperCall call{.requested = requested, .splits = static_cast<int64_t>(members.size())};
    for (const uint32_t split : members) {
      call.total_length = java::Add(call.total_length, Weight(split));
    }
    const bool honours_min_size = !release_.localhost_rule || !AllOnLocalhost(members);
    call.plan = PlanGroups(config_, requested, call.total_length, call.splits, honours_min_size);
    if (!call.plan.failure.empty()) {
      replay_ = {.failure = call.plan.failure};
      return false;
    }
    const int64_t before = replay_.tasks();
    if (SkipsPacking(call.plan.wanted, call.splits)) {
      for (const uint32_t& split : members) MakeGroup({&split, 1});
    } else {
      Pack(members, call);
    }
    call.created = replay_.tasks() - before;
    replay_.calls.push_back(call);
    return true;
  }

  Replay Finish() { return std::move(replay_); }

 private:
  int64_t Weight(uint32_t split) const {
    const int64_t length = splits_.lengths[split];
    if (!release_.weighs_splits) return length;
    const int64_t weight =
        splits_.projected_sizes.empty() ? length : splits_.projected_sizes[split];
    return weight > 0 ? weight : kEmptySplitWeight;
  }

  std::span<const uint32_t> Hosts(uint32_t split) const {
    if (splits_.location_ends.empty()) return {};
    const uint32_t begin = split == 0 ? 0 : splits_.location_ends[split - 1];
    const std::span hosts(splits_.locations.data() + begin, splits_.location_ends[split] - begin);
    const bool dropped =
        release_.drops_localhost && hosts.size() == 1 && splits_.hosts[hosts[0]] == "localhost";
    return dropped ? hosts.first(0) : hosts;
  }

  bool AllOnLocalhost(const std::vector<uint32_t>& members) const {
    return std::ranges::all_of(members, [&](uint32_t split) {
      const auto hosts = Hosts(split);
      return !hosts.empty() && std::ranges::all_of(hosts, [&](uint32_t host) {
        return strcasecmp(splits_.hosts[host].c_str(), "localhost") == 0;
      });
    });
  }

  bool Placed(uint32_t split) const { return replay_.group_of_split[split] != kUnplaced; }

  /// The unplaced splits by host or by rack, in order of name.
  std::vector<Queue> MakeQueues(const std::vector<uint32_t>& members, bool by_rack) const {
    std::map<std::string_view, Queue> named;
    std::vector<Queue*> of_host(splits_.hosts.size());
    const auto name = [&](uint32_t host) -> std::string_view {
      if (!by_rack) return splits_.hosts[host];
      return splits_.racks.empty() ? std::string_view("/default-rack") : splits_.racks[host];
    };
    for (const uint32_t split : members) {
      if (Placed(split)) continue;
      const auto hosts = Hosts(split);
      if (hosts.empty()) named[kNoLocation].splits.push_back(split);
      for (const uint32_t host : hosts) {
        if (of_host[host] == nullptr) of_host[host] = &named[name(host)];
        std::vector<uint32_t>& queued = of_host[host]->splits;
        if (queued.empty() || queued.back() != split) queued.push_back(split);
      }
    }
    std::vector<Queue> queues;
    queues.reserve(named.size());
    for (auto& entry : named) queues.push_back(std::move(entry.second));
    return queues;
  }

  void MakeGroup(std::span<const uint32_t> group) {
    int64_t bytes = 0;
    for (const uint32_t split : group) {
      replay_.group_of_split[split] = static_cast<uint32_t>(replay_.group_bytes.size());
      bytes = java::Add(bytes, splits_.lengths[split]);
    }
    replay_.group_bytes.push_back(bytes);
  }

  /// Makes a group from the head of the queue, and returns its number of splits: 0 if the queue is
  /// empty or what is left of it is too small yet.
  int64_t Visit(Queue& queue, bool allow_small) {
    candidate_.clear();
    int64_t bytes = 0;
    int64_t count = 0;
    size_t at = queue.next;
    for (; at < queue.splits.size(); ++at) {
      const uint32_t split = queue.splits[at];
      if (Placed(split)) continue;
      const int64_t grown = java::Add(bytes, Weight(split));
      const bool full =
          (config_.by_length && grown > max_length_) || (config_.by_count && count >= max_count_);
      if (count > 0 && full) break;
      candidate_.push_back(split);
      bytes = grown;
      ++count;
    }
    const bool small = (!config_.by_length || bytes < max_length_ / 2) &&
                       (!config_.by_count || count < max_count_ / 2);
    if (count == 0 || (at == queue.splits.size() && small && !allow_small)) return 0;
    MakeGroup(candidate_);
    queue.next = at;
    return count;
  }

  void Pack(const std::vector<uint32_t>& members, GrouperCall& call) {
    max_length_ = call.total_length / call.plan.wanted;
    max_count_ = call.splits / call.plan.wanted;
    std::vector<Queue> queues = MakeQueues(members, false);
    call.locations = static_cast<int64_t>(queues.size());
    const int64_t first_group = replay_.tasks();

    // A queue only shrinks, so one that yields nothing will yield nothing until the phase changes.
    // Leaving it out of the rounds until then is what keeps the replay linear.
    std::vector<Queue*> active;
    const auto begin_phase = [&](std::optional<int64_t>& groups_before) {
      groups_before = replay_.tasks() - first_group;
      active = Addresses(queues);
    };
    active = Addresses(queues);
    for (int64_t unplaced = call.splits; unplaced > 0;) {
      const bool allow_small = call.groups_before_small.has_value();
      size_t made = 0;
      for (Queue* queue : active) {
        const int64_t taken = Visit(*queue, allow_small);
        unplaced -= taken;
        if (taken > 0) active[made++] = queue;
      }
      active.resize(made);

      if (made == 0 && !call.groups_before_racks && !config_.node_local_only) {
        queues = MakeQueues(members, true);
        max_length_ = ReducedForRack(max_length_, config_.rack_reduction);
        max_count_ = ReducedForRack(max_count_, config_.rack_reduction);
        begin_phase(call.groups_before_racks);
      } else if (!allow_small && static_cast<int64_t>(made) <= call.locations / 10) {
        begin_phase(call.groups_before_small);
      }
    }
  }

  static std::vector<Queue*> Addresses(std::vector<Queue>& queues) {
    std::vector<Queue*> addresses(queues.size());
    std::iota(addresses.begin(), addresses.end(), queues.data());
    return addresses;
  }

  const Splits& splits_;
  const GroupingConfig& config_;
  Release release_;
  Replay replay_;
  int64_t max_length_ = 0;
  int64_t max_count_ = 0;
  std::vector<uint32_t> candidate_;
};

}  // namespace

GroupPlan PlanGroups(const GroupingConfig& config, int64_t requested, int64_t total_length,
                     int64_t splits, bool honours_min_size) {
  GroupPlan plan{.wanted = requested};
  if (config.split_count > 0) {
    plan = {config.split_count, Adjustment::kSplitCount};
  } else if (requested < 0) {
    plan.failure = fmt::format("Illegal Capacity: {}", requested);
  } else if (splits > 0 && (config.max_size < config.min_size || config.min_size <= 0)) {
    plan.failure =
        fmt::format("Invalid max/min group lengths. Required min>0, max>=min.  max: {} min: {}",
                    config.max_size, config.min_size);
  } else if (splits > 0) {
    const int64_t length = RequestedLength(total_length, requested, splits);
    if (length > config.max_size) {
      plan = {CountAtLimit(total_length, config.max_size), Adjustment::kMaxSize};
    } else if (length < config.min_size && honours_min_size) {
      plan = {CountAtLimit(total_length, config.min_size), Adjustment::kMinSize};
    }
    // The count is an int, which a tiny limit on a large input overflows.
    if (plan.wanted < 0) plan.failure = fmt::format("Illegal Capacity: {}", plan.wanted);
  }
  if (plan.failure.empty() && !SkipsPacking(plan.wanted, splits) && !config.by_length &&
      !config.by_count) {
    plan.failure =
        fmt::format("None of the grouping parameters are true: {}, {}", kByLengthKey, kByCountKey);
  }
  return plan;
}

Replay ReplayTez(const Splits& splits, int64_t desired, const GroupingConfig& config,
                 const Release& release) {
  Grouper grouper(splits, config, release);
  std::vector<uint32_t> all(splits.lengths.size());
  std::iota(all.begin(), all.end(), 0);
  grouper.Call(all, desired);
  return grouper.Finish();
}

Replay ReplayHive(const Splits& splits, int64_t slots, const GroupingConfig& config,
                  const Release& release) {
  struct SourceGroup {
    std::vector<uint32_t> members;
    int64_t bytes = 0;
  };
  std::map<int64_t, SourceGroup> groups;
  int64_t all_bytes = 0;
  for (uint32_t split = 0; split < splits.lengths.size(); ++split) {
    SourceGroup& group = groups[splits.buckets.empty() ? 1 : splits.buckets[split]];
    group.members.push_back(split);
    group.bytes = java::Add(group.bytes, splits.lengths[split]);
    all_bytes = java::Add(all_bytes, splits.lengths[split]);
  }
  Grouper grouper(splits, config, release);
  for (const auto& [bucket, group] : groups) {
    const int64_t estimate = HiveEstimate(slots, config.waves, group.bytes, all_bytes);
    if (!grouper.Call(group.members, HiveRequest(estimate))) break;
  }
  return grouper.Finish();
}

}  // namespace tezlens

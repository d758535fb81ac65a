#pragma once

// An exact replay of Hive's and Tez's split grouping, in time linear in the splits' locations.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rules/facts.h"
#include "rules/model/settings.h"

namespace tezlens {

/// Where Tez queues a split that has no location.
constexpr std::string_view kNoLocation = "EmptyLocation";

struct GroupingConfig {
  float waves = kDefaultWaves;
  int64_t min_size = kDefaultMinSize;
  int64_t max_size = kDefaultMaxSize;
  int64_t split_count = 0;
  bool by_length = true;
  bool by_count = false;
  bool node_local_only = false;
  float rack_reduction = kDefaultRackReduction;

  bool operator==(const GroupingConfig&) const = default;
};

/// What Tez settles on before it packs.
struct GroupPlan {
  int64_t wanted = 0;
  Adjustment adjustment = Adjustment::kNone;
  std::string failure;  ///< Tez's own message, if it would throw.
};

GroupPlan PlanGroups(const GroupingConfig& config, int64_t requested, int64_t total_length,
                     int64_t splits, bool honours_min_size);

/// Splits in the order that the grouper gets them. No length is negative.
struct Splits {
  std::vector<int64_t> lengths;
  std::vector<int64_t> projected_sizes;  ///< A columnar format's weights; empty if it has none.
  std::vector<int64_t> buckets;          ///< Each split's source group; empty if there is one.
  std::vector<std::string> hosts;
  std::vector<std::string> racks;  ///< One for each host; empty if there is one rack.
  /// Split i is on the hosts that `locations` indexes from location_ends[i - 1] up to
  /// location_ends[i]. With `location_ends` empty, no split has a location.
  std::vector<uint32_t> locations;
  std::vector<uint32_t> location_ends;
};

/// Where releases differ.
struct Release {
  bool localhost_rule = true;   ///< Tez 0.8.4+: no min-size if all splits are on localhost.
  bool weighs_splits = true;    ///< Hive 2+: projected sizes count, and an empty split is heavy.
  bool drops_localhost = true;  ///< Hive 2+: a lone "localhost" becomes no location.
};

/// One call of Tez's grouper.
struct GrouperCall {
  int64_t requested = 0;
  GroupPlan plan;
  int64_t splits = 0;
  int64_t total_length = 0;
  int64_t locations = 0;  ///< 0 if nothing was packed.
  int64_t created = 0;
  /// The groups that existed when a phase began.
  std::optional<int64_t> groups_before_racks;
  std::optional<int64_t> groups_before_small;
};

struct Replay {
  std::vector<GrouperCall> calls;
  std::vector<int64_t> group_bytes;  ///< Plain lengths, in the order made.
  std::vector<uint32_t> group_of_split;
  std::string failure;

  int64_t tasks() const { return static_cast<int64_t>(group_bytes.size()); }
};

/// One call of Tez's grouper, asked for `desired` groups. Source groups play no part.
Replay ReplayTez(const Splits& splits, int64_t desired, const GroupingConfig& config,
                 const Release& release);

/// Hive's estimate for each source group, then Tez's grouper on each.
Replay ReplayHive(const Splits& splits, int64_t slots, const GroupingConfig& config,
                  const Release& release);

}  // namespace tezlens

#include "src/derive/groupings.h"

#include <algorithm>
#include <array>

#include "rules/model/arithmetic.h"

namespace tezlens {
namespace {

/// The lines of one call, in the order in which they are logged.
enum Part { kStart, kIgnoredMin, kAdjust, kDecision, kRack, kSmall, kClose, kSummary, kParts };

std::optional<Part> PartOf(EventKind kind) {
  switch (kind) {
    case EventKind::kGroupingStarted:
      return kStart;
    case EventKind::kMinSizeIgnored:
      return kIgnoredMin;
    case EventKind::kSplitCount:
    case EventKind::kTooSmall:
    case EventKind::kTooLarge:
    case EventKind::kOutOfBounds:
      return kAdjust;
    case EventKind::kUnreached:
    case EventKind::kPacking:
      return kDecision;
    case EventKind::kRackPhase:
      return kRack;
    case EventKind::kSmallPhase:
      return kSmall;
    case EventKind::kPacked:
      return kClose;
    case EventKind::kGroupSummary:
      return kSummary;
    default:
      return std::nullopt;
  }
}

struct Call {
  size_t place = 0;  ///< Of its first line to be assigned, among all lines.
  std::array<const Observation*, kParts> parts{};
  const Observation* estimate = nullptr;

  /// True unless a line of the call gives `field` another value than `line` does.
  bool Agrees(const Observation& line, Field field, std::initializer_list<Part> among) const {
    const std::optional<int64_t> value = line.Number(field);
    return !value || std::ranges::all_of(among, [&](Part part) {
      return parts[part] == nullptr || parts[part]->Number(field).value_or(*value) == *value;
    });
  }
};

class Assembly {
 public:
  explicit Assembly(const Lines& lines) : lines_(lines) {
    for (size_t i = 0; i < lines.size(); ++i) {
      if (const std::optional<Part> part = PartOf(lines[i]->kind)) places_[*part].push_back(i);
      if (lines[i]->kind == EventKind::kEstimate) estimates_.push_back(i);
    }
    for (const size_t place : places_[kDecision]) NewCall(place).parts[kDecision] = lines[place];
    for (const Part part : {kClose, kAdjust, kSummary, kRack, kSmall, kIgnoredMin, kStart})
      Assign(part);
    AssignEstimates();
  }

  const std::vector<Call>& calls() const { return calls_; }

 private:
  /// How many calls away a line is looked for.
  static constexpr ptrdiff_t kReach = 64;

  Call& NewCall(size_t place) {
    return *calls_.insert(std::ranges::upper_bound(calls_, place, {}, &Call::place), {place});
  }

  /// The nearest call before or after `place` that `fits`.
  template <typename Fits>
  Call* Nearest(size_t place, bool after, const Fits& fits) {
    const ptrdiff_t next =
        std::ranges::upper_bound(calls_, place, {}, &Call::place) - calls_.begin();
    for (ptrdiff_t step = 0; step < kReach; ++step) {
      const ptrdiff_t at = after ? next + step : next - 1 - step;
      if (at < 0 || at >= std::ssize(calls_)) break;
      if (fits(calls_[at])) return &calls_[at];
    }
    return nullptr;
  }

  void Assign(Part part) {
    const bool phase = part == kRack || part == kSmall;
    std::vector<size_t> misplaced;
    const auto fits = [&](const Observation& line, const Call& call) {
      const bool unpacked =
          call.parts[kDecision] != nullptr && call.parts[kDecision]->kind == EventKind::kUnreached;
      return call.parts[part] == nullptr && !(unpacked && (phase || part == kClose)) &&
             (phase || call.Agrees(line, Field::kSplits, {kAdjust, kDecision, kClose, kSummary}));
    };
    for (const size_t place : places_[part]) {
      const Observation& line = *lines_[place];
      Call* call = Nearest(place, part < kDecision, [&](const Call& c) { return fits(line, c); });
      call != nullptr ? void(call->parts[part] = &line) : misplaced.push_back(place);
    }
    // A line on the wrong side of a call joins it only if all that both say agrees.
    for (const size_t place : misplaced) {
      const Observation& line = *lines_[place];
      const bool has_numbers = part == kAdjust || part == kClose || part == kSummary;
      Call* call = Nearest(place, part > kDecision, [&](const Call& c) {
        return has_numbers && fits(line, c) &&
               c.Agrees(line, Field::kDesired, {kDecision, kClose}) &&
               c.Agrees(line, Field::kGroups, {kClose});
      });
      if (call == nullptr && !has_numbers) continue;
      (call != nullptr ? *call : NewCall(place)).parts[part] = &line;
    }
  }

  /// Hive logs the estimates of all source groups first, then groups each.
  void AssignEstimates() {
    const bool one_each = estimates_.size() == calls_.size();
    std::vector<size_t> unpaired;
    for (size_t i = 0; i < estimates_.size(); ++i) {
      const Observation& line = *lines_[estimates_[i]];
      const auto open = [&](const Call& c) {
        return c.estimate == nullptr && c.Agrees(line, Field::kBucket, {kSummary});
      };
      Call* call = one_each && open(calls_[i]) ? &calls_[i] : nullptr;
      if (call == nullptr) {
        const auto named =
            std::find_if(std::ranges::upper_bound(calls_, estimates_[i], {}, &Call::place),
                         calls_.end(), [&](const Call& c) {
                           return open(c) && c.parts[kSummary] != nullptr &&
                                  c.parts[kSummary]->Number(Field::kBucket);
                         });
        if (named != calls_.end()) call = &*named;
      }
      call != nullptr ? void(call->estimate = &line) : unpaired.push_back(estimates_[i]);
    }
    for (const size_t place : unpaired)
      calls_.push_back({.place = place, .estimate = lines_[place]});
  }

  const Lines& lines_;
  std::array<std::vector<size_t>, kParts> places_;
  std::vector<size_t> estimates_;
  std::vector<Call> calls_;
};

void ReadAdjustment(Scopes& scopes, const Observation& line, Grouping& g) {
  const auto number = [&](Field field) { return scopes.NumberOf(line, field); };
  g.adjusted = number(Field::kDesired);
  g.requested = number(Field::kRequested);
  g.requested_length = number(Field::kLength);
  g.min_size = number(Field::kMinSize);
  g.max_size = number(Field::kMaxSize);
  g.proposed = number(Field::kProposed);
  g.adjusted_total_length = number(Field::kTotalLength);
  g.adjusted_input_splits = number(Field::kSplits);
  Default(g.all_localhost, scopes.FlagOf(line, Field::kLocalhost));
  if (line.kind == EventKind::kSplitCount) {
    g.adjustment = Adjustment::kSplitCount;
  } else if (line.kind == EventKind::kTooSmall ||
             (line.kind == EventKind::kOutOfBounds && *g.requested_length > *g.max_size)) {
    g.adjustment = Adjustment::kMaxSize;
  } else {
    g.adjustment = Adjustment::kMinSize;
  }
  if (line.kind == EventKind::kTooLarge) {
    // The wording with a final count prints that count in place of the request as well.
    if (g.adjusted && !g.all_localhost.value_or(false)) g.requested = {};
    Default(g.adjusted, g.proposed);
  } else if (g.adjustment == Adjustment::kMinSize && *g.min_size > 0 &&
             *g.adjusted == *g.requested &&
             *g.adjusted != CountAtLimit(*g.adjusted_total_length, *g.min_size)) {
    Default(g.all_localhost, Fact<bool>(true, g.adjusted.at));
  }
}

void ReadDecision(Scopes& scopes, const Observation& line, Grouping& g) {
  const auto number = [&](Field field) { return scopes.NumberOf(line, field); };
  g.input_splits = number(Field::kSplits);
  if (line.kind == EventKind::kUnreached) {
    g.unreached = number(Field::kDesired);
    g.created = g.input_splits;
    return;
  }
  g.desired_splits = number(Field::kDesired);
  g.length_per_group = number(Field::kLength);
  g.total_length = number(Field::kTotalLength);
  g.locations = number(Field::kLocations);
  g.splits_per_location = number(Field::kPerLocation);
  g.splits_in_group = number(Field::kInGroup);
  g.by_length = scopes.FlagOf(line, Field::kByLength);
  g.by_count = scopes.FlagOf(line, Field::kByCount);
  g.node_local_only = scopes.FlagOf(line, Field::kNodeLocal);
  if (g.by_length || *g.desired_splits <= 0) return;
  // The line lacks its end, so its last number counts only if the others bear it out.
  const int64_t wanted = *g.desired_splits;
  if (!g.input_splits && *g.total_length / wanted < *g.length_per_group && g.locations)
    g.total_length = {};
  if (g.input_splits && *g.input_splits / wanted < g.splits_in_group.value_or(1))
    g.input_splits = {};
}

Grouping Read(Scopes& scopes, const Call& call) {
  const auto number = [&](Part part, Field field) {
    return call.parts[part] == nullptr ? Number() : scopes.NumberOf(*call.parts[part], field);
  };
  const auto phase = [&](Part part) {
    return PackingPhase{number(part, Field::kSplits), number(part, Field::kGroups),
                        number(part, Field::kLength)};
  };
  Grouping g;
  g.seen_from_start = call.parts[kStart] != nullptr;
  if (call.parts[kIgnoredMin] != nullptr)
    g.all_localhost = {true, scopes.At(*call.parts[kIgnoredMin])};
  if (call.parts[kAdjust] != nullptr) ReadAdjustment(scopes, *call.parts[kAdjust], g);
  if (call.parts[kDecision] != nullptr) ReadDecision(scopes, *call.parts[kDecision], g);
  g.rack_phase = phase(kRack);
  g.small_phase = phase(kSmall);
  g.closing_desired = number(kClose, Field::kDesired);
  g.closing_splits = number(kClose, Field::kSplits);
  Update(g.created, number(kClose, Field::kGroups));
  g.hive_splits = number(kSummary, Field::kSplits);
  g.hive_groups = number(kSummary, Field::kGroups);
  g.bucket = number(kSummary, Field::kBucket);
  if (call.estimate != nullptr) {
    g.estimated_tasks = scopes.NumberOf(*call.estimate, Field::kEstimate);
    Default(g.bucket, call.estimate->Number(Field::kBucket));
  }
  Default(g.total_length, g.adjusted_total_length);
  for (const Number& splits : {g.adjusted_input_splits, g.closing_splits, g.hive_splits}) {
    Default(g.input_splits, splits);
  }
  return g;
}

}  // namespace

std::vector<Grouping> DeriveGroupings(Scopes& scopes, const Lines& lines) {
  const Assembly assembly(lines);
  std::vector<Grouping> groupings;
  groupings.reserve(assembly.calls().size());
  for (const Call& call : assembly.calls()) groupings.push_back(Read(scopes, call));
  return groupings;
}

}  // namespace tezlens

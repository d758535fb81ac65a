#include "src/derive/runs.h"

#include <algorithm>

namespace tezlens {
namespace {

/// An initializer logs one of these, once.
bool IsRequest(const Observation* line) {
  return line->kind == Kind::kSlots || line->kind == Kind::kTezRequest;
}

bool IsGrouping(const Observation* line) { return line->kind >= Kind::kSourceGroups; }

bool SayTheSame(const Run& a, const Run& b) {
  return std::ranges::equal(a.lines, b.lines, [](const Observation* x, const Observation* y) {
    return x->kind == y->kind && x->time == y->time && x->fields.packed() == y->fields.packed();
  });
}

std::vector<Run> OneAfterAnother(const Lines& lines) {
  std::vector<Run> runs(1);
  bool requested = false;
  bool grouping = false;
  for (const Observation* line : lines) {
    if ((grouping && !IsGrouping(line)) || (requested && IsRequest(line))) {
      runs.emplace_back();
      requested = grouping = false;
    }
    runs.back().lines.push_back(line);
    requested |= IsRequest(line);
    grouping |= IsGrouping(line);
  }
  return runs;
}

/// The splits that a line counts, if it counts all those of a call.
std::optional<int64_t> SplitsOf(const Observation* line) {
  const bool phase = line->kind == Kind::kRackPhase || line->kind == Kind::kSmallPhase;
  return phase ? std::nullopt : line->Number(Field::kSplits);
}

/// False if a run holds lines that must be two initializers'.
bool IsWhole(const Run& run) {
  const auto count = [&](Kind kind) {
    return std::ranges::count(run.lines, kind, &Observation::kind);
  };
  const auto slots = std::ranges::find(run.lines, Kind::kSlots, &Observation::kind);
  int64_t grouped = 0;
  for (const Observation* line : run.lines) {
    if (line->kind == Kind::kPacking || line->kind == Kind::kUnreached)
      grouped += SplitsOf(line).value_or(0);
  }
  return count(Kind::kRawSplits) <= 1 && count(Kind::kSplitGroups) <= 1 &&
         count(Kind::kSourceGroups) <= 1 && std::ranges::any_of(run.lines, IsRequest) &&
         (slots == run.lines.end() || grouped <= SplitsOf(*slots).value_or(0)) &&
         std::ranges::any_of(run.lines, IsGrouping);
}

/// Most lines state the number of splits. The others, and all lines of two initializers with as
/// many splits, could be anyone's and are left out.
std::vector<Run> BySplits(const Lines& lines) {
  std::vector<Run> runs;
  std::map<int64_t, std::vector<size_t>> owners;
  for (const Observation* line : lines) {
    if (!IsRequest(line)) continue;
    owners[SplitsOf(line).value_or(-1)].push_back(runs.size());
    runs.push_back({.lines = {line}});
  }
  for (const Observation* line : lines) {
    const auto owner = owners.find(SplitsOf(line).value_or(-2));
    if (!IsRequest(line) && owner != owners.end() && owner->second.size() == 1) {
      runs[owner->second.front()].lines.push_back(line);
    }
  }
  return runs;
}

}  // namespace

bool Run::Has(Kind kind) const {
  return std::ranges::find(lines, kind, &Observation::kind) != lines.end();
}

std::vector<Run> SeparateRuns(Run pool, bool one_thread) {
  if (std::ranges::count_if(pool.lines, IsRequest) <= 1) {
    // Without the line that opens each, several initializers still show by what they repeat.
    const auto count = [&](Kind kind) {
      return std::ranges::count(pool.lines, kind, &Observation::kind);
    };
    const auto first_buckets = std::ranges::count_if(pool.lines, [](const Observation* line) {
      return line->kind == Kind::kEstimate && line->Number(Field::kBucket) == 1;
    });
    pool.ambiguous |=
        first_buckets > 1 || count(Kind::kSplitGroups) > 1 || count(Kind::kRawSplits) > 1;
    return {std::move(pool)};
  }
  std::vector<Run> runs = OneAfterAnother(pool.lines);
  // The last run may simply be cut short.
  if (!one_thread && !std::all_of(runs.begin(), runs.end() - 1, IsWhole))
    runs = BySplits(pool.lines);
  runs.erase(std::unique(runs.begin(), runs.end(), SayTheSame), runs.end());
  for (Run& run : runs) run.ambiguous = !one_thread && runs.size() > 1;
  return runs;
}

}  // namespace tezlens

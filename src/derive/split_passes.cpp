#include "src/derive/split_passes.h"

#include <algorithm>

namespace tezlens {
namespace {

/// An initializer logs one of these, once.
bool IsRequest(const Observation* line) {
  return line->kind == EventKind::kSlots || line->kind == EventKind::kTezRequest;
}

bool IsGrouping(const Observation* line) { return Has(line->kind, kGrouping); }

bool SayTheSame(const SplitPass& a, const SplitPass& b) {
  return std::ranges::equal(a.lines, b.lines, [](const Observation* x, const Observation* y) {
    return x->kind == y->kind && x->time == y->time && x->fields.packed() == y->fields.packed();
  });
}

std::vector<SplitPass> OneAfterAnother(const Lines& lines) {
  std::vector<SplitPass> passes(1);
  bool requested = false;
  bool grouping = false;
  for (const Observation* line : lines) {
    if ((grouping && !IsGrouping(line)) || (requested && IsRequest(line))) {
      passes.emplace_back();
      requested = grouping = false;
    }
    passes.back().lines.push_back(line);
    requested |= IsRequest(line);
    grouping |= IsGrouping(line);
  }
  return passes;
}

/// The splits that a line counts, if it counts all those of a call.
std::optional<int64_t> SplitsOf(const Observation* line) {
  const bool phase = line->kind == EventKind::kRackPhase || line->kind == EventKind::kSmallPhase;
  return phase ? std::nullopt : line->Number(Field::kSplits);
}

/// False if a pass holds lines that must be two initializers'.
bool IsWhole(const SplitPass& pass) {
  const auto count = [&](EventKind kind) {
    return std::ranges::count(pass.lines, kind, &Observation::kind);
  };
  const auto slots = std::ranges::find(pass.lines, EventKind::kSlots, &Observation::kind);
  int64_t grouped = 0;
  for (const Observation* line : pass.lines) {
    if (line->kind == EventKind::kPacking || line->kind == EventKind::kUnreached)
      grouped += SplitsOf(line).value_or(0);
  }
  return count(EventKind::kRawSplits) <= 1 && count(EventKind::kSplitGroups) <= 1 &&
         count(EventKind::kSourceGroups) <= 1 && std::ranges::any_of(pass.lines, IsRequest) &&
         (slots == pass.lines.end() || grouped <= SplitsOf(*slots).value_or(0)) &&
         std::ranges::any_of(pass.lines, IsGrouping);
}

/// Most lines state the number of splits. The others, and all lines of two initializers with as
/// many splits, could be anyone's and are left out.
std::vector<SplitPass> BySplits(const Lines& lines) {
  std::vector<SplitPass> passes;
  std::map<int64_t, std::vector<size_t>> owners;
  for (const Observation* line : lines) {
    if (!IsRequest(line)) continue;
    owners[SplitsOf(line).value_or(-1)].push_back(passes.size());
    passes.push_back({.lines = {line}});
  }
  for (const Observation* line : lines) {
    const auto owner = owners.find(SplitsOf(line).value_or(-2));
    if (!IsRequest(line) && owner != owners.end() && owner->second.size() == 1) {
      passes[owner->second.front()].lines.push_back(line);
    }
  }
  return passes;
}

}  // namespace

bool SplitPass::Has(EventKind kind) const {
  return std::ranges::find(lines, kind, &Observation::kind) != lines.end();
}

std::vector<SplitPass> SeparatePasses(SplitPass pool, bool one_thread) {
  if (std::ranges::count_if(pool.lines, IsRequest) <= 1) {
    // Without the line that opens each, several initializers still show by what they repeat.
    const auto count = [&](EventKind kind) {
      return std::ranges::count(pool.lines, kind, &Observation::kind);
    };
    const auto first_buckets = std::ranges::count_if(pool.lines, [](const Observation* line) {
      return line->kind == EventKind::kEstimate && line->Number(Field::kBucket) == 1;
    });
    pool.ambiguous |=
        first_buckets > 1 || count(EventKind::kSplitGroups) > 1 || count(EventKind::kRawSplits) > 1;
    return {std::move(pool)};
  }
  std::vector<SplitPass> passes = OneAfterAnother(pool.lines);
  // The last pass may simply be cut short.
  if (!one_thread && !std::all_of(passes.begin(), passes.end() - 1, IsWhole))
    passes = BySplits(pool.lines);
  passes.erase(std::unique(passes.begin(), passes.end(), SayTheSame), passes.end());
  for (SplitPass& pass : passes) pass.ambiguous = !one_thread && passes.size() > 1;
  return passes;
}

}  // namespace tezlens

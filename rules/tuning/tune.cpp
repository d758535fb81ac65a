#include "rules/tuning/tune.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "rules/model/settings.h"
#include "rules/path/summary.h"
#include "rules/simulation/heap.h"
#include "rules/tuning/lever.h"
#include "rules/units.h"

namespace tezlens::tuning {
namespace {

/// A script must gain this share, and for time a second as well.
constexpr double kLeastGain = 0.1;
constexpr int64_t kLeastGainMs = 1000;
/// One of its changes must gain this share of what is left without it. Another task count must gain
/// more, since how the last wave falls is partly chance.
constexpr double kLeastStep = 0.04;
constexpr double kLeastStepForCounts = 0.1;
/// The slow end of a script's range stays within this many times the run's time.
constexpr double kMostHarm = 1.1;
/// To save memory, a run may take this many times as long, and at the slow end the next.
constexpr double kNearlySameTime = 1.05;
constexpr double kMostHarmForCost = 1.25;
/// How many of a lever's likeliest values are also given a range.
constexpr size_t kFinalists = 4;

/// One value for each lever. Empty leaves it alone.
using Choice = std::vector<SettingValues>;

SettingValues Together(const Choice& choice) {
  SettingValues all;
  for (const SettingValues& set : choice) {
    for (const auto& [key, value] : set) all.Set(key, value);
  }
  return all;
}

Choice With(Choice choice, size_t lever, SettingValues set) {
  choice[lever] = std::move(set);
  return choice;
}

/// The time, and then each vertex's tasks.
std::vector<int64_t> OutcomeOf(const Forecast& forecast) {
  std::vector<int64_t> outcome = {forecast.duration_ms->best};
  for (const simulation::VertexForecast& vertex : forecast.vertices)
    outcome.push_back(vertex.tasks);
  return outcome;
}

class Search {
 public:
  Search(Forecaster& forecaster, Goal goal)
      : forecaster_(forecaster), goal_(goal), now_ms_(forecaster.dag().duration_ms.value_or(0)) {}

  Choice Run(std::string_view only_kind) {
    const Choice none(Levers().size());
    const auto place = [](std::string_view name) {
      return std::ranges::find(Levers(), name, &Lever::name) - Levers().begin();
    };
    if (!only_kind.empty()) return With(none, place(only_kind), Best(none, place(only_kind)));
    Choice alone = Improved(none);
    // A change can leave nothing to gain for a better one, as a map join does for more reducers.
    const Choice first = alone;
    for (size_t lever = 0; lever < first.size(); ++lever) {
      if (!first[lever].empty()) alone = Better(alone, Improved(With(first, lever, {}), lever));
    }
    // More mappers and more reducers can share the launches that neither would be worth alone.
    const size_t reducers = place("reducers");
    const std::optional<int64_t> containers = Likeliest(alone).containers;
    if (!alone[reducers].empty() || !containers || !forecaster_.query().depends_on_tasks.empty() ||
        std::ranges::none_of(forecaster_.dag().vertices, IsReducer))
      return alone;
    const SettingValues half = SettingValues().Set(kReducersKey, (*containers + 1) / 2);
    return Better(alone, Improved(With(alone, reducers, half)));
  }

  const Forecast& Likeliest(const Choice& choice) { return Kept(likeliest_, choice, false); }
  const Forecast& WithRange(const Choice& choice) { return Kept(ranged_, choice, true); }

  double Amount(const Forecast& forecast) const {
    if (!forecast.duration_ms) return HUGE_VAL;
    return goal_ == Goal::kTime ? forecast.duration_ms->best
                                : forecast.memory_mb_seconds.value_or(0);
  }

 private:
  Choice Better(const Choice& one, const Choice& other) {
    return Score(other, WithRange(other)) < Score(one, WithRange(one)) ? other : one;
  }

  /// Sets one lever at a time, given the others, and then each again.
  Choice Improved(Choice choice, std::optional<size_t> left_alone = std::nullopt) {
    for (int pass = 0; pass < 2; ++pass) {
      const Choice before = choice;
      for (size_t lever = 0; lever < choice.size(); ++lever) {
        if (lever != left_alone) choice[lever] = Best(choice, lever);
      }
      if (choice == before) break;
    }
    return choice;
  }

  const Forecast& Kept(std::map<std::string, Forecast>& kept, const Choice& choice, bool ranged) {
    const SettingValues set = Together(choice);
    const auto [entry, is_new] = kept.try_emplace(set.Statements());
    if (is_new)
      entry->second = ranged ? forecaster_.Predict({{set}}) : forecaster_.PredictLikeliest({{set}});
    return entry->second;
  }

  /// Lower is better. Of two that gain alike, the surer and the easier to set wins.
  double Score(const Choice& choice, const Forecast& forecast) const {
    const SettingValues set = Together(choice);
    if (!forecast.duration_ms ||
        !simulation::RiskOf(forecaster_.run(), forecaster_.settings(), set).warning.empty())
      return HUGE_VAL;
    const Estimate& ms = *forecast.duration_ms;
    const bool too_slow = goal_ == Goal::kTime ? ms.high > kMostHarm * now_ms_
                                               : ms.best > kNearlySameTime * now_ms_ ||
                                                     ms.high > kMostHarmForCost * now_ms_;
    if (too_slow && !set.empty()) return HUGE_VAL;
    const double amount = goal_ == Goal::kTime ? (3.0 * ms.best + ms.high) / 4 : Amount(forecast);
    return amount * (1 + 0.002 * set.size() + 0.015 * set.NotWhitelisted().size());
  }

  SettingValues Best(const Choice& choice, size_t lever) {
    if (Levers()[lever].changes_counts && !forecaster_.query().depends_on_tasks.empty()) return {};
    const Choice without = With(choice, lever, {});
    const Forecast& plain = Likeliest(without);
    if (!plain.containers) return choice[lever];
    const double least_step = std::max(
        (Levers()[lever].changes_counts ? kLeastStepForCounts : kLeastStep) * Amount(plain),
        goal_ == Goal::kTime ? 1.0 * kLeastGainMs : 0);
    std::vector<std::pair<double, SettingValues>> ranked;
    for (SettingValues& set :
         Levers()[lever].candidates(forecaster_, Together(without), *plain.containers)) {
      const Choice tried = With(choice, lever, set);
      const Forecast& forecast = Likeliest(tried);
      // A later count may gain much the same as a change that was taken, but less surely.
      const bool taken = set == choice[lever] && !Levers()[lever].changes_counts;
      const bool gains = Amount(forecast) < Amount(plain) - (taken ? 0 : least_step);
      if (gains) ranked.emplace_back(Score(tried, forecast), std::move(set));
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, SettingValues>::first);
    // Other ways to the same tasks would crowd out a count that is a little slower, but surer.
    std::set<std::vector<int64_t>> outcomes;
    std::erase_if(ranked, [&](const auto& each) {
      return !outcomes.insert(OutcomeOf(Likeliest(With(choice, lever, each.second)))).second;
    });
    ranked.resize(std::min(ranked.size(), kFinalists));
    if (ranked.empty()) return {};

    SettingValues best;
    double least = Score(without, WithRange(without));
    for (const auto& [likeliest, set] : ranked) {
      const Choice tried = With(choice, lever, set);
      if (const double score = Score(tried, WithRange(tried)); score < least) {
        least = score;
        best = set;
      }
    }
    return best;
  }

  Forecaster& forecaster_;
  Goal goal_;
  double now_ms_;
  std::map<std::string, Forecast> likeliest_;
  std::map<std::string, Forecast> ranged_;
};

std::vector<std::string> AffectedVertices(const Dag& dag, const Forecast& before,
                                          const Forecast& after) {
  std::vector<std::pair<int64_t, std::string>> losses;
  for (size_t v = 0; v < after.vertices.size(); ++v) {
    simulation::VertexForecast step = after.vertices[v];
    step.span_ms_now = before.vertices[v].span_ms.best;
    if (IsNotable(step, dag) || step.tasks != before.vertices[v].tasks)
      losses.emplace_back(step.span_ms.best - step.span_ms_now, step.vertex->name);
  }
  std::ranges::sort(losses);
  std::vector<std::string> names;
  names.reserve(losses.size());
  for (auto& [loss, name] : losses) names.push_back(std::move(name));
  return names;
}

/// Takes the change that gains most on top of those taken, until none is left.
std::vector<AdvisedChange> Ranked(Forecaster& forecaster, Search& search, const Choice& all) {
  std::vector<AdvisedChange> changes;
  for (Choice taken(all.size()); taken != all;) {
    size_t next = all.size();
    const auto amount = [&](size_t lever) {
      return search.Amount(search.Likeliest(With(taken, lever, all[lever])));
    };
    for (size_t lever = 0; lever < all.size(); ++lever) {
      if (taken[lever] != all[lever] && (next == all.size() || amount(lever) < amount(next)))
        next = lever;
    }
    const Forecast& before = search.Likeliest(taken);
    taken[next] = all[next];
    const Forecast& after = search.Likeliest(taken);
    if (!after.duration_ms) return {};
    const Lever& lever = Levers()[next];
    AdvisedChange& change =
        changes.emplace_back(AdvisedChange{lever.name, all[next], UndoOf(forecaster, all[next]),
                                           AffectedVertices(forecaster.dag(), before, after),
                                           lever.reason(forecaster, all[next], before, after),
                                           before.duration_ms->best - after.duration_ms->best});
    if (before.memory_mb_seconds && after.memory_mb_seconds)
      change.saved_mb_seconds = *before.memory_mb_seconds - *after.memory_mb_seconds;
  }
  return changes;
}

/// An open session ignores a change that needs a new one, and takes the others.
void WarnOfOpenSession(Forecaster& forecaster, Tuning& tuning) {
  Choice others;
  for (const AdvisedChange& change : tuning.changes) {
    if (!change.set.NeedNewSession()) others.push_back(change.set);
  }
  if (others.size() == tuning.changes.size()) return;
  const std::optional<Estimate> ms = forecaster.PredictLikeliest({{Together(others)}}).duration_ms;
  const int64_t cost_ms = ms ? ms->best - forecaster.dag().duration_ms.value_or(0) : 0;
  for (AdvisedChange& change : tuning.changes) {
    if (cost_ms <= 0 || change.set.NeedNewSession()) continue;
    change.reason += fmt::format(
        " Set this only in a new session: in an open one, the script would cost about {}.",
        HumanDuration(cost_ms));
  }
}

void AddNotes(const Forecaster& forecaster, Tuning& tuning) {
  const Dag& dag = forecaster.dag();
  const QueryTraits& query = forecaster.query();
  std::vector<std::string>& notes = tuning.notes = tuning.forecast.notes;
  if (!query.depends_on_tasks.empty()) {
    notes.push_back(
        fmt::format("Task counts are left alone: with {}, the result may depend on how rows are "
                    "divided among tasks.",
                    query.depends_on_tasks));
    return;
  }
  const std::optional<int64_t> smaller_mb = SmallerContainerMb(forecaster);
  if (smaller_mb && forecaster.run().capacity.full() &&
      !simulation::Heap(forecaster.run(), forecaster.settings(), {}).CanResize()) {
    notes.push_back(
        fmt::format("Containers of {} MB would hold the tasks' heaps, but were not tried: -Xmx "
                    "must shrink with them, and the logs lack {} or a part of it is withheld. "
                    "--conf can give it, without --share.",
                    Commas(*smaller_mb), kJavaOptionsKey));
  }
  if (!tuning.changes.empty() && TimeAround(dag).shared)
    notes.emplace_back(
        "The query ran other DAGs too. The settings would reach those as well, and are not tried "
        "on them.");
}

SettingValues Merged(const std::vector<AdvisedChange>& changes,
                     SettingValues AdvisedChange::*part) {
  Choice parts;
  for (const AdvisedChange& change : changes) parts.push_back(change.*part);
  return Together(parts);
}

}  // namespace

SettingValues Tuning::Set() const { return Merged(changes, &AdvisedChange::set); }

SettingValues Tuning::Undo() const { return Merged(changes, &AdvisedChange::undo); }

int64_t Tuning::Gain(Goal goal) const {
  int64_t gain = 0;
  for (const AdvisedChange& change : changes)
    gain += goal == Goal::kTime ? change.saved_ms : change.saved_mb_seconds.value_or(0);
  return gain;
}

Tuning Tune(Forecaster& forecaster, Goal goal, std::string_view only_kind) {
  const Dag& dag = forecaster.dag();
  Tuning tuning{.forecast = forecaster.Predict({})};
  if (goal == Goal::kCost && tuning.forecast.duration_ms && !dag.memory_mb_seconds)
    tuning.forecast = {.missing =
                           "the logs lack the size of the containers, which the AM's log has"};
  if (!tuning.forecast.duration_ms) return tuning;

  Search search(forecaster, goal);
  const Choice choice = search.Run(only_kind);
  tuning.changes = Ranked(forecaster, search, choice);
  const double least = goal == Goal::kTime
                           ? std::max<double>(kLeastGain * *dag.duration_ms, kLeastGainMs)
                           : kLeastGain * *dag.memory_mb_seconds;
  if (tuning.Gain(goal) < least) tuning.changes.clear();
  if (!tuning.changes.empty()) tuning.forecast = search.WithRange(choice);
  if (goal == Goal::kTime) WarnOfOpenSession(forecaster, tuning);
  tuning.lasting_fixes = LastingFixes(forecaster);
  std::erase_if(tuning.lasting_fixes,
                [&](const LastingFix& fix) { return tuning.forecast.Replaces(fix.vertex); });
  AddNotes(forecaster, tuning);
  if (!forecaster.query().known && !tuning.changes.empty()) {
    tuning.notes.emplace_back(
        "The logs lack the query's text. If it has SORT BY, CLUSTER BY, TABLESAMPLE, a script or a "
        "seeded rand, other task counts may change its result.");
  }
  return tuning;
}

}  // namespace tezlens::tuning

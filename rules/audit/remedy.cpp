#include "rules/audit/remedy.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/advice/compare.h"
#include "rules/advice/target.h"
#include "rules/model/settings.h"
#include "rules/tuning/tune.h"
#include "rules/units.h"

namespace tezlens {
namespace {

void Recommend(Finding& finding, const SettingValues& set, const Prediction& prediction) {
  finding.remedy.set.assign(set.begin(), set.end());
  if (int64_t reducers = 0; set.Read(kReducersKey, reducers) && reducers > 0) {
    finding.advice +=
        " A fixed count holds for the session's later queries too, so set it back to -1 "
        "afterwards.";
  }
  const std::optional<Estimate>& tasks = prediction.tasks;
  if (tasks && prediction.range_only) {
    finding.remedy.tasks_low = tasks->low;
    finding.remedy.tasks_high = tasks->high;
    finding.advice +=
        fmt::format(" The input's size is not logged, so this gives {} to {}:", Commas(tasks->low),
                    Counted(tasks->high, "task"));
  } else if (tasks) {
    finding.remedy.tasks = tasks->best;
    finding.remedy.tasks_low = tasks->low;
    finding.remedy.tasks_high = tasks->high;
    finding.advice += " This should give " + Counted(tasks->best, "task");
    if (tasks->low != tasks->high) {
      finding.advice +=
          fmt::format(" (estimated; {} to {})", Commas(tasks->low), Commas(tasks->high));
    }
    finding.advice += ':';
  }
  finding.advice += "\n" + set.Statements("\n");
}

/// Recommends the settings that tune finds for the vertex's count, if they move it towards
/// `target`.
bool RecommendTuned(Finding& finding, const Dag& dag, const Vertex& vertex, int64_t target) {
  // An audit answers hundreds of findings, and each search simulates the DAG dozens of times.
  constexpr size_t kMostTasks = 20'000;
  size_t tasks = 0;
  for (const Vertex& each : dag.vertices) tasks += each.task_list.size();
  if (tasks > kMostTasks) return false;
  simulation::Forecaster forecaster(dag, {});
  const tuning::Tuning tuning =
      Tune(forecaster, tuning::Goal::kTime, IsReducer(vertex) ? "reducers" : "grouping");
  if (tuning.changes.empty()) return false;
  const SettingValues set = tuning.Set();
  const int64_t tuned = tuning.forecast.vertices[&vertex - dag.vertices.data()].tasks;
  if (tuned == vertex.tasks || (tuned > vertex.tasks) != (target > vertex.tasks)) return false;
  Recommend(finding, set, MakePredictor(vertex, forecaster.settings().known())({set}));
  return true;
}

void AnswerSettingsFor(Finding& finding, const Dag& dag, const Vertex& vertex, int64_t target) {
  if (target == vertex.tasks.value_or(0)) return;
  if (const std::string_view clause = dag.query_traits().depends_on_tasks; !clause.empty()) {
    finding.advice += fmt::format(
        " About {} would suit, but with {} another count may change the query's result.",
        Counted(target, "task"), clause);
    return;
  }
  if (RecommendTuned(finding, dag, vertex, target)) return;
  const TargetAdvice advice = AdviseTarget(vertex, target);
  if (advice.if_splittable) {
    finding.advice += fmt::format(
        " About {} would suit. Settings get there only if the files can be split; gzip text must "
        "be rewritten as that many files.",
        Counted(target, "task"));
  } else if (!advice.reached) {
    finding.advice +=
        fmt::format(" About {} would suit. {}", Counted(target, "task"), advice.reason);
  }
  const std::optional<Estimate>& tasks = advice.prediction.tasks;
  if (advice.set.empty() || (tasks && tasks->best == vertex.tasks.value_or(0))) return;
  Recommend(finding, advice.set, advice.prediction);
}

void AnswerDifference(Finding& finding, const Vertex& fewest, const Vertex& most, bool advise) {
  const Comparison comparison = Compare(fewest, most);
  if (comparison.causes.empty()) {
    finding.message += " The logs do not show why.";
    return;
  }
  for (const Cause& cause : comparison.causes) {
    finding.message +=
        fmt::format("{} {} {}", &cause == &comparison.causes.front() ? " Cause:" : ";", cause.input,
                    cause.Values());
  }
  finding.message += '.';
  if (!advise) return;
  const std::string_view first = comparison.causes.front().input;
  if (first == "headroom_mb" || first == "available_slots") {
    finding.advice += " To hold the count, let the size limits set it, not the headroom.";
    const TargetAdvice advice = AdviseTarget(fewest, most.tasks.value_or(1));
    if (!advice.set.empty()) Recommend(finding, advice.set, advice.prediction);
  } else if (first == kSplitCountKey) {
    finding.advice += fmt::format(" Unless it is meant, set {} back to 0 in every run.", first);
  } else if (!ModelledKey(first).empty()) {
    finding.advice += fmt::format(" To hold the count, set {} in the query's own script.", first);
  }
}

void AnswerCountAt(Finding& finding, const Vertex& vertex, int64_t headroom_mb) {
  const std::optional<Estimate> tasks = Predict(vertex, {.headroom_mb = headroom_mb}).tasks;
  if (!tasks || !vertex.tasks || tasks->best <= *vertex.tasks) return;
  finding.advice += fmt::format(" At {} MB, {} would have about {}, not {}.", Commas(headroom_mb),
                                vertex.name, Counted(tasks->best, "task"), Commas(*vertex.tasks));
}

SettingValues Advised(const Finding& finding) {
  SettingValues set;
  set.insert(finding.remedy.set.begin(), finding.remedy.set.end());
  return set;
}

void AnswerCountWith(Finding& finding, const Vertex& vertex) {
  const SettingValues set = Advised(finding);
  const Prediction prediction = Predict(vertex, {set});
  if (!prediction.tasks || prediction.range_only || vertex.tasks != prediction.tasks->best)
    return Recommend(finding, set, prediction);
  finding.advice += fmt::format(
      " With {}={} this input would still get about {}, so that matters only if the input changes, "
      "or to the session's other scans.",
      set.begin()->first, set.begin()->second, Counted(prediction.tasks->best, "task"));
  finding.remedy = {};
}

}  // namespace

void AdviseTasks(Finding& finding, int64_t target) {
  finding.question = {OpenQuestion::kSettingsFor, target};
}

void AdviseSetting(Finding& finding, std::string_view key, std::string value) {
  finding.remedy.set = {{std::string(key), std::move(value)}};
  finding.question = {OpenQuestion::kCountWith};
}

void AdviseStatement(Finding& finding, std::string_view key, const std::string& value) {
  finding.remedy.set.emplace_back(key, value);
  finding.advice += fmt::format("\nSET {}={};", key, value);
}

std::string Reconcile(std::vector<Finding>& findings, const Vertex& vertex) {
  const int64_t tasks = vertex.tasks.value_or(0);
  const auto aims = [&](const Finding& finding) {
    return finding.question.kind == OpenQuestion::kSettingsFor && finding.question.number != tasks;
  };
  std::vector<Finding*> advising;
  for (Finding& finding : findings) {
    if (aims(finding) || Advised(finding).contains(kSplitCountKey)) advising.push_back(&finding);
  }
  if (advising.empty()) return "";
  // Settings that were searched for beat one that is fixed.
  const Finding& lead = **std::ranges::max_element(advising, {}, [&](const Finding* finding) {
    return std::tuple(finding->severity, aims(*finding), finding->wasted_ms);
  });
  for (Finding* other : advising) {
    if (other == &lead) continue;
    const bool same_way = aims(lead) && aims(*other) &&
                          (lead.question.number > tasks) == (other->question.number > tasks);
    other->advice = fmt::format("{}{}{}", same_way ? other->advice : "", same_way ? " " : "",
                                FollowRule(lead.rule));
    other->remedy = {};
    other->question = {};
  }
  return lead.rule;
}

std::string FollowRule(std::string_view rule) {
  return fmt::format("For the count, follow the advice of {} on this vertex.", rule);
}

void Answer(Finding& finding, const DagLookup& lookup) {
  const OpenQuestion question = std::exchange(finding.question, {});
  if (question.kind == OpenQuestion::kNone) return;
  const std::string& name =
      question.kind == OpenQuestion::kCountAt ? question.name : finding.vertex;
  std::optional<Vertex> first;
  lookup(finding.dag_id, [&](const Dag& dag) {
    const auto named = std::ranges::find(dag.vertices, name, &Vertex::name);
    if (named == dag.vertices.end()) return;
    const Vertex& vertex = *named;
    if (question.kind == OpenQuestion::kCountAt)
      return AnswerCountAt(finding, vertex, question.number);
    if (question.kind == OpenQuestion::kDifference) {
      first = vertex;
      return;
    }
    finding.advice = finding.advice.substr(0, finding.advice.rfind('\n'));
    if (question.kind == OpenQuestion::kSettingsFor)
      return AnswerSettingsFor(finding, dag, vertex, question.number);
    AnswerCountWith(finding, vertex);
  });
  if (!first) return;
  WithVertex(lookup, question.name, name, [&](const Vertex& second) {
    AnswerDifference(finding, *first, second, question.number == 0);
  });
}

void Defer(Finding& finding) {
  if (finding.question.kind == OpenQuestion::kCountWith) {
    finding.advice += "\n" + Advised(finding).Statements();
  } else if (finding.question.kind == OpenQuestion::kSettingsFor) {
    finding.advice +=
        fmt::format("\n`tezlens whatif --target-tasks {}` on this vertex gives the settings.",
                    finding.question.number);
  }
}

void WithVertex(const DagLookup& lookup, const std::string& dag_id, const std::string& name,
                const std::function<void(const Vertex&)>& visit) {
  lookup(dag_id, [&](const Dag& dag) {
    const auto vertex = std::ranges::find(dag.vertices, name, &Vertex::name);
    if (vertex != dag.vertices.end()) visit(*vertex);
  });
}

}  // namespace tezlens

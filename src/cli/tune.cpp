#include "rules/tuning/tune.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>

#include "rules/audit/findings_of.h"
#include "rules/diff/usual.h"
#include "rules/units.h"
#include "src/cli/command.h"
#include "src/cli/dag_filter.h"
#include "src/cli/logs.h"
#include "src/cli/share_options.h"
#include "src/cli/whatif_inputs.h"
#include "src/format/json.h"
#include "src/render/tune.h"
#include "src/store/reader.h"
#include "src/store/simulation_inputs.h"

namespace tezlens {
namespace {

/// The rules whose cause the search or a lasting fix deals with.
constexpr std::string_view kTunedRules[] = {
    "under-parallel", "reducer-misfit",   "forced-count",      "tiny-tasks", "many-waves",
    "long-tasks",     "min-size-ignored", "packing-overshoot", "no-reuse",   "oversized-container",
    "spill"};

/// A script must not pass for the whole answer where a host is slow or the queue is full.
void NoteOtherCauses(const Dag& dag, tuning::Tuning& tuning) {
  if (!tuning.forecast.duration_ms) return;
  for (const Finding& finding : FindingsOf(dag).findings) {
    const int64_t gain_ms = finding.wasted_ms.value_or(0);
    if (tuning.forecast.Replaces(finding.vertex) || gain_ms <= dag.duration_ms.value_or(0) / 10 ||
        std::ranges::count(kTunedRules, finding.rule) > 0)
      continue;
    tuning.notes.push_back(fmt::format(
        "explain finds a cause that tune does not mend, {}{}, with about {} to gain. {}",
        finding.rule, finding.vertex.empty() ? "" : " in " + finding.vertex, HumanDuration(gain_ms),
        finding.message));
  }
}

class TuneCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"tune",
            "Print the settings that would make a query faster or cheaper, as a script",
            {"tezlens tune am.log hive.log", "tezlens tune am.log --goal cost",
             "tezlens tune --db runs.db --since 7d"},
            logs_.Options(filter_.Options(share_.Options({
                {"--goal",
                 "GOAL",
                 "What to save; cost is memory-seconds, at nearly the same time",
                 &goal_name_,
                 {"time", "cost"}},
                {"--limit", "N",
                 "With --db and no --id, the N queries that gain most; 10 by default", &limit_},
                {"--conf", "FILE",
                 "tez-site.xml, hive-site.xml or SET -v output, for what the log omits", &conf_},
                FormatOption(&format_),
            })))};
  }

  ExitCode Run() override {
    const Selection selection = filter_.Read();
    const bool fleet = !logs_.db.empty() && selection.id.empty();
    if (limit_ && (*limit_ < 1 || !fleet)) {
      throw Error(
          "cannot understand the command line",
          fleet ? "--limit must be 1 or more" : "--limit ranks the queries of --db, without --id",
          "tezlens tune --help", kExitUsage);
    }
    goal_ = goal_name_ == "cost" ? tuning::Goal::kCost : tuning::Goal::kTime;
    given_ = ReadKnownSettings(conf_);
    sharer_ = share_.sharer();
    if (sharer_ != nullptr) given_ = Sharer::Shared(given_);
    Database& database = logs_.Open();
    if (format_ == "json") {
      json_ = std::make_unique<JsonWriter>(std::cout);
      json_->BeginObject().Member("format_version", kJsonFormatVersion).Key("dags").BeginArray();
    }
    if (fleet) {
      TuneFleet(database, selection);
    } else {
      ForEachDag(database, selection, [&](Dag& dag) { Print(Advise(database, dag, 1)); });
    }
    if (printed_ == 0) throw NothingToTune(selection, fleet);
    if (json_) json_->EndArray().EndObject();
    return logs_.Finish();
  }

 private:
  struct Advice {
    double gain = 0;   ///< In all of the query's runs.
    std::string text;  ///< A script, or JSON.
  };

  /// The runs of one query that succeeded.
  struct Recurring {
    std::string last_dag;
    int64_t runs = 0;
    double most_gain = 0;  ///< All that its last run took, in each run.
  };

  Advice Advise(Database& database, Dag& dag, int64_t runs) const {
    LoadHeldContainers(database, dag);
    simulation::TaskSamples earlier;
    if (!logs_.db.empty()) earlier = EarlierTasks(database, dag);
    if (sharer_ != nullptr) dag = sharer_->Shared(dag);
    simulation::Forecaster forecaster(dag, given_, std::move(earlier));
    tuning::Tuning tuning = Tune(forecaster, goal_);
    if (goal_ == tuning::Goal::kTime) NoteOtherCauses(dag, tuning);
    std::ostringstream text;
    if (json_) {
      JsonWriter json(text);
      WriteTuning(json, dag, tuning, runs);
    } else {
      PrintTuning(text, dag, tuning, goal_, runs);
    }
    return {1.0 * tuning.Gain(goal_) * runs, text.str()};
  }

  void Print(const Advice& advice) {
    if (json_) json_->Embed(advice.text);
    if (!json_) std::cout << (printed_ > 0 ? "\n\n" : "") << advice.text;
    ++printed_;
  }

  std::vector<Recurring> RecurringQueries(Database& database, Selection selection) const {
    // Memory-seconds are known only with the tasks.
    selection.with_tasks = goal_ == tuning::Goal::kCost;
    std::vector<Recurring> queries;
    std::map<uint64_t, size_t> by_id;
    ForEachDag(database, selection, [&](const Dag& dag) {
      if (!IsTimedSuccess(dag)) return;
      const uint64_t id = RecurringId(dag);
      const size_t at =
          id == 0 ? queries.size() : by_id.try_emplace(id, queries.size()).first->second;
      if (at == queries.size()) queries.emplace_back();
      const int64_t runs = queries[at].runs + 1;
      const auto took = goal_ == tuning::Goal::kTime ? dag.duration_ms : dag.memory_mb_seconds;
      queries[at] = {dag.id, runs, 1.0 * took.value_or(0) * runs};
    });
    std::ranges::stable_sort(queries, std::greater(), &Recurring::most_gain);
    return queries;
  }

  /// Tunes the last run of each query, until none is left that could make the list.
  void TuneFleet(Database& database, const Selection& selection) {
    const size_t limit = limit_.value_or(10);
    const std::vector<Recurring> queries = RecurringQueries(database, selection);
    std::vector<Advice> best;
    for (const Recurring& query : queries) {
      if (best.size() == limit && query.most_gain <= best.back().gain) break;
      ForEachDag(database, {.id = query.last_dag}, [&](Dag& dag) {
        Advice advice = Advise(database, dag, query.runs);
        const auto place =
            std::ranges::upper_bound(best, advice.gain, std::greater(), &Advice::gain);
        best.insert(place, std::move(advice));
        if (best.size() > limit) best.pop_back();
      });
    }
    while (best.size() > 1 && best.back().gain <= 0) best.pop_back();
    if (!json_ && queries.size() > 1) {
      std::cout << fmt::format(
          "-- The {} of {} that would gain most, going by the last run of each.\n"
          "-- Each script is for its own query. To tune an earlier run, give its --id.\n\n",
          best.size(), Counted(std::ssize(queries), "query", "queries"));
    }
    for (const Advice& advice : best) Print(advice);
  }

  static Error NothingToTune(const Selection& selection, bool fleet) {
    if (!selection.id.empty())
      return {"nothing to tune", "no DAG has the id " + selection.id, "tezlens list", kExitUsage};
    if (fleet) {
      return {"nothing to tune",
              "none of the chosen DAGs is known to have succeeded, with its times",
              "tezlens list shows what the database has", kExitNothingFound};
    }
    return {"nothing to tune", "the logs show no DAG",
            "add the AM's log: yarn logs -applicationId ID", kExitNothingFound};
  }

  Logs logs_;
  DagFilter filter_;
  ShareOptions share_;
  Sharer* sharer_ = nullptr;
  std::string goal_name_;
  std::optional<int64_t> limit_;
  std::vector<std::string> conf_;
  std::string format_;
  tuning::Goal goal_ = tuning::Goal::kTime;
  SettingValues given_;
  std::unique_ptr<JsonWriter> json_;
  int64_t printed_ = 0;
};

const RegisterCommand<TuneCommand> kTune;

}  // namespace
}  // namespace tezlens

#include "src/report/report.h"

#include <algorithm>
#include <map>
#include <set>

#include "rules/audit/auditor.h"
#include "rules/audit/findings_of.h"
#include "rules/audit/remedy.h"
#include "src/audit/finding_spool.h"
#include "src/render/explain_findings.h"
#include "src/report/answer.h"
#include "src/report/attempts.h"
#include "src/report/data.h"
#include "src/report/page.h"
#include "src/report/recurring.h"
#include "src/report/review.h"
#include "src/report/trials.h"
#include "src/share/shown_runs.h"
#include "src/store/neighbours.h"

namespace tezlens {
namespace {

/// The top findings, the newest failures and the runs at which a query changed each get this many
/// turns at the detail before the newest DAGs do.
constexpr size_t kTurns = 200;
/// The list of findings, and the DAGs' own, each get this many predictions, which are slow.
constexpr int kAnswers = 200;

/// Reads the database twice: every DAG for the lists and the audit, then those that get detail.
class ReportMaker {
 public:
  ReportMaker(Database& database, const ReportOptions& options)
      : database_(database),
        options_(options),
        limits_(options.limits),
        runs_(database, options.sharer),
        auditor_([this](Finding& finding) { Keep(finding); }, options.rules) {}

  Report Make() {
    report_.html = kPageBeforeData;
    blocks_.Add("fleet", [&](JsonWriter& json) {
      const Selection& chosen = options_.selection;
      json.Member("shared", options_.sharer != nullptr)
          .Member("narrowed",
                  chosen.since || chosen.until || !(chosen.id + chosen.user + chosen.queue).empty())
          .Member("title_characters", kTitleCharacters);
      ListDags(json);
      ListFailedQueries(json);
      ListFindings(json);
      ListRules(json);
    });
    AppendDetails();
    report_.html += kPageAfterData;
    return std::move(report_);
  }

 private:
  /// `finding` with its prediction, while `answers` last.
  Finding Answered(Finding finding, int& answers) {
    if (finding.question.kind != OpenQuestion::kNone && answers-- > 0) Answer(finding, lookup_);
    return finding;
  }

  void Keep(const Finding& finding) {
    spool_.Add(finding);
    if (finding.kind == kExplained) return;
    auto& [count, gain_ms] = findings_by_run_[finding.run_id()];
    ++count;
    // Findings overlap, so only the largest counts. These others name nothing to change.
    if (finding.severity != Severity::kError && finding.rule != "regression")
      gain_ms = std::max(gain_ms, finding.wasted_ms.value_or(0));
  }

  void ListDags(JsonWriter& json) {
    Selection selection = options_.selection;
    report_.dags_found = CountDags(database_, selection);
    selection.newest_first = true;
    selection.limit = limits_.dags;
    json.Member("dags_found", report_.dags_found).Key("dags").BeginArray();
    HostCounts hosts;
    std::optional<int64_t> newest;
    runs_.ForEachDag(selection, [&](const Dag& dag) {
      newest_.push_back(dag.id);
      newest = std::max(newest, dag.when());
      const bool failed = dag.unsuccessful() || dag.outcome.unsuccessful();
      if (failed && failed_.size() < kTurns) failed_.push_back(dag.id);
      auditor_.Add(dag);
      hosts.Add(dag);
      WriteSummary(json.BeginObject(), dag);
      json.Member("recurring", recurring_.Add(dag)).EndObject();
    });
    json.EndArray();
    report_.dags_listed = std::ssize(newest_);
    runs_.ForEachDagBefore(selection, [&](const Dag& dag) {
      auditor_.Recall(dag);
      recurring_.AddEarlier(dag);
    });
    recurring_.Finish();
    recurring_.Write(json);
    hosts.Write(json);
    if (newest && selection.id.empty()) WriteWeeks(json, database_, selection, *newest);
  }

  void ListFailedQueries(JsonWriter& json) {
    Selection selection = options_.selection;
    selection.newest_first = true;
    int64_t others = 0;
    json.Key("failed_queries").BeginArray();
    runs_.ForEachQueryWithoutDag(selection, [&](const Query& query) {
      if (!query.outcome.unsuccessful()) {
        ++others;
      } else if (++report_.failed_queries <= limits_.failed_queries) {
        auditor_.Add(query);
        WriteFailedQuery(json.BeginObject(), query);
        json.EndObject();
      }
    });
    json.EndArray()
        .Member("failed_queries_found", report_.failed_queries)
        .Member("other_queries", others);
  }

  void ListFindings(JsonWriter& json) {
    auditor_.Finish(lookup_);
    spool_.Rank();
    report_.finding_groups = spool_.groups();
    json.Member("finding_groups", spool_.groups()).Key("findings").BeginArray();
    spool_.ForEachGroup(limits_.finding_groups, [&](const Finding& top, const FindingGroup& group) {
      if (flagged_.size() < kTurns && !top.dag_id.empty()) flagged_.push_back(top.dag_id);
      WriteFinding(json.BeginObject(), Answered(top, list_answers_));
      json.Member("repeats", group.repeats).Member("total_ms", group.container_ms);
      json.Member("wasted_ms", group.wasted_ms).EndObject();
    });
    json.EndArray().Key("findings_by_dag").BeginObject();
    for (const auto& [id, found] : findings_by_run_)
      json.Member(id, std::vector{found.first, found.second});
    json.EndObject();
  }

  void ListRules(JsonWriter& json) {
    json.Key("rules").BeginArray();
    for (const Auditor::RuleCoverage& run : auditor_.runs()) {
      json.BeginObject().Member("id", run.rule.id).Member("summary", run.rule.summary);
      json.Member("judged", run.coverage.judged).Key("missing").BeginArray();
      for (const auto& [what, count] : run.coverage.missing) {
        json.BeginArray().Value(what).Value(count).EndArray();
      }
      json.EndArray().EndObject();
    }
    json.EndArray();
  }

  /// The blocks "detail-0" and on, and the block "detailed", which has their DAGs' ids.
  void AppendDetails() {
    std::vector<std::string> wanted;
    std::map<std::string, std::vector<Finding>> findings;
    const std::set<std::string_view> listed(newest_.begin(), newest_.end());
    std::vector<std::string> changed = recurring_.ChangedRuns();
    changed.resize(std::min(changed.size(), kTurns));
    for (const auto* ids : {&flagged_, &failed_, &changed, &newest_}) {
      for (const std::string& id : *ids) {
        if (std::ssize(wanted) == limits_.detailed_dags) break;
        if (listed.contains(id) && findings.try_emplace(id).second) wanted.push_back(id);
      }
    }
    spool_.ForEach(spool_.groups(), [&](const Finding& finding, const FindingGroup&) {
      const auto found = findings.find(finding.dag_id);
      if (found != findings.end() && finding.kind != kExplained) found->second.push_back(finding);
    });

    const size_t end = report_.html.size() + limits_.detail_bytes;
    std::vector<std::string> detailed;
    for (const std::string& id : wanted) {
      if (report_.html.size() >= end) break;
      for (Finding& finding : findings[id]) finding = Answered(finding, detail_answers_);
      runs_.Visit(id, true, [&](const Dag& dag) {
        const bool compared =
            std::ssize(detailed) < limits_.comparisons || std::ranges::count(changed, id) > 0;
        AppendDetail(detailed.size(), dag, findings[id],
                     limits_.attempt_counters / std::ssize(wanted), compared);
        detailed.push_back(id);
      });
    }
    blocks_.Add("detailed", [&](JsonWriter& json) { json.Member("ids", detailed); });
    report_.dags_detailed = std::ssize(detailed);
  }

  void AppendDetail(size_t number, const Dag& dag, const std::vector<Finding>& findings,
                    int64_t attempt_counters, bool compared) {
    blocks_.Add("detail-" + std::to_string(number), [&](JsonWriter& json) {
      WriteDetail(json, dag, limits_.tasks_per_dag, blocks_);
      WriteTimeAccount(json, "time", dag, context_);
      json.Member("ruled_out", RuledOut(dag, QuietRules(dag, options_.rules)));
      int64_t tasks = 0;
      for (const Vertex& vertex : dag.vertices) tasks += std::ssize(vertex.task_list);
      if (tasks <= limits_.tasks_per_dag) WriteAttempts(json, dag, attempt_counters, blocks_);
      if (compared) CompareWithUsualRun(json, dag);
      if (IsTimedSuccess(dag)) Simulate(json, dag.id, tasks);
      json.Key("findings").BeginArray();
      for (const Finding& finding : findings) {
        WriteFinding(json.BeginObject(), finding);
        json.Member("total_ms", finding.container_ms)
            .Member("wasted_ms", finding.wasted_ms)
            .EndObject();
      }
      json.EndArray();
    });
  }

  void Simulate(JsonWriter& json, const std::string& id, int64_t tasks) {
    if (tasks > limits_.simulated_tasks || simulated_++ >= limits_.simulated_dags) {
      json.Member("trials_left_out", true);
    } else {
      runs_.VisitToSimulate(id, [&](const Dag& dag) { WriteTrials(json, dag); });
    }
  }

  void CompareWithUsualRun(JsonWriter& json, const Dag& dag) {
    const std::optional<RecurringQueries::Usual> usual = recurring_.UsualRunOf(dag);
    if (!usual) return;
    runs_.Visit(usual->dag_id, true, [&](const Dag& before) {
      WriteComparison(json, {&before, &dag, RunDiff(before, dag), usual->earlier_runs}, context_);
    });
  }

  Database& database_;
  const ReportOptions& options_;
  const ReportLimits& limits_;
  ShownRuns runs_;
  RecurringQueries recurring_;
  FindingSpool spool_;
  Auditor auditor_;
  const DagLookup lookup_ = [this](const auto& id, const auto& visit) {
    runs_.Visit(id, true, visit);
  };
  const ExplainContext context_ = {.applications_beside = [this](const Dag& dag, int64_t at) {
    return ApplicationsBeside(database_, dag.id, at);
  }};
  int64_t simulated_ = 0;
  int list_answers_ = kAnswers;
  int detail_answers_ = kAnswers;
  Report report_;
  DataBlocks blocks_{report_.html};

  /// How many findings each has, and the most time that mending one of them would save.
  std::map<std::string, std::pair<int64_t, int64_t>> findings_by_run_;
  // Ids, in the order that they get detail.
  std::vector<std::string> flagged_;
  std::vector<std::string> failed_;
  std::vector<std::string> newest_;
};

}  // namespace

Report MakeReport(Database& database, const ReportOptions& options) {
  return ReportMaker(database, options).Make();
}

}  // namespace tezlens

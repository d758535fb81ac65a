#include "src/report/report.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "rules/audit/auditor.h"
#include "rules/audit/remedy.h"
#include "src/audit/finding_spool.h"
#include "src/report/data.h"
#include "src/report/page.h"
#include "src/share/sharer.h"
#include "src/store/earlier_runs.h"

namespace tezlens {
namespace {

/// The top findings, then the newest failures, each get this many turns at the detail before the
/// newest DAGs do.
constexpr size_t kTurns = 200;
/// The list of findings, and the DAGs' own, each get this many predictions, which are slow.
constexpr int kAnswers = 200;

/// Appends one JSON object as a block that the browser stores and never runs.
void AppendBlock(std::string& html, std::string_view name,
                 const std::function<void(JsonWriter&)>& write_members) {
  std::ostringstream text;
  JsonWriter json(text, JsonWriter::kCompact);
  write_members(json.BeginObject());
  json.EndObject();
  html.append(R"(<script type="application/json" id=")").append(name).append("\">");
  // Only a '<' can end the block or hide its end, and JSON has one only inside a string.
  for (const char c : text.view()) c == '<' ? html += "\\u003c" : html += c;
  html += "</script>\n";
}

/// Reads the database twice: every DAG for the lists and the audit, then those that get detail.
class ReportMaker {
 public:
  ReportMaker(Database& database, const ReportOptions& options)
      : database_(database),
        options_(options),
        limits_(options.limits),
        auditor_([this](Finding& finding) { Keep(finding); }, options.rules) {}

  Report Make() {
    report_.html = kPageBeforeData;
    AppendBlock(report_.html, "fleet", [&](JsonWriter& json) {
      const Selection& chosen = options_.selection;
      json.Member("shared", options_.share)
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
  /// Nothing below sees a DAG that has not passed through here.
  void Show(const Dag& dag, const std::function<void(const Dag&)>& visit) {
    options_.share ? visit(sharer_.Shared(dag)) : visit(dag);
  }

  void ReadAgain(const std::string& id, const std::function<void(const Dag&)>& visit) {
    const auto found = stored_ids_.find(id);
    if (found == stored_ids_.end()) return;
    ForEachDag(database_, {.id = found->second}, [&](const Dag& dag) {
      if (dag.id == found->second) Show(dag, visit);
    });
  }

  /// `finding` with its prediction, while `answers` last.
  Finding Answered(Finding finding, int& answers) {
    if (finding.question.kind != OpenQuestion::kNone && answers-- > 0) Answer(finding, lookup_);
    return finding;
  }

  void Keep(const Finding& finding) {
    spool_.Add(finding);
    if (finding.kind != kExplained) ++findings_by_run_[finding.run_id()];
  }

  void ListDags(JsonWriter& json) {
    Selection selection = options_.selection;
    report_.dags_found = CountDags(database_, selection);
    selection.newest_first = true;
    selection.limit = limits_.dags;
    json.Member("dags_found", report_.dags_found).Key("dags").BeginArray();
    ForEachDag(database_, selection, [&](const Dag& stored) {
      Show(stored, [&](const Dag& dag) {
        stored_ids_[dag.id] = stored.id;
        newest_.push_back(dag.id);
        const bool failed = dag.unsuccessful() || dag.outcome.unsuccessful();
        if (failed && failed_.size() < kTurns) failed_.push_back(dag.id);
        auditor_.Add(dag);
        WriteSummary(json.BeginObject(), dag);
        json.EndObject();
      });
    });
    json.EndArray();
    report_.dags_listed = std::ssize(newest_);
    if (std::ranges::count(options_.rules, "regression", &Rule::id) == 0) return;
    ForEachDagBefore(database_, selection, [&](const Dag& stored) {
      Show(stored, [&](const Dag& dag) {
        stored_ids_[dag.id] = stored.id;
        auditor_.Recall(dag);
      });
    });
  }

  void ListFailedQueries(JsonWriter& json) {
    Selection selection = options_.selection;
    selection.newest_first = true;
    int64_t others = 0;
    json.Key("failed_queries").BeginArray();
    ForEachQueryWithoutDag(database_, selection, [&](const Query& query) {
      if (!query.outcome.unsuccessful()) {
        ++others;
      } else if (++report_.failed_queries <= limits_.failed_queries) {
        const Query shown = options_.share ? sharer_.Shared(query) : query;
        auditor_.Add(shown);
        WriteFailedQuery(json.BeginObject(), shown);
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
    for (const auto& [id, findings] : findings_by_run_) json.Member(id, findings);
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
    for (const auto* ids : {&flagged_, &failed_, &newest_}) {
      for (const std::string& id : *ids) {
        if (std::ssize(wanted) == limits_.detailed_dags) break;
        if (findings.try_emplace(id).second) wanted.push_back(id);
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
      ReadAgain(id, [&](const Dag& dag) {
        AppendDetail(detailed.size(), dag, findings[id]);
        detailed.push_back(id);
      });
    }
    AppendBlock(report_.html, "detailed", [&](JsonWriter& json) { json.Member("ids", detailed); });
    report_.dags_detailed = std::ssize(detailed);
  }

  void AppendDetail(size_t number, const Dag& dag, const std::vector<Finding>& findings) {
    AppendBlock(report_.html, "detail-" + std::to_string(number), [&](JsonWriter& json) {
      WriteDetail(json, dag, limits_.tasks_per_dag);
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

  Database& database_;
  const ReportOptions& options_;
  const ReportLimits& limits_;
  Sharer sharer_;
  FindingSpool spool_;
  Auditor auditor_;
  const DagLookup lookup_ = [this](const auto& id, const auto& visit) { ReadAgain(id, visit); };
  int list_answers_ = kAnswers;
  int detail_answers_ = kAnswers;
  Report report_;

  /// By the id on the page, which may be a pseudonym.
  std::map<std::string, std::string> stored_ids_;
  std::map<std::string, int64_t> findings_by_run_;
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

#include "src/render/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "rules/audit/remedy.h"
#include "rules/units.h"
#include "src/audit/baseline.h"
#include "src/audit/config.h"
#include "src/cli/command.h"
#include "src/cli/dag_filter.h"
#include "src/cli/logs.h"
#include "src/cli/share_options.h"
#include "src/format/terminal.h"
#include "src/format/time.h"
#include "src/render/workload_metrics.h"
#include "src/share/shown_runs.h"
#include "src/store/open.h"
#include "src/store/reader.h"

namespace tezlens {
namespace {

/// Up to this many findings all get their predictions. Beyond it, one in each of as many groups
/// does.
constexpr int64_t kAnswers = 200;

class AuditCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"audit",
            "Rank what is worth fixing in many queries",
            {"tezlens audit logs/", "tezlens audit --db runs.db --since 7d --queue etl",
             "tezlens audit --db runs.db --since 24h --baseline known.json --fail-on warning"},
            logs_.Options(filter_.Options(share_.Options({
                {"--rule", "RULE", "Only this rule; may be repeated", &rules_},
                {"--config", "FILE", "Thresholds, as `tezlens rules --format toml` prints them",
                 &config_},
                {"--baseline", "FILE", "Hide repeats of the findings in this earlier JSON output",
                 &baseline_},
                {"--fail-on",
                 "SEVERITY",
                 "Exit with 1 for a finding of this severity or worse",
                 &fail_on_,
                 {"info", "warning", "error"}},
                {"--top", "N",
                 "Print N groups, or all for 0; 10 for text and Prometheus by default", &top_},
                FormatOption(&format_, {"text", "json", "csv", "prometheus"}),
            })))};
  }

  ExitCode Run() override {
    selection_ = filter_.Read();
    CheckOptions();
    const std::vector<Rule> rules = ConfiguredRules(config_, rules_);
    Baseline baseline = baseline_.empty() ? Baseline() : Baseline(baseline_);
    Sharer* const sharer = share_.sharer();
    ShownRuns runs(logs_.Open(), sharer);

    FindingSpool spool;
    Auditor auditor(
        [&](const Finding& finding) {
          if (!baseline.Hide(finding)) spool.Add(finding);
        },
        rules);
    if (std::ranges::count(rules, "regression", &Rule::id) > 0)
      runs.ForEachDagBefore(selection_, [&](const Dag& dag) { auditor.Recall(dag); });
    const auto add = [&](const auto& run) {
      auditor.Add(run);
      if (format_ == "prometheus") workload_.Add(run);
    };
    runs.ForEachDag(selection_, add);
    runs.ForEachQueryWithoutDag(selection_, add);
    const DagLookup lookup = [&](const std::string& dag_id, const auto& visit) {
      runs.Visit(dag_id, false, visit);
    };
    const DagLookup with_tasks = [&](const std::string& dag_id, const auto& visit) {
      runs.Visit(dag_id, true, visit);
    };
    auditor.Finish(with_tasks);
    spool.Rank();
    const bool all = spool.questions() <= kAnswers;
    spool.ReviseQuestions(
        all ? spool.groups() : std::max(kAnswers, top_.value_or(0)), all, [&](Finding& finding) {
          const bool simulates = finding.question.kind == OpenQuestion::kSettingsFor;
          Answer(finding, simulates ? with_tasks : lookup);
        });

    // Before printing, which a closed pipe may end.
    const bool sound = logs_.db.empty() || share_.wanted() || Save(spool);
    Print({auditor, spool, Top(spool), baseline.hidden(), baseline.hidden_fingerprints()});
    const bool fails = !fail_on_.empty() && spool.worst() >= SeverityNamed(fail_on_);
    if (!sound) return kExitIo;
    if (auditor.dags() + auditor.failed_queries() == 0) throw NothingToAudit();
    return logs_.Finish(fails ? kExitFinding : kExitDone);
  }

 private:
  void CheckOptions() const {
    if (selection_.until && selection_.since >= selection_.until) {
      throw Error("--since is not before --until", "--until itself is left out of the period",
                  "for one day, give the next day as --until", kExitUsage);
    }
    if (share_.wanted() && !baseline_.empty()) {
      throw Error("--baseline cannot be used with --share",
                  "pseudonyms give findings other fingerprints, so it would hide the wrong ones",
                  "leave out --baseline, and choose findings with --rule or --since", kExitUsage);
    }
    if (top_.value_or(0) < 0)
      throw Error("--top is negative", "", "--top 0 prints all", kExitUsage);
  }

  Error NothingToAudit() const {
    std::string cause = "no DAG and no failed query was found, or none is selected";
    if (!selection_.user.empty()) cause += "; Beeline's output names no user";
    if (!selection_.queue.empty()) cause += "; only the AM's log and history name the queue";
    return {"nothing to audit", cause, "tezlens list " + logs_.Arguments(),
            logs_.Finish(kExitNothingFound)};
  }

  int64_t Top(const FindingSpool& spool) const {
    constexpr int64_t kDefaultTop = 10;
    const int64_t top = top_.value_or(format_ == "json" || format_ == "csv" ? 0 : kDefaultTop);
    return top == 0 ? spool.groups() : top;
  }

  /// False if the database failed. One that may only be read is no failure.
  bool Save(FindingSpool& spool) const {
    std::unique_ptr<Database> database;
    try {
      database = OpenForWriting(logs_.db);
      SaveFindings(*database, spool, UtcTime(NowMs()));
      return true;
    } catch (const Error& error) {
      PrintNote(
          fmt::format("the findings view was not updated: {}: {}", error.what(), error.cause()));
      return database == nullptr;
    }
  }

  void Print(const AuditResult& result) const {
    if (format_ == "json") PrintAuditJson(std::cout, result);
    if (format_ == "csv") PrintAuditCsv(std::cout, result);
    if (format_ == "prometheus") {
      PrintAuditPrometheus(std::cout, result);
      workload_.Print(std::cout);
    }
    if (format_ == "text") PrintAuditText(std::cout, result);
    std::cout.flush();
    // CSV alone has no place for them.
    if (format_ == "csv") PrintUnjudged(std::cerr, result.auditor);

    std::string summary =
        fmt::format("{} in {}, from {}", Counted(result.spool.findings(), "finding"),
                    Counted(result.spool.groups(), "group"), Counted(result.auditor.dags(), "DAG"));
    if (const int64_t queries = result.auditor.failed_queries(); queries > 0)
      summary +=
          fmt::format(" and {} with none", Counted(queries, "failed query", "failed queries"));
    if (!baseline_.empty()) summary += fmt::format("; the baseline hid {}", Commas(result.hidden));
    PrintNote(summary);
  }

  Logs logs_;
  DagFilter filter_;
  ShareOptions share_;
  Selection selection_;
  std::vector<std::string> rules_;
  std::string config_;
  std::string baseline_;
  std::string fail_on_;
  std::optional<int64_t> top_;
  std::string format_;
  WorkloadMetrics workload_;
};

const RegisterCommand<AuditCommand> kAuditCommand;

}  // namespace
}  // namespace tezlens

#include "src/report/report.h"

#include <fmt/core.h>

#include "rules/units.h"
#include "src/audit/config.h"
#include "src/cli/command.h"
#include "src/cli/dag_filter.h"
#include "src/cli/logs.h"
#include "src/cli/share_options.h"
#include "src/format/terminal.h"
#include "src/output/report_file.h"

namespace tezlens {
namespace {

class ReportCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"report",
            "Write one HTML page: why each query was slow or failed, and the weekly review",
            {"tezlens report logs/ -o report.html",
             "tezlens report --db runs.db --since 7d --queue etl -o week.html",
             "tezlens report --db runs.db --id application_1700000000000_0042 --share -o ask.html"},
            logs_.Options(filter_.Options(share_.Options({
                {"-o,--output", "FILE", "The page to write, or - for stdout", &output_, {}, true},
                {"--config", "FILE", "The audit's thresholds", &config_},
            })))};
  }

  ExitCode Run() override {
    options_.sharer = share_.sharer();
    CheckReportPath(output_, FilesRead());
    options_.selection = filter_.Read();
    options_.rules = ConfiguredRules(config_, {});

    const Report report = MakeReport(logs_.Open(), options_);
    if (report.dags_found == 0 && report.failed_queries == 0) {
      throw Error("nothing to report", "no DAG and no failed query was found, or none is selected",
                  "`tezlens list` shows what the logs hold", logs_.Finish(kExitNothingFound));
    }
    WriteReportFile(output_, report.html);
    PrintSummary(report);
    return logs_.Finish();
  }

 private:
  std::vector<std::string> FilesRead() const {
    std::vector<std::string> files = logs_.inputs;
    if (files.empty()) files.push_back(logs_.db.empty() ? "-" : logs_.db);
    if (!config_.empty()) files.push_back(config_);
    if (!share_.key_path().empty()) files.push_back(share_.key_path());
    return files;
  }

  void PrintSummary(const Report& report) const {
    PrintNote(fmt::format("wrote {} ({}): {}, {}", output_ == "-" ? "the page" : output_,
                          HumanBytes(std::ssize(report.html)), Counted(report.dags_listed, "DAG"),
                          Counted(report.finding_groups, "finding")));
    if (report.dags_listed < report.dags_found) {
      PrintNote(fmt::format("left out the oldest {}; reach them with --until",
                            Counted(report.dags_found - report.dags_listed, "DAG")));
    }
    if (report.dags_detailed < report.dags_listed) {
      PrintNote(fmt::format("left out the derivation and tasks of {}; get them with --id",
                            Counted(report.dags_listed - report.dags_detailed, "DAG")));
    }
  }

  Logs logs_;
  DagFilter filter_;
  ShareOptions share_;
  ReportOptions options_;
  std::string output_;
  std::string config_;
};

const RegisterCommand<ReportCommand> kReportCommand;

}  // namespace
}  // namespace tezlens

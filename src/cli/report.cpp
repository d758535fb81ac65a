#include "src/report/report.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "rules/units.h"
#include "src/audit/config.h"
#include "src/cli/command.h"
#include "src/cli/dag_filter.h"
#include "src/cli/logs.h"
#include "src/render/terminal.h"

namespace tezlens {
namespace {

class ReportCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"report",
            "Write one HTML page of queries, findings and task counts",
            {"tezlens report logs/ -o report.html",
             "tezlens report --db runs.db --since 7d --queue etl -o week.html",
             "tezlens report --db runs.db --id application_1700000000000_0042 --share -o ask.html"},
            logs_.Options(filter_.Options({
                {"-o,--output", "FILE", "The page to write, or - for stdout", &output_, {}, true},
                {"--share", "", "Replace queries and names by pseudonyms", &options_.share},
                {"--config", "FILE", "The audit's thresholds", &config_},
            }))};
  }

  ExitCode Run() override {
    RefuseToOverwriteInput();
    options_.selection = filter_.Read();
    options_.rules = ConfiguredRules(config_, {});

    const Report report = MakeReport(logs_.Open(), options_);
    if (report.dags_found == 0 && report.failed_queries == 0) {
      throw Error("nothing to report", "no DAG and no failed query was found, or none is selected",
                  "`tezlens list` shows what the logs hold", logs_.Finish(kExitNothingFound));
    }
    Write(report.html);
    PrintSummary(report);
    return logs_.Finish();
  }

 private:
  void RefuseToOverwriteInput() const {
    std::vector<std::string> read = logs_.inputs;
    read.insert(read.end(), {logs_.db, config_});
    for (const std::string& path : read) {
      std::error_code missing;
      if (!std::filesystem::equivalent(path, output_, missing)) continue;
      throw Error("will not write over " + output_, "it is an input of this command",
                  "give -o a new file, such as report.html", kExitUsage);
    }
  }

  void Write(const std::string& html) const {
    std::ofstream file;
    if (output_ != "-") file.open(output_, std::ios::binary);
    std::ostream& out = output_ == "-" ? std::cout : file;
    if (out << html << std::flush) return;
    throw Error("cannot write " + output_, std::strerror(errno),
                "give -o a file in a folder that exists and has room");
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
  ReportOptions options_;
  std::string output_;
  std::string config_;
};

const RegisterCommand<ReportCommand> kCommand;

}  // namespace
}  // namespace tezlens

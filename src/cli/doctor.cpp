#include "src/render/doctor.h"

#include <algorithm>
#include <iostream>

#include "src/cli/logs.h"
#include "src/store/reader.h"

namespace tezlens {
namespace {

class DoctorCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"doctor",
            "Show what was recognised, what is missing and how to collect it",
            {"tezlens doctor hive.log containers/", "tezlens doctor --db runs.db --format json"},
            logs_.Options({IdOption(&selection_.id), FormatOption(&format_)})};
  }

  ExitCode Run() override {
    logs_.on_input = [&](const InputReport& report) { inputs_.push_back(Summarise(report)); };
    Database* database = nullptr;
    try {
      database = &logs_.Open();
    } catch (const Error&) {
      // That nothing was found is what a user comes here to have explained.
      if (!inputs_.empty())
        Print([](const MissingVisitor& visit) { visit(nullptr, {MissingDags()}); });
      throw;
    }
    if (!selection_.id.empty() && CountDags(*database, selection_) == 0) {
      throw Error("found no DAG with the id " + selection_.id,
                  "no application, DAG or query that ran a DAG in the input has it",
                  "tezlens list " + logs_.Arguments(), kExitUsage);
    }
    if (!logs_.db.empty()) LoadSources(*database);
    Print([&](const MissingVisitor& visit) { VisitMissing(*database, visit); });
    return logs_.Finish();
  }

 private:
  void LoadSources(Database& database) {
    Statement rows(
        database,
        "SELECT source, bytes, records, rejected, ingested_at FROM sources ORDER BY 1, 5");
    while (rows.Step()) {
      inputs_.push_back({.name = std::string(rows.Text(0)),
                         .bytes = rows.Integer(1).value_or(0),
                         .records = rows.Integer(2).value_or(0),
                         .rejected = rows.Integer(3).value_or(0),
                         .ingested_at = std::string(rows.Text(4))});
    }
  }

  void VisitMissing(Database& database, const MissingVisitor& visit) const {
    const auto visit_dag = [&](const Dag& dag) { visit(&dag, MissingFactsOf(dag)); };
    if (CountDags(database, selection_) > 0) return ForEachDag(database, selection_, visit_dag);
    visit(nullptr, {MissingDags()});
  }

  void Print(const std::function<void(const MissingVisitor&)>& for_each) {
    std::ranges::stable_sort(inputs_, {}, &InputSummary::name);
    (format_ == "json" ? PrintDoctorJson : PrintDoctorText)(std::cout, inputs_, for_each);
  }

  Logs logs_;
  Selection selection_;
  std::string format_;
  std::vector<InputSummary> inputs_;
};

const RegisterCommand<DoctorCommand> kDoctorCommand;

}  // namespace
}  // namespace tezlens

#include "rules/advice/whatif.h"

#include <fmt/core.h>

#include <iostream>
#include <set>

#include "src/cli/command.h"
#include "src/cli/logs.h"
#include "src/cli/share_options.h"
#include "src/cli/whatif_inputs.h"
#include "src/cli/whatif_scenario.h"
#include "src/format/json.h"
#include "src/format/terminal.h"
#include "src/render/json_spool.h"
#include "src/render/vertex_label.h"
#include "src/render/whatif.h"
#include "src/render/whatif_time.h"
#include "src/store/reader.h"
#include "src/store/simulation_inputs.h"

namespace tezlens {
namespace {

constexpr int64_t kDefaultTaskMemoryMb = 1024;

/// Prints answers as they come.
class Output {
 public:
  explicit Output(bool as_json) {
    if (!as_json) return;
    json_ = std::make_unique<JsonWriter>(std::cout);
    json_->BeginObject().Member("format_version", kJsonFormatVersion).Key("vertices").BeginArray();
  }

  void Add(const Dag& dag, const Question& question, const DagAnswer& answer,
           const simulation::Forecast& forecast) {
    if (json_) {
      WriteAnswer(*json_, dag, question, answer, forecast);
      dags_.Add([&](JsonWriter& json) {
        WriteForecast(json.BeginObject(), dag, forecast);
        json.Member("notes", forecast.notes).EndObject();
      });
    } else {
      PrintAnswer(std::cout << (any_ ? "\n" : ""), dag, question, answer);
      if (!dag.id.empty()) PrintForecast(std::cout, dag, forecast);
    }
    any_ = true;
    for (const VertexAnswer& vertex : answer.vertices) Warn(vertex);
  }

  /// False if there was nothing to print.
  bool Finish() {
    if (json_ && any_) {
      dags_.WriteArray(json_->EndArray().Key("dags"));
      json_->EndObject();
    }
    for (const std::string& warning : warnings_) PrintNote(warning);
    return any_;
  }

 private:
  void Warn(const VertexAnswer& answer) {
    if (!answer.prediction.failure.empty()) {
      warnings_.insert(fmt::format(
          "warning: Tez would fail with these settings{}: {}",
          answer.prediction.failure.starts_with("Invalid max/min")
              ? fmt::format(" ({} must be positive and at most {})", kMinSizeKey, kMaxSizeKey)
              : "",
          answer.prediction.failure));
    }
    if (!answer.listing) return;
    for (const std::string& disagreement : answer.listing->disagreements) {
      warnings_.insert(fmt::format("warning: the listing disagrees with the log of {}: {}",
                                   VertexLabel(*answer.vertex), disagreement));
    }
  }

  bool any_ = false;
  std::unique_ptr<JsonWriter> json_;
  JsonSpool dags_;
  std::set<std::string> warnings_;
};

class Whatif : public Command {
 public:
  CommandSpec Describe() override {
    std::vector<Option> options = logs_.Options(share_.Options({
        IdOption(&id_),
        {"--vertex", "NAME", "Only this vertex; with --target-tasks, the one to aim at", &vertex_},
        {"--set", "KEY=VALUE", "A setting to change; sizes may be 256MB or 1g", &assignments_},
        {"--headroom-mb", "N", "The queue's free memory, in place of the logged", &headroom_mb_},
        {"--containers", "N", "How many containers run at once, for the time alone", &containers_},
        {"--target-tasks", "N", "Find the SET statements that come closest to N", &target_tasks_},
        {"--conf", "FILE", "tez-site.xml, hive-site.xml or SET -v output, for what the log omits",
         &conf_},
        {"--listing", "FILE", "The input's files, saved or as an S3 or HDFS URL, to replay",
         &listing_},
        {"--scenario", "FILE", "Replay the JSON lines of FILE exactly, with no log", &scenario_},
        FormatOption(&format_),
    }));
    return {"whatif",
            "Predict task counts and time under other settings, or find settings for a count",
            {"tezlens whatif am.log --set tez.grouping.split-waves=1 --headroom-mb 300000",
             "tezlens whatif am.log --set mapred.reduce.tasks=32 --containers 32",
             "tezlens whatif am.log --vertex 'Map 1' --target-tasks 400",
             "tezlens whatif am.log --listing files.txt --set tez.grouping.min-size=512MB",
             "tezlens whatif --listing files.txt --headroom-mb 690176"},
            options};
  }

  ExitCode Run() override {
    CheckOptions();
    if (!scenario_.empty()) return ReplayScenarios(scenario_);
    Question question{.change = {ParseAssignments(assignments_), headroom_mb_},
                      .known = ReadKnownSettings(conf_),
                      .vertex = vertex_,
                      .target_tasks = target_tasks_};
    Sharer* const sharer = share_.sharer();
    if (sharer != nullptr) {
      question.change.set = Sharer::Shared(question.change.set);
      question.known = Sharer::Shared(question.known);
    }
    if (!listing_.empty()) question.listing = ReadListing(listing_, logs_.remote.s3);

    Output output(format_ == "json");
    if (question.listing && headroom_mb_ && !HasLogs()) {
      const Dag dag = Plan(question, *question.listing, *headroom_mb_);
      output.Add(dag, question, AnswerQuestion(dag, question),
                 {.missing = "the query has not run"});
      output.Finish();
      return kExitDone;
    }
    int64_t dags = 0;
    Database& database = logs_.Open();
    ForEachDag(database, {.id = id_}, [&](Dag& dag) {
      ++dags;
      LoadHeldContainers(database, dag);
      simulation::TaskSamples earlier;
      // Finding earlier runs reads the whole database, which is too slow to do for each DAG.
      if (!logs_.db.empty() && !id_.empty()) earlier = EarlierTasks(database, dag);
      if (sharer != nullptr) dag = sharer->Shared(dag);
      DagAnswer answer = AnswerQuestion(dag, question);
      if (answer.vertices.empty()) return;
      const simulation::Forecast forecast = ForecastOf(dag, std::move(earlier), question, answer);
      for (VertexAnswer& vertex : answer.vertices) {
        if (vertex.vertex == forecast.replaced)
          vertex.prediction = {.tasks = Estimate::Exactly(0), .notes = {"A map join replaces it."}};
      }
      output.Add(dag, question, answer, forecast);
    });
    if (!output.Finish()) throw NothingChosen(dags);
    return logs_.Finish();
  }

 private:
  bool HasLogs() const { return logs_.named(); }

  simulation::Forecast ForecastOf(const Dag& dag, simulation::TaskSamples earlier,
                                  const Question& question, const DagAnswer& answer) const {
    simulation::Scenario scenario{{answer.set, headroom_mb_}, containers_};
    for (const VertexAnswer& vertex : answer.vertices)
      scenario.counts[vertex.vertex] = vertex.prediction;
    return simulation::Forecaster(dag, question.known, std::move(earlier)).Predict(scenario);
  }

  void CheckOptions() const {
    const auto refuse = [](const std::string& cause) {
      throw Error("cannot understand the command line", cause, "tezlens whatif --help", kExitUsage);
    };
    const bool asks =
        !assignments_.empty() || headroom_mb_ || containers_ || target_tasks_ || !listing_.empty();
    if (!scenario_.empty() && (asks || HasLogs() || !conf_.empty())) {
      refuse("--scenario takes its splits and settings from its file alone");
    }
    if (share_.wanted() && !(scenario_.empty() && listing_.empty())) {
      refuse("--share has no pseudonyms for the paths of --listing or --scenario");
    }
    if (target_tasks_ && (*target_tasks_ < 1 || *target_tasks_ > INT32_MAX)) {
      refuse("--target-tasks must be from 1 to 2147483647");
    }
    if (containers_ && (*containers_ < 1 || *containers_ > INT32_MAX)) {
      refuse("--containers must be from 1 to 2147483647");
    }
    if (headroom_mb_ && (*headroom_mb_ < 0 || *headroom_mb_ > INT32_MAX)) {
      refuse("--headroom-mb must be from 0 to 2147483647");
    }
    if (listing_ == "-" && !headroom_mb_ && !HasLogs()) {
      refuse("the listing and the log cannot both come from stdin");
    }
  }

  /// A DAG of one vertex that would read the listed files.
  Dag Plan(Question& question, const std::vector<ListedFile>& listing, int64_t headroom_mb) const {
    const FileSelection files = SelectFiles({}, listing);
    if (files.files.empty()) {
      throw Error("cannot plan from " + listing_, "it has no file that Hive would read",
                  "list the table's folder recursively");
    }
    int64_t memory = 0;
    for (const SettingValues* values : {&question.change.set, &question.known}) {
      for (const std::string_view key : {kContainerSizeKey, kMapMemoryKey}) {
        if (memory <= 0) values->Read(key, memory);
      }
    }
    if (memory <= 0) {
      memory = kDefaultTaskMemoryMb;
      PrintNote(
          fmt::format("assuming {} MB a task; --set {}=MB gives yours", memory, kContainerSizeKey));
    }
    question.vertex.clear();
    return {.vertices = {PlannedVertex(files, headroom_mb, memory)}};
  }

  Error NothingChosen(int64_t dags) const {
    if (dags == 0 && !id_.empty()) {
      return {"nothing to predict", "no DAG has the id " + id_, "tezlens list", kExitUsage};
    }
    if (dags > 0 && !vertex_.empty()) {
      return {"nothing to predict", "no vertex is named " + vertex_,
              "tezlens explain, which names the vertices", kExitUsage};
    }
    return {"nothing to predict", "the logs show no vertex",
            "add the AM's log: yarn logs -applicationId ID", kExitNothingFound};
  }

  Logs logs_;
  ShareOptions share_;
  std::string id_;
  std::string vertex_;
  std::vector<std::string> assignments_;
  std::optional<int64_t> headroom_mb_;
  std::optional<int64_t> containers_;
  std::optional<int64_t> target_tasks_;
  std::vector<std::string> conf_;
  std::string listing_;
  std::string scenario_;
  std::string format_;
};

const RegisterCommand<Whatif> kWhatif;

}  // namespace
}  // namespace tezlens

#include "src/render/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "src/cli/logs.h"
#include "src/cli/partition_count.h"
#include "src/cli/share_options.h"
#include "src/format/terminal.h"
#include "src/render/failure.h"
#include "src/render/json_spool.h"
#include "src/store/neighbours.h"
#include "src/store/reader.h"

namespace tezlens {
namespace {

class ExplainCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {
        "explain",
        "Show why a query was slow or failed, and why each vertex got its task count",
        {"yarn logs -applicationId ID | tezlens explain",
         "tezlens explain hive.log containers/ --vertex 'Map 1'",
         "tezlens explain --db runs.db --id ID"},
        logs_.Options(share_.Options(
            {IdOption(&selection_.id),
             {"--counts", "", "Also derive and check the task count of every vertex",
              &context_.counts},
             {"--vertex", "NAME", "Only the task count of vertices of this name", &context_.vertex},
             {"--known", "FILE", "A saved SHOW PARTITIONS, to say how many were read",
              &known_path_},
             {"--table", "NAME", "The table that --known lists, if its columns do not tell",
              &table_},
             FormatOption(&format_)}))};
  }

  ExitCode Run() override {
    sharer_ = share_.sharer();
    database_ = &logs_.Open();
    context_.arguments = share_.wanted() ? "LOGS" : logs_.Arguments();
    context_.applications_beside = [this](const Dag& dag, int64_t at) {
      return ApplicationsBeside(*database_, dag.id, at);
    };
    has_dags_ = CountDags(*database_, selection_) > 0;
    if (!known_path_.empty()) ReadKnown();
    format_ == "json" ? PrintJson() : PrintText();
    return logs_.Finish(mismatch_ ? kExitFinding : kExitDone);
  }

 private:
  void ForEach(const std::function<void(const Dag&)>& visit) {
    const auto narrow = [&](Dag& dag) {
      Prepare(dag);
      bool shown = context_.vertex.empty();
      for (const Vertex& vertex : dag.vertices) {
        if (names_.size() < 20 && !vertex.name.empty()) names_.insert(vertex.name);
        if (!context_.Shows(vertex)) continue;
        shown = true;
        mismatch_ |= vertex.verdict == Verdict::kMismatch;
      }
      if (!shown) return;
      matched_ = true;
      visit(dag);
    };
    selection_.with_tasks = true;
    (has_dags_ ? ForEachDag : ForEachRemainder)(*database_, selection_, narrow);
  }

  /// Takes a walk of its own: the list fits a table only if no later DAG has a second that fits.
  void ReadKnown() {
    context_.counts = true;
    known_.emplace(known_path_, table_);
    selection_.with_tasks = false;
    ForEachDag(*database_, selection_, [&](const Dag& dag) { known_->Consider(dag); });
    if (const std::string doubt = known_->Doubt(); !doubt.empty()) PrintNote(doubt);
    context_.partitions = [this](const Input& input) {
      return described_.contains({input.alias, input.table}) ? std::optional(known_->count())
                                                             : std::nullopt;
    };
  }

  /// Shares the DAG if asked to, and notes under the names then shown which inputs --known
  /// describes.
  void Prepare(Dag& dag) {
    std::vector<std::pair<size_t, size_t>> places;
    for (size_t v = 0; known_ && v < dag.vertices.size(); ++v) {
      for (size_t i = 0; i < dag.vertices[v].inputs.size(); ++i) {
        if (known_->Describes(dag.vertices[v].inputs[i])) places.emplace_back(v, i);
      }
    }
    if (sharer_ != nullptr) dag = sharer_->Shared(dag);
    described_.clear();
    for (const auto& [v, i] : places) {
      const Input& input = dag.vertices.at(v).inputs.at(i);
      described_.emplace(input.alias, input.table);
    }
  }

  void ForEachOtherQuery(const std::function<void(const Query&)>& visit) {
    if (!context_.vertex.empty()) return;
    ForEachQueryWithoutDag(*database_, selection_, [&](const Query& query) {
      matched_ = true;
      visit(sharer_ != nullptr ? sharer_->Shared(query) : query);
    });
  }

  /// Call it after the walks, which print nothing unless they match.
  void RequireMatch() const {
    if (matched_ || (selection_.id.empty() && context_.vertex.empty())) return;
    if (names_.empty() && !selection_.id.empty()) {
      throw Error("found nothing with the id " + selection_.id,
                  "no application, DAG or query in the input has it",
                  "tezlens list " + logs_.Arguments(), kExitUsage);
    }
    throw Error("found no vertex named " + context_.vertex,
                names_.empty() ? "the input names none"
                               : fmt::format("the input has {}", fmt::join(names_, ", ")),
                "leave --vertex out, or give one of those names in quotes", kExitUsage);
  }

  void PrintJson() {
    JsonWriter json(std::cout);
    json.BeginObject().Member("format_version", kJsonFormatVersion).Key("vertices").BeginArray();
    JsonSpool dags;
    JsonSpool failures;
    const auto add_failure = [&](const std::optional<Failure>& failure) {
      if (failure) failures.Add([&](JsonWriter& later) { WriteFailure(later, *failure); });
    };
    ForEach([&](const Dag& dag) {
      dags.Add([&](JsonWriter& later) { WriteDag(later, dag); });
      add_failure(FailureOf(dag));
      for (const Vertex& vertex : dag.vertices) {
        if (context_.Shows(vertex)) WriteVertex(json, dag, vertex, context_);
      }
    });
    dags.WriteArray(json.EndArray().Key("dags"));
    json.Key("queries_without_dag").BeginArray();
    ForEachOtherQuery([&](const Query& query) {
      WriteQuery(json, query);
      add_failure(FailureOf(query));
    });
    RequireMatch();
    failures.WriteArray(json.EndArray().Key("failures"));
    json.EndObject();
  }

  void PrintText() {
    bool first = true;
    const auto next = [&]() -> std::ostream& {
      return std::cout << (std::exchange(first, false) ? "" : "\n\n");
    };
    ForEachOtherQuery([&](const Query& query) {
      if (query.outcome.unsuccessful()) PrintFailedQuery(next(), query);
    });
    ForEach([&](const Dag& dag) { PrintDag(next(), dag, context_); });
    RequireMatch();
    if (first) {
      std::cout
          << "No DAG here. A query that Hive answers by a fetch, from statistics or from its cache "
             "runs none.\n"
             "If one did run, add the AM's log:  yarn logs -applicationId ID | tezlens explain\n";
    }
  }

  Logs logs_;
  Selection selection_;
  std::string format_;
  std::string known_path_;
  std::string table_;
  std::optional<PartitionCount> known_;
  std::set<std::pair<std::string, std::string>> described_;  ///< Alias and table.
  ShareOptions share_;
  Sharer* sharer_ = nullptr;
  ExplainContext context_;
  Database* database_ = nullptr;
  bool has_dags_ = false;
  bool matched_ = false;
  bool mismatch_ = false;
  std::set<std::string> names_;
};

const RegisterCommand<ExplainCommand> kExplainCommand;

}  // namespace
}  // namespace tezlens

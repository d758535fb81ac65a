#include "src/render/diff.h"

#include <fmt/core.h>

#include <iostream>

#include "rules/advice/pairing.h"
#include "rules/units.h"
#include "src/cli/command.h"
#include "src/cli/logs.h"
#include "src/format/json.h"
#include "src/format/terminal.h"
#include "src/store/reader.h"

namespace tezlens {
namespace {

/// One side of the comparison.
struct Side {
  std::string argument;  ///< An input, or with a database an id.
  std::string id;
  Logs logs;

  std::vector<Dag> Read(const std::string& db) {
    logs.db = db;
    if (db.empty()) logs.inputs = {argument};
    const std::string& wanted = db.empty() ? id : argument;
    std::vector<Dag> dags;
    ForEachDag(logs.Open(), {.id = wanted, .with_tasks = false}, [&](Dag& dag) {
      if (!dag.vertices.empty()) dags.push_back(std::move(dag));
    });
    if (!dags.empty()) return dags;
    if (!wanted.empty()) {
      throw Error("nothing to compare", "no DAG with vertices has the id " + wanted, "tezlens list",
                  kExitUsage);
    }
    throw Error("nothing to compare", argument + " shows no vertex",
                "add the AM's log: yarn logs -applicationId ID", kExitNothingFound);
  }
};

class Diff : public Command {
 public:
  CommandSpec Describe() override {
    return {
        "diff",
        "Show why two runs have different task counts",
        {"tezlens diff monday.log tuesday.log",
         "tezlens diff --db runs.db dag_1700000000000_0001_1 dag_1700000000000_0007_1"},
        {{"BEFORE", "", "The first run's logs, or with --db its id", &before_.argument, {}, true},
         {"AFTER", "", "The second run's logs, or with --db its id", &after_.argument, {}, true},
         {"--db", "FILE", "Take both runs from this database", &db_},
         {"--before-id", "ID", "The DAG to take, if BEFORE has several", &before_.id},
         {"--after-id", "ID", "The DAG to take, if AFTER has several", &after_.id},
         FormatOption(&format_)}};
  }

  ExitCode Run() override {
    if (db_.empty() ? before_.argument == "-" && after_.argument == "-"
                    : !before_.id.empty() || !after_.id.empty()) {
      throw Error("cannot understand the command line",
                  db_.empty() ? "only one run can come from stdin"
                              : "with --db, BEFORE and AFTER are the ids",
                  "tezlens diff --help", kExitUsage);
    }
    const std::vector<Dag> before = before_.Read(db_);
    const std::vector<Dag> after = after_.Read(db_);
    const auto pairs = PairDags(before, after);
    const std::string remedy =
        db_.empty() ? "choose with --before-id and --after-id; tezlens list shows ids"
                    : "give two DAG ids; tezlens list shows them";
    if (pairs.empty()) {
      throw Error("cannot tell which DAGs to compare",
                  fmt::format("the first run has {} and the second {}, with no query in common",
                              Counted(std::ssize(before), "DAG"), after.size()),
                  remedy, kExitUsage);
    }
    if (format_ == "json") {
      JsonWriter json(std::cout);
      json.BeginObject().Member("format_version", kJsonFormatVersion).Key("vertices").BeginArray();
      for (const auto& [a, b] : pairs) WriteDiff(json, *a, *b);
      json.EndArray().EndObject();
    } else {
      for (const auto& [a, b] : pairs)
        PrintDiff(std::cout << (a == pairs[0].first ? "" : "\n"), *a, *b);
    }
    for (const auto& [a, b] : pairs) {
      for (const std::string& unlikeness : Unlikenesses(*a, *b)) {
        PrintNote(fmt::format("warning: {}", Printable(unlikeness)));
      }
    }
    if (const int64_t left = std::ssize(before) + std::ssize(after) - 2 * std::ssize(pairs)) {
      PrintNote(fmt::format("left out {} with no counterpart; {}", Counted(left, "DAG"), remedy));
    }
    return after_.logs.Finish(before_.logs.Finish());
  }

 private:
  Side before_;
  Side after_;
  std::string db_;
  std::string format_;
};

const RegisterCommand<Diff> kDiff;

}  // namespace
}  // namespace tezlens

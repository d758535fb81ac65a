#include "src/render/diff.h"

#include <fmt/core.h>

#include <deque>
#include <iostream>

#include "rules/advice/pairing.h"
#include "rules/units.h"
#include "src/cli/command.h"
#include "src/cli/logs.h"
#include "src/cli/share_options.h"
#include "src/format/json.h"
#include "src/format/terminal.h"
#include "src/store/earlier_runs.h"
#include "src/store/reader.h"

namespace tezlens {
namespace {

/// One side of the comparison.
struct Side {
  std::string argument;  ///< An input, or with a database an id.
  std::string id;
  Logs logs;
  Database* database = nullptr;
  std::vector<Dag> dags;  ///< Without their tasks, of which there may be millions.

  void Read(const std::string& db, const RemoteOptions& remote) {
    logs.db = db;
    if (db.empty()) {
      logs.inputs = {argument};
      logs.remote = remote;
      logs.remote.TakeId(&id, logs.inputs);
      // Beside a file or a URL, --yarn would add a whole cluster.
      if (!IsYarnId(argument)) logs.remote.yarn.clear();
    }
    const std::string& wanted = db.empty() ? id : argument;
    database = &logs.Open();
    Add(wanted);
    if (!dags.empty()) return;
    if (!wanted.empty()) {
      throw Error("nothing to compare", "no DAG with vertices has the id " + wanted, "tezlens list",
                  kExitUsage);
    }
    throw Error("nothing to compare", argument + " shows no vertex",
                "add the AM's log: yarn logs -applicationId ID", kExitNothingFound);
  }

  void Add(const std::string& wanted) {
    ForEachDag(*database, {.id = wanted, .with_tasks = false}, [&](Dag& dag) {
      if (!dag.vertices.empty()) dags.push_back(std::move(dag));
    });
  }

  Dag WithTasks(const Dag& dag) const {
    Dag whole = dag;
    ForEachDag(*database, {.id = dag.id}, [&](Dag& found) { whole = std::move(found); });
    return whole;
  }
};

class Diff : public Command {
 public:
  CommandSpec Describe() override {
    std::vector<Option> options = share_.Options(
        {{"BEFORE", "", "The first run's logs, or its id", &before_.argument, {}, true},
         {"AFTER", "",
          "The second run's logs or id; without it, the one id is compared with its usual run",
          &after_.argument},
         {"--db", "FILE", "Take both runs from this database", &db_},
         {"--before-id", "ID", "The DAG to take, if BEFORE has several", &before_.id},
         {"--after-id", "ID", "The DAG to take, if AFTER has several", &after_.id},
         FormatOption(&format_)});
    remote_.AddTo(&options, nullptr);
    return {"diff",
            "Show why a run was slower or faster than another",
            {"tezlens diff monday.log tuesday.log",
             "tezlens diff --db runs.db dag_1700000000000_0001_1 dag_1700000000000_0007_1",
             "tezlens diff --db runs.db dag_1700000000000_0007_1"},
            options};
  }

  ExitCode Run() override {
    CheckOptions();
    sharer_ = share_.sharer();
    after_.argument.empty() ? PairWithUsualRuns() : PairBothSides();
    if (format_ == "json") {
      JsonWriter json(std::cout);
      json.BeginObject().Member("format_version", kJsonFormatVersion);
      WriteRuns(json, pairs_);
      json.Key("vertices").BeginArray();
      for (const RunPair& pair : pairs_) WriteDiff(json, *pair.before, *pair.after);
      json.EndArray().EndObject();
    } else {
      for (const RunPair& pair : pairs_)
        PrintDiff(std::cout << (&pair == &pairs_.front() ? "" : "\n"), pair);
    }
    for (const RunPair& pair : pairs_) {
      for (const std::string& unlikeness : Unlikenesses(*pair.before, *pair.after))
        PrintNote("warning: " + unlikeness);
    }
    if (!left_out_.empty()) PrintNote(left_out_);
    return after_.logs.Finish(before_.logs.Finish());
  }

 private:
  void CheckOptions() const {
    std::string cause;
    if (!db_.empty()) {
      if (!before_.id.empty() || !after_.id.empty())
        cause = "with --db, BEFORE and AFTER are the ids";
    } else if (after_.argument.empty()) {
      cause = "AFTER is missing; only with --db is one run compared with its usual run";
    } else if (before_.argument == "-" && after_.argument == "-") {
      cause = "only one run can come from stdin";
    }
    if (!cause.empty())
      throw Error("cannot understand the command line", cause, "tezlens diff --help", kExitUsage);
  }

  void AddPair(const Dag& before, const Dag& after, size_t earlier_runs = 0) {
    Dag whole_before = before_.WithTasks(before);
    Dag whole_after = after_.WithTasks(after);
    if (sharer_ == nullptr) {
      pairs_.push_back({&before, &after, RunDiff(whole_before, whole_after), earlier_runs});
      return;
    }
    whole_before = sharer_->Shared(whole_before);
    whole_after = sharer_->Shared(whole_after);
    pairs_.push_back({&shared_.emplace_back(sharer_->Shared(before)),
                      &shared_.emplace_back(sharer_->Shared(after)),
                      RunDiff(whole_before, whole_after), earlier_runs, true});
  }

  void PairBothSides() {
    before_.Read(db_, remote_);
    after_.Read(db_, remote_);
    for (const auto& [a, b] : PairDags(before_.dags, after_.dags)) AddPair(*a, *b);
    const std::string remedy =
        db_.empty() ? "choose with --before-id and --after-id; tezlens list shows ids"
                    : "give two DAG ids; tezlens list shows them";
    if (pairs_.empty()) {
      throw Error("cannot tell which DAGs to compare",
                  fmt::format("the first run has {} and the second {}, with no query in common",
                              Counted(std::ssize(before_.dags), "DAG"), after_.dags.size()),
                  remedy, kExitUsage);
    }
    const int64_t left =
        std::ssize(before_.dags) + std::ssize(after_.dags) - 2 * std::ssize(pairs_);
    if (left > 0)
      left_out_ = fmt::format("left out {} with no counterpart; {}", Counted(left, "DAG"), remedy);
  }

  void PairWithUsualRuns() {
    std::swap(before_.argument, after_.argument);
    after_.Read(db_, remote_);
    before_.database = after_.database;
    // The pairs point into it.
    before_.dags.reserve(after_.dags.size());
    for (const Dag& dag : after_.dags) {
      std::vector<TimedRun> earlier = EarlierRuns(*after_.database, dag);
      if (earlier.empty()) continue;
      if (auto like = LikeRuns(earlier, TimedRun(dag)); like.size() >= kFewestRuns)
        earlier = std::move(like);
      before_.Add(FindUsualRun(earlier, TimedRun(dag)).run->dag_id);
      if (before_.dags.size() > pairs_.size()) AddPair(before_.dags.back(), dag, earlier.size());
    }
    if (pairs_.empty()) throw NoUsualRun(after_.dags.front());
    if (const int64_t left = std::ssize(after_.dags) - std::ssize(pairs_); left > 0)
      left_out_ = fmt::format("left out {} with no earlier run", Counted(left, "DAG"));
  }

  Error NoUsualRun(const Dag& dag) const {
    const std::string what = "cannot tell the usual run of " + after_.argument;
    const std::string otherwise = ", or name the run to compare it with";
    if (RecurringId(dag) == 0 || !dag.when()) {
      return {what, dag.when() ? "its logs lack the query's text" : "its logs lack its start time",
              "ingest its hive.log or its Tez history" + otherwise, kExitNothingFound};
    }
    return {what, "too few runs: the database has no earlier run of this query that succeeded",
            "ingest the logs of earlier runs" + otherwise, kExitNothingFound};
  }

  Side before_;
  Side after_;
  RemoteOptions remote_;
  ShareOptions share_;
  Sharer* sharer_ = nullptr;
  std::deque<Dag> shared_;  ///< What the pairs point to under --share.
  std::string db_;
  std::string format_;
  std::vector<RunPair> pairs_;
  std::string left_out_;
};

const RegisterCommand<Diff> kDiff;

}  // namespace
}  // namespace tezlens

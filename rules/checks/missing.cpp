#include "rules/checks/missing.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/checks/chain.h"

namespace tezlens {
namespace {

constexpr std::string_view kAmAtInfo =
    "# If the AM's whole log lacks it too, before the session's first query:\n"
    "SET tez.am.log.level=INFO;";

constexpr std::string_view kPrunerAtDebug =
    "# hive-log4j2.properties; also add Pruner and Scans to its `loggers` line\n"
    "logger.Pruner.name = org.apache.hadoop.hive.ql.optimizer.ppr.PartitionPruner\n"
    "logger.Pruner.level = DEBUG\n"
    "logger.Scans.name = org.apache.hadoop.hive.ql.optimizer.GenMapRedUtils\n"
    "logger.Scans.level = DEBUG\n"
    "# Hive 1 or older: hive-log4j.properties\n"
    "log4j.logger.org.apache.hadoop.hive.ql.optimizer.ppr.PartitionPruner=DEBUG\n"
    "log4j.logger.org.apache.hadoop.hive.ql.optimizer.GenMapRedUtils=DEBUG";

std::string YarnLogs(const std::string& application) {
  return application.empty()
             ? "yarn logs -applicationId ID > am.log   # ID: yarn application -list -appStates ALL"
             : fmt::format("yarn logs -applicationId {0} > {0}.log", application);
}

bool ReadsPartitions(const Vertex& vertex) {
  return std::ranges::any_of(vertex.inputs, [](const Input& input) {
    return std::ranges::any_of(
        input.paths, [](const std::string& path) { return path.find('=') != std::string::npos; });
  });
}

/// True also where Hive's account of the scan shows that it has no filter. Without that account, a
/// pruning cites the AM's count of directories.
bool KnowsFilter(const Vertex& vertex) {
  return std::ranges::any_of(vertex.pruning, [&](const Pruning& pruning) {
    const auto cited = [&](const Input& in) {
      return in.directories.at.Cite() == pruning.at.Cite();
    };
    return pruning.kind == Pruning::kCompile &&
           (!pruning.filter.empty() || std::ranges::none_of(vertex.inputs, cited));
  });
}

void Add(std::vector<MissingFact>& missing, MissingFact fact, const Vertex& vertex) {
  auto known = std::ranges::find(missing, fact.what, &MissingFact::what);
  if (known == missing.end()) known = missing.insert(known, std::move(fact));
  if (!vertex.name.empty()) known->vertices.push_back(vertex.name);
}

}  // namespace

std::vector<MissingFact> MissingFactsOf(const Dag& dag) {
  const std::string am_log = YarnLogs(dag.application_id);
  std::vector<MissingFact> missing;
  if (dag.anonymous) missing.push_back({"the DAG's id", {}, am_log});
  if (dag.read_by_earlier_release) {
    missing.push_back(
        {"attempts, containers, counters and settings: an earlier release read its logs",
         {},
         "tezlens ingest --db FILE LOGS   # ingesting the same logs again fills them in"});
  }
  if (!dag.state) missing.push_back({"how the DAG ended", {}, am_log});
  for (const Vertex& vertex : dag.vertices) {
    for (const Gap& gap : vertex.gaps) {
      const bool in_am_log = gap.remedy == kGetAmLog;
      Add(missing,
          {.what = std::string(gap.line),
           .remedy = in_am_log ? am_log : std::string(gap.remedy),
           .setting = in_am_log ? kAmAtInfo : ""},
          vertex);
    }
    // A vertex that failed may never have started a task.
    if (vertex.tasks.value_or(0) > 0 && vertex.task_list.empty() && !vertex.failed())
      Add(missing, {"task times", {}, am_log}, vertex);
    if (ReadsPartitions(vertex) && !KnowsFilter(vertex)) {
      Add(missing,
          {"the partition filter, if the scan has one",
           {},
           "add hive.log as an input; Hive logs these lines only at DEBUG",
           kPrunerAtDebug},
          vertex);
    }
  }
  if (dag.sql.empty() && !dag.query_id.empty()) {
    missing.push_back({"the query's text",
                       {},
                       "add hive.log (or hiveserver2.log) as an input; by default it is "
                       "/tmp/$USER/hive.log on the host that compiled the query"});
  }
  return missing;
}

MissingFact MissingDags() {
  return {"a DAG's log, which shows its vertices", {}, YarnLogs(""), kAmAtInfo};
}

}  // namespace tezlens

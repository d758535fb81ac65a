#include "rules/checks/lacks.h"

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

void Add(std::vector<Lack>& lacks, Lack lack, const Vertex& vertex) {
  auto known = std::ranges::find(lacks, lack.what, &Lack::what);
  if (known == lacks.end()) known = lacks.insert(known, std::move(lack));
  if (!vertex.name.empty()) known->vertices.push_back(vertex.name);
}

}  // namespace

std::vector<Lack> LacksOf(const Dag& dag) {
  const std::string am_log = YarnLogs(dag.application_id);
  std::vector<Lack> lacks;
  if (dag.anonymous) lacks.push_back({"the DAG's id", {}, am_log});
  if (!dag.state) lacks.push_back({"how the DAG ended", {}, am_log});
  for (const Vertex& vertex : dag.vertices) {
    for (const Gap& gap : vertex.gaps) {
      const bool in_am_log = gap.remedy == kGetAmLog;
      Add(lacks,
          {.what = std::string(gap.line),
           .remedy = in_am_log ? am_log : std::string(gap.remedy),
           .setting = in_am_log ? kAmAtInfo : ""},
          vertex);
    }
    // A vertex that failed may never have started a task.
    if (vertex.tasks.value_or(0) > 0 && vertex.task_list.empty() && !vertex.failed())
      Add(lacks, {"task times", {}, am_log}, vertex);
    if (ReadsPartitions(vertex) && !KnowsFilter(vertex)) {
      Add(lacks,
          {"the partition filter, if the scan has one",
           {},
           "add hive.log as an input; Hive logs these lines only at DEBUG",
           kPrunerAtDebug},
          vertex);
    }
  }
  if (dag.sql.empty() && !dag.query_id.empty()) {
    lacks.push_back({"the query's text",
                     {},
                     "add hive.log (or hiveserver2.log) as an input; by default it is "
                     "/tmp/$USER/hive.log on the host that compiled the query"});
  }
  return lacks;
}

Lack LackOfDags() { return {"a DAG's log, which shows its vertices", {}, YarnLogs(""), kAmAtInfo}; }

}  // namespace tezlens

#include "rules/simulation/task_costs.h"

#include <algorithm>
#include <optional>

#include "rules/simulation/averages.h"

namespace tezlens::simulation {
namespace {

/// No hash table takes longer for a row.
constexpr double kMostMsForBroadcastRow = 0.05;
/// Hive takes about this long for a row, or for a hundred bytes.
constexpr double kUsualMsForRow = 0.003;

double Leaning(int lean, double least, double likely, double most) {
  return lean < 0 ? least : (lean > 0 ? most : likely);
}

/// A JVM's first task loads and compiles classes, as its start did, and suffers as much from other
/// JVMs that start beside it. Hive 4 has more of them.
double UsualWarmUp(const MeasuredRun& run, const Launch& launch) {
  return std::clamp((run.hive4 ? 1.7 : 1.3) * launch.start_ms, 500.0, 12'000.0);
}

double MsForSize(const std::vector<TaskSample>& tasks) {
  return MedianOf(tasks, [](const TaskSample& task) { return task.ms / std::max(task.size, 1.0); });
}

/// How many times the usual warm-up the first tasks took longer than their like in warm JVMs.
std::optional<double> WarmUpFactor(const MeasuredRun& run) {
  std::vector<double> factors;
  for (const MeasuredVertex& vertex : run.vertices) {
    const bool large_broadcast = vertex.broadcast_rows * kMostMsForBroadcastRow > 1000;
    std::vector<TaskSample> warm;
    for (const MeasuredTask& task : vertex.tasks) {
      if (task.launch < 0 && (task.loads || !large_broadcast))
        warm.push_back({task.size, task.ms - task.waited_ms});
    }
    if (warm.empty()) continue;
    const double rate = MsForSize(warm);
    for (const MeasuredTask& task : vertex.tasks) {
      if (task.launch < 0 || task.waited_ms > 0) continue;
      const double usual = UsualWarmUp(run, run.cluster.launches[task.launch]);
      // Long tasks differ by more than that for other reasons.
      if (rate * task.size < 5 * usual) factors.push_back((task.ms - rate * task.size) / usual);
    }
  }
  if (factors.empty()) return std::nullopt;
  return std::clamp(Median(factors), 0.0, 2.5);
}

Cluster WithWarmUp(const MeasuredRun& run, int lean) {
  const std::optional<double> seen = WarmUpFactor(run);
  const double factor = seen ? *seen * Leaning(lean, 0.75, 1, 1.25) : Leaning(lean, 0.5, 1, 1.5);
  Cluster cluster = run.cluster;
  for (Launch& launch : cluster.launches) launch.warm_up_ms = factor * UsualWarmUp(run, launch);
  cluster.later_launch.warm_up_ms = factor * UsualWarmUp(run, cluster.later_launch);
  for (const MeasuredVertex& vertex : run.vertices) {
    for (const MeasuredTask& task : vertex.tasks) {
      if (task.launch < 0) continue;
      double& warm_up_ms = cluster.launches[task.launch].warm_up_ms;
      warm_up_ms = std::min(warm_up_ms, Leaning(lean, 0.7, 0.9, 0.96) * task.ms);
    }
  }
  return cluster;
}

/// Each task's size, and its time without waiting and warm-up.
std::vector<TaskSample> NetTasks(const MeasuredVertex& vertex, const Cluster& cluster) {
  std::vector<TaskSample> tasks;
  tasks.reserve(vertex.tasks.size());
  for (const MeasuredTask& task : vertex.tasks) {
    const double warm_up_ms = task.launch < 0 ? 0 : cluster.launches[task.launch].warm_up_ms;
    tasks.push_back({task.size, task.ms - std::max(task.waited_ms, warm_up_ms)});
  }
  return tasks;
}

double LoadMs(const MeasuredVertex& vertex, const std::vector<TaskSample>& net, int lean) {
  if (vertex.broadcast_rows <= 0) return 0;
  std::vector<TaskSample> loading;
  std::vector<TaskSample> sharing;
  for (size_t i = 0; i < net.size(); ++i)
    (vertex.tasks[i].loads ? loading : sharing).push_back(net[i]);
  const double ms = MedianOf(loading, &TaskSample::ms);
  const double size = MedianOf(loading, &TaskSample::size);
  const double most = std::min(vertex.broadcast_rows * kMostMsForBroadcastRow, 0.95 * ms);
  if (!sharing.empty())
    return std::clamp((ms - MsForSize(sharing) * size) * Leaning(lean, 0.8, 1, 1.2), 0.0, most);
  // No counter times a hash table, so a row of it counts like one of the task's own.
  const double own_rows = vertex.rows / std::max<double>(net.size(), 1);
  const double by_rows = ms * vertex.broadcast_rows / (vertex.broadcast_rows + own_rows);
  return std::min(Leaning(lean, 0.2, 1, 3) * std::min(by_rows, most), most);
}

VertexCosts FitVertex(const MeasuredVertex& vertex, const Cluster& cluster,
                      const TaskSamples& earlier, int lean) {
  if (vertex.tasks.empty()) return {};
  std::vector<TaskSample> net = NetTasks(vertex, cluster);
  VertexCosts costs{.load_ms = LoadMs(vertex, net, lean)};
  for (size_t i = 0; i < net.size(); ++i) net[i].ms -= vertex.tasks[i].loads ? costs.load_ms : 0;
  const double usual_ms = std::max(MedianOf(net, &TaskSample::ms), 0.0);

  // An earlier run counts as much as this one, however many tasks it had.
  std::vector<TaskSample> samples = net;
  if (const auto more = earlier.find(vertex.vertex->name);
      more != earlier.end() && vertex.rows > 0) {
    for (const TaskSample& task : more->second) {
      // That run's hosts may have been busier or idler, and its JVMs colder.
      const double pace = 1.1 + 150 / std::max(task.ms, 100.0);
      for (const double ms : {task.ms / pace, task.ms * pace})
        samples.insert(samples.end(), (net.size() + 1) / 2, {task.size, ms});
    }
  }
  // A reducer sets up its shuffle and its merge as well.
  UsualCosts usual{
      std::clamp(0.01 * usual_ms, vertex.after.shuffled.empty() ? 170.0 : 230.0, 1000.0)};
  if (vertex.sized) usual.ms_for_size = vertex.rows > 0 ? kUsualMsForRow : kUsualMsForRow / 100;
  const double share = FixedShare(samples, SumOf(net, &TaskSample::size) / net.size(), usual, lean);
  costs.fixed_ms = share * std::max(SumOf(net, &TaskSample::ms), 0.0) / net.size();
  costs.variable_ms.reserve(net.size());
  for (const TaskSample& task : net) costs.variable_ms.push_back(task.ms - costs.fixed_ms);
  return costs;
}

}  // namespace

Costs FitCosts(const MeasuredRun& run, const TaskSamples& earlier, int lean) {
  Costs costs{.cluster = WithWarmUp(run, lean)};
  for (const MeasuredVertex& vertex : run.vertices)
    costs.vertices.push_back(FitVertex(vertex, costs.cluster, earlier, lean));
  return costs;
}

void AddSamples(const Dag& dag, TaskSamples& samples) {
  const MeasuredRun run = Measure(dag, RunSettings(dag, {}));
  const Costs costs = FitCosts(run, {}, 0);
  for (size_t v = 0; v < run.vertices.size(); ++v) {
    if (run.vertices[v].rows <= 0) continue;
    samples[run.vertices[v].vertex->name].push_back(
        {MedianOf(run.vertices[v].tasks, &MeasuredTask::size),
         costs.vertices[v].fixed_ms + Median(costs.vertices[v].variable_ms)});
  }
}

}  // namespace tezlens::simulation

#include "rules/tuning/lasting_fixes.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/advice/reducer_model.h"
#include "rules/model/java.h"
#include "rules/path/critical_path.h"
#include "rules/simulation/averages.h"
#include "rules/simulation/division.h"
#include "rules/units.h"

namespace tezlens::tuning {
namespace {

using simulation::Forecaster;
using simulation::MeasuredTask;
using simulation::MeasuredVertex;

std::string InputOf(const Vertex& scan) {
  const bool named = scan.inputs.size() == 1 && !scan.inputs[0].table.empty();
  return named ? scan.inputs[0].table : "the input of " + scan.name;
}

std::string Statistics(const Forecaster& forecaster, const MeasuredVertex& reducer) {
  const Vertex& vertex = *reducer.vertex;
  if (!IsReducer(vertex)) return "";
  const ReducerModel model(vertex, forecaster.settings().known());
  const std::optional<Estimate>& planned = model.logged().planned_bytes;
  const int64_t came = vertex.counters.shuffle_bytes.value_or(0);
  const bool estimated =
      vertex.reduction.origin == Reduction::Origin::kEstimated ||
      (vertex.reduction.origin == Reduction::Origin::kUnknown && vertex.tasks > 1 &&
       forecaster.settings().QueryNumber<int64_t>(kReducersKey).value_or(-1) <= 0);
  if (!estimated || !planned || came / 2 < planned->high) return "";
  return fmt::format(
      "Hive expected at most {} for {}, but {} came. Run ANALYZE TABLE ... COMPUTE STATISTICS FOR "
      "COLUMNS on the query's tables, so that it plans enough reducers by itself.",
      HumanBytes(planned->high), vertex.name, HumanBytes(came));
}

std::string Compaction(const Forecaster&, const MeasuredVertex& scan) {
  constexpr int64_t kSmallFile = 4 << 20;
  constexpr int64_t kFilesForTask = 50;
  const int64_t files = scan.vertex->input_files.value_or(0);
  const double bytes = SumOf(scan.tasks, &MeasuredTask::bytes);
  if (files < kFilesForTask * std::ssize(scan.tasks) || bytes <= 0 || bytes / files > kSmallFile)
    return "";
  return fmt::format(
      "{} opens {} of {} on average, and no setting saves that. Compact {} into fewer files.",
      scan.vertex->name, Counted(files, "file"), HumanBytes(java::Cast<int64_t>(bytes / files)),
      InputOf(*scan.vertex));
}

std::string SplittableFormat(const Forecaster& forecaster, const MeasuredVertex& scan) {
  const Vertex& vertex = *scan.vertex;
  if (IsReducer(vertex) || vertex.orc || !vertex.preferred_split_size) return "";
  // Hive cuts a file no finer than the preferred size, or a slot's share of the input.
  const double bytes = SumOf(scan.tasks, &MeasuredTask::bytes);
  const double cut_bytes =
      std::max<double>(*vertex.preferred_split_size,
                       bytes / std::max<int64_t>(vertex.available_slots.value_or(1), 1));
  const std::vector<double> whole = WholeSplitShares(scan, 1.5 * cut_bytes);
  if (whole.empty() || whole[0] * forecaster.run().capacity.Containers().best < 2) return "";
  return fmt::format(
      "One task of {} reads {:.0f}% of the input as a single split, as it must a gzip file. "
      "Rewrite {} "
      "as ORC or Parquet, or as more files.",
      vertex.name, 100 * whole[0], InputOf(vertex));
}

std::string HotKey(const Forecaster& forecaster, const MeasuredVertex& reducer) {
  if (!IsReducer(*reducer.vertex)) return "";
  const simulation::MeasuredRun& run = forecaster.run();
  const std::vector<double> hot = HotKeyShares(reducer);
  if (hot.empty() || hot[0] * run.capacity.Containers().best < 2) return "";
  std::string advice = fmt::format(
      "About {:.0f}% of the input of {} goes to one task, and more reducers do not divide a key. "
      "Filter that key out, or treat it apart.",
      100 * hot[0], reducer.vertex->name);
  if (reducer.after.shuffled.size() != 2) return advice;
  const auto bytes = [&](size_t v) {
    return run.vertices[v].vertex->counters.output_bytes.value_or(INT64_MAX);
  };
  const size_t small = std::ranges::min(reducer.after.shuffled, {}, bytes);
  // A hash table takes several times the size of its rows, and gets a third of the container.
  if ((bytes(small) >> 20) >= run.capacity.request_mb().value_or(0) / 16) return advice;
  return advice + fmt::format(
                      " If this is a join, a map join would avoid the shuffle, as {} sends only "
                      "{}. That needs "
                      "hive.auto.convert.join=true, and {} above Hive's estimate in EXPLAIN.",
                      run.vertices[small].vertex->name, HumanBytes(bytes(small)), kMapJoinSizeKey);
}

std::string LargeBroadcast(const Forecaster&, const MeasuredVertex& vertex) {
  constexpr double kManyRows = 500'000;
  const int64_t loads = std::ranges::count(vertex.tasks, true, &MeasuredTask::loads);
  if (loads < 2 || vertex.broadcast_rows < std::max(kManyRows, vertex.rows / vertex.tasks.size()))
    return "";
  return fmt::format(
      "{} of {} each build the same hash table of {}. Filter the join's small side, or refresh the "
      "statistics and lower {} until EXPLAIN shows a shuffle join.",
      Counted(loads, "task"), vertex.vertex->name,
      Counted(java::Cast<int64_t>(vertex.broadcast_rows), "row"), kMapJoinSizeKey);
}

constexpr std::pair<std::string_view, std::string (*)(const Forecaster&, const MeasuredVertex&)>
    kFixes[] = {{"statistics", Statistics},
                {"compaction", Compaction},
                {"splittable-format", SplittableFormat},
                {"hot-key", HotKey},
                {"large-broadcast", LargeBroadcast}};

}  // namespace

std::vector<LastingFix> LastingFixes(const Forecaster& forecaster) {
  const Dag& dag = forecaster.dag();
  std::vector<LastingFix> fixes;
  for (const MeasuredVertex& vertex : forecaster.run().vertices) {
    if (vertex.tasks.empty() ||
        PathMsOf(dag, vertex.vertex->name) < dag.duration_ms.value_or(0) / 5)
      continue;
    for (const auto& [kind, advise] : kFixes) {
      if (std::string advice = advise(forecaster, vertex); !advice.empty())
        fixes.push_back({kind, vertex.vertex->name, std::move(advice)});
    }
  }
  return fixes;
}

}  // namespace tezlens::tuning

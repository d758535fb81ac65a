#include "rules/diff/usual.h"

#include <re2/re2.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "rules/diff/time.h"
#include "rules/shape.h"

namespace tezlens {
namespace {

/// The folder above a table's own. One that is named for a day or a run loses its digits.
std::string DatabaseOf(const Input& input) {
  if (input.paths.empty() || input.table.empty()) return "";
  std::string_view path = input.paths.front();
  path = path.substr(0, path.substr(0, path.find('=')).rfind("/" + input.table));
  std::string folder(path.substr(path.rfind('/') + 1));
  static const RE2 kDated(R"(\d{4}|^\d+$)", RE2::Latin1);
  if (RE2::PartialMatch(folder, kDated))
    std::erase_if(folder, [](char c) { return c >= '0' && c <= '9'; });
  return folder;
}

bool IsLike(const TimedRun& a, const TimedRun& b, double data_ratio) {
  // Sizes far below this take no time, however they compare.
  constexpr double kLittleBytes = 1 << 20;
  // A log may lack a scan, or pruning may have left it nothing to read.
  const bool same_tables = std::ranges::includes(a.databases, b.databases) ||
                           std::ranges::includes(b.databases, a.databases);
  if (a.llap != b.llap || !same_tables) return false;
  if (!a.bytes_read || !b.bytes_read) return true;
  const auto [less, more] = std::minmax(*a.bytes_read, *b.bytes_read);
  return static_cast<double>(more) <= data_ratio * std::max<double>(less, kLittleBytes);
}

}  // namespace

uint64_t RecurringId(const Dag& dag) {
  std::string key = ShapeOf(dag);
  if (key.empty()) return 0;
  if (const size_t stage = dag.name.rfind("(Stage-"); stage != std::string::npos)
    key += dag.name.substr(stage);
  // The last DAG is not known by its vertices, since another plan is a common cause of slowness.
  if (!dag.stands_for_query) {
    for (const Vertex& vertex : dag.vertices) key.append("\n").append(vertex.name);
  }
  return StableHash(key);
}

bool IsTimedSuccess(const Dag& dag) {
  return dag.state == "SUCCEEDED" && !dag.outcome.unsuccessful() && dag.duration_ms && dag.when();
}

TimedRun::TimedRun(const Dag& dag)
    : dag_id(dag.id),
      when(dag.when().value_or(0)),
      dag_ms(Summable(dag.duration_ms.value_or(0))),
      bytes_read(dag.counters.bytes_read) {
  for (const Vertex& vertex : dag.vertices) {
    llap |= vertex.llap;
    for (const Input& input : vertex.inputs) {
      if (const std::string database = DatabaseOf(input); !database.empty())
        databases.push_back(StableHash(database));
    }
  }
  std::ranges::sort(databases);
  databases.erase(std::ranges::unique(databases).begin(), databases.end());
  if (!dag.stands_for_query || !HasAllPhases(dag)) return;
  phases_ms = 0;
  for (const QueryPhase& phase : dag.query_phases) *phases_ms += Summable(phase.duration_ms);
}

std::vector<TimedRun> LikeRuns(std::span<const TimedRun> earlier, const TimedRun& later,
                               double data_ratio) {
  std::vector<TimedRun> like;
  for (const TimedRun& run : earlier) {
    if (IsLike(run, later, data_ratio)) like.push_back(run);
  }
  return like;
}

UsualRun FindUsualRun(std::span<const TimedRun> earlier, const TimedRun& later) {
  const bool with_phases = later.phases_ms && std::ranges::all_of(earlier, [](const TimedRun& run) {
                             return run.phases_ms.has_value();
                           });
  const auto time = [&](const TimedRun& run) {
    return run.dag_ms + (with_phases ? *run.phases_ms : 0);
  };
  std::vector<const TimedRun*> by_time;
  for (const TimedRun& run : earlier) by_time.push_back(&run);
  std::ranges::sort(by_time, {},
                    [&](const TimedRun* run) { return std::tuple(time(*run), run->when); });
  const TimedRun* median = by_time[by_time.size() / 2];
  return {median, time(*median), time(later)};
}

}  // namespace tezlens

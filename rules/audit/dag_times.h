#pragma once

// What the rules about time share: which part of the critical path each vertex and task makes up,
// how many containers the DAG could have, and why its slow tasks were slow.

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "rules/audit/peers.h"

namespace tezlens {

/// A wait for a container that is shorter than this is YARN's heartbeat and Tez's wait for a good
/// place, and no sign of a full queue.
constexpr int64_t kAllocationMs = 3000;

/// A host's tasks beside like ones on other hosts.
struct HostTally {
  int64_t compared = 0;
  int64_t lagging = 0;
  double ms = 0;
  double expected_ms = 0;

  void Add(const PeerComparison& comparison);
};

/// A vertex's part of the critical path.
struct PathTime {
  double splits_ms = 0;
  double queue_ms = 0;  ///< Waits for YARN that took kAllocationMs or more.
  double run_ms = 0;
  double retry_ms = 0;  ///< Without the attempts that were lost with the AM.
  /// Waits for new containers and their launches, after the DAG's first task had ended.
  double relaunch_ms = 0;
  int64_t relaunches = 0;
  std::map<int64_t, double> run_ms_by_task;
};

struct VertexTimes {
  const Vertex* vertex = nullptr;
  TaskTimes times;
  std::vector<PeerComparison> comparisons;  ///< In the order of `times.tasks`.
  std::map<std::string_view, HostTally> hosts;
  PathTime path;
  int64_t peak = 1;     ///< The most tasks that worked at once.
  Number container_mb;  ///< As granted, or else as asked for.

  const PeerComparison& ComparisonOf(const TimedTask& timed) const;
  /// How much of the critical path the task makes up.
  double OnPath(const TimedTask& timed) const;
};

enum class Slowness {
  kLikeItsPeers,  ///< Other tasks that started as it did took as long.
  kMoreData,
  kHost,
  kGc,
  kIdle,  ///< It had like work, and used little more CPU than its peer.
  kUnexplained,
};

/// Points into the DAG, which must have its tasks.
class DagTimes {
 public:
  explicit DagTimes(const Dag& of);
  DagTimes(const DagTimes&) = delete;
  DagTimes& operator=(const DagTimes&) = delete;

  /// True if the host's tasks in this vertex are slow because of the host.
  bool IsSlowHost(const VertexTimes& timing, std::string_view host) const;
  Slowness WhySlow(const VertexTimes& timing, const TimedTask& timed) const;
  /// The mean number of tasks, of any vertex, that worked in that period.
  double MeanBusy(int64_t from, int64_t to) const;

  const Dag& dag;
  /// The DAG's time, or else from its first task's being scheduled to the last logged end.
  std::optional<int64_t> ms;
  std::optional<int64_t> last_event_at;
  /// False if the log gives no critical path. Each vertex's own time then stands in for its part.
  bool has_path = false;
  int64_t peak = 0;  ///< The most containers that its attempts held at once.
  /// True if some task waited so long for a container that `peak` is all that the DAG could get.
  bool was_full = false;
  int64_t new_containers = 0;  ///< Those launched for this DAG.
  /// What a new JVM adds to its first task: no more than the shortest such task took.
  int64_t warm_up_ms = 0;
  /// The critical path's waits for a container while the session held an idle one.
  double idle_wait_ms = 0;
  const PathSegment* longest_idle_wait = nullptr;
  /// The part of the path that went on a restart of the AM, and on the attempts lost with it.
  double restart_ms = 0;
  std::vector<VertexTimes> vertices;  ///< In the order of the DAG's.
  std::map<std::string_view, HostTally> hosts;

 private:
  /// The attempts that were the first of a JVM, in order of address.
  std::vector<const Attempt*> MeasureAttempts();
  void DividePath();
  bool WaitedForYarn(const PathSegment& wait, const VertexTimes& timing) const;
};

/// True for an attempt that failed or was killed, but not by a restart of the AM.
bool CameToNothing(const Attempt& attempt);

/// True for the DAG that starts a new session's containers, which is no query.
bool IsPrewarm(const Dag& dag);

}  // namespace tezlens

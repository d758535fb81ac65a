#pragma once

// The critical path in a few parts, and the time that its query spent around the DAG.

#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// All segments of one phase. Split generation, runs and retries are told apart by vertex.
/// So are the waits for a container in which the session held an idle one.
struct PathPart {
  PathSegment::Phase phase = PathSegment::kUnknown;
  const Vertex* vertex = nullptr;
  bool beside_idle = false;
  int64_t duration_ms = 0;
  std::vector<const PathSegment*> segments;
};

/// In the order in which they began. They point into `dag`.
std::vector<PathPart> PartsOfPath(const Dag& dag);

struct OuterPhase {
  std::string name;  ///< A QueryPhase's, or one of the next two.
  int64_t duration_ms = 0;
  bool after = false;  ///< It came after the DAG.
  Position at;
};

/// YARN had the session's application, and had not yet started its AM.
constexpr std::string_view kAmWait = "am_wait";
/// From the AM's launch until it got the DAG. Only where Hive's own phases are not logged.
constexpr std::string_view kAmStart = "am_start";

struct OuterTime {
  std::vector<OuterPhase> phases;  ///< Each name once before the DAG, and once after.
  bool shared = false;             ///< The query ran other DAGs too, and these phases are of all.
  bool whole = false;              ///< With the DAG, they cover the query.

  int64_t duration_ms() const;
};

OuterTime TimeAround(const Dag& dag);

}  // namespace tezlens

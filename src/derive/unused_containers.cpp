#include "src/derive/unused_containers.h"

#include <algorithm>

#include "rules/path/timeline.h"
#include "src/derive/containers.h"

namespace tezlens {

void LoadUnusedContainers(Scopes& scopes, Dag& dag) {
  // A long session has many containers, and a short wait is only YARN's heartbeat.
  constexpr int64_t kLongWaitMs = 3000;
  const bool waited = std::ranges::any_of(dag.critical_path, [](const PathSegment& segment) {
    return segment.phase == PathSegment::kContainerWait && segment.duration_ms >= kLongWaitMs;
  });
  if (!waited || dag.application_id.empty()) return;
  for (const std::string& key : scopes.KeysUnder(dag.application_id + "/containers/")) {
    const auto slice = scopes.Containers(key);
    for (const YarnContainer& container : slice->containers) {
      if (container.launched_at && container.launched_at < dag.started_at &&
          container.stopped_at > dag.started_at && FindContainer(dag, container.id) == nullptr)
        dag.unused_containers.push_back(container);
    }
  }
}

}  // namespace tezlens

#include "rules/path/memory.h"

#include <algorithm>
#include <unordered_map>

#include "rules/model/java.h"
#include "rules/path/timeline.h"

namespace tezlens {
namespace {

struct Held {
  int64_t from = 0;
  int64_t to = 0;
  std::optional<int64_t> requested_mb;
};

}  // namespace

std::optional<int64_t> MemoryMbSeconds(const Dag& dag) {
  if (dag.vertices.empty()) return std::nullopt;
  std::unordered_map<std::string_view, Held> containers;
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.llap || (vertex.tasks != 0 && !vertex.failed() && !HasTaskTimes(vertex)))
      return std::nullopt;
    for (const Task& task : vertex.task_list) {
      if (task.attempts.empty() && task.state == "SUCCEEDED") return std::nullopt;
      for (const Attempt& attempt : task.attempts) {
        if (!attempt.started_at) continue;
        if (attempt.container_id.empty()) return std::nullopt;
        const Held own = {attempt.allocated_at.value_or(*attempt.started_at),
                          attempt.finished_at.value_or(*attempt.started_at), vertex.task_memory_mb};
        Held& held = containers.try_emplace(attempt.container_id, own).first->second;
        held = {std::min(held.from, own.from), std::max(held.to, own.to),
                std::max(held.requested_mb, own.requested_mb)};
      }
    }
  }
  // A console names failed vertices, and shows nothing of what they used.
  if (containers.empty() && dag.unsuccessful()) return std::nullopt;
  const int64_t start = dag.started_at.value_or(0);
  const int64_t end = start + dag.duration_ms.value_or(0);
  double mb_ms = 0;
  for (auto& [id, held] : containers) {
    std::optional<int64_t> mb = held.requested_mb;
    if (const YarnContainer* container = FindContainer(dag, id)) {
      if (container->memory_mb) mb = container->memory_mb;
      held.from = std::min(held.from, container->launched_at.value_or(held.from));
      // One that is not seen to stop outlived the DAG, unless it died with an AM.
      const bool outlived = container->launched_at && dag.attempt.value_or(1) == 1;
      held.to = std::max(held.to, container->stopped_at.value_or(outlived ? end : held.to));
    }
    if (mb.value_or(0) <= 0) return std::nullopt;
    const int64_t ms = std::clamp(held.to, start, end) - std::clamp(held.from, start, end);
    mb_ms += static_cast<double>(mb.value_or(0)) * static_cast<double>(std::max<int64_t>(ms, 0));
  }
  return java::Cast<int64_t>(mb_ms / 1000);
}

}  // namespace tezlens

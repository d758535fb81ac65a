#include "src/derive/tasks.h"

#include <algorithm>

namespace tezlens {

std::vector<VertexTask> DeriveTasks(Scopes& scopes, Observations observations) {
  Lines lines;
  lines.reserve(observations.size());
  for (const Observation& line : observations) lines.push_back(&line);
  // Of each task the best source first, and of that the latest line.
  std::ranges::sort(lines, [](const Observation* a, const Observation* b) {
    return std::tie(a->id.vertex, a->id.task, a->origin, b) <
           std::tie(b->id.vertex, b->id.task, b->origin, a);
  });
  std::vector<VertexTask> tasks;
  tasks.reserve(lines.size() / 2);
  for (const Observation* line : lines) {
    if (tasks.empty() || tasks.back().vertex != line->id.vertex ||
        tasks.back().task.index != line->id.task) {
      tasks.push_back({line->id.vertex, {.index = line->id.task, .at = scopes.At(*line)}});
    }
    Task& task = tasks.back().task;
    Default(task.scheduled_at, line->Number(Field::kScheduledAt));
    if (line->kind != Kind::kTaskFinished) continue;
    Default(task.state, line->Text(Field::kState));
    Default(task.started_at, line->Number(Field::kStartedAt));
    Default(task.finished_at, line->Number(Field::kFinishedAt));
    Default(task.bytes_read, line->Number(Field::kBytesRead));
    Default(task.split_bytes, line->Number(Field::kSplitBytes));
    Default(task.shuffle_bytes, line->Number(Field::kShuffleBytes));
  }
  return tasks;
}

}  // namespace tezlens

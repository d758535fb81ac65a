#include "src/derive/tasks.h"

#include <algorithm>

namespace tezlens {
namespace {

std::optional<int64_t>* PlaceOf(Field field, Task& task) {
  switch (field) {
    case Field::kScheduledAt:
      return &task.scheduled_at;
    case Field::kStartedAt:
      return &task.started_at;
    case Field::kFinishedAt:
      return &task.finished_at;
    case Field::kBytesRead:
      return &task.bytes_read;
    case Field::kSplitBytes:
      return &task.split_bytes;
    case Field::kShuffleBytes:
      return &task.shuffle_bytes;
    default:
      return nullptr;
  }
}

}  // namespace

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
    const bool finished = line->kind == Kind::kTaskFinished;
    if (finished) Default(task.state, line->Text(Field::kState));
    line->fields.ForEachNumber([&](Field field, int64_t number) {
      std::optional<int64_t>* const place = PlaceOf(field, task);
      if (place != nullptr && (finished || field == Field::kScheduledAt)) Default(*place, {number});
    });
  }
  return tasks;
}

}  // namespace tezlens

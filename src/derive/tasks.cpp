#include "src/derive/tasks.h"

#include <algorithm>

#include "src/derive/attempts.h"
#include "src/derive/slice_lines.h"

namespace tezlens {
namespace {

Task ReadTask(Scopes& scopes, TaskLines lines) {
  Task task{.index = lines.front()->id.task, .at = scopes.At(*lines.front())};
  for (const Observation* line : lines) {
    if (line->kind == EventKind::kTaskStarted)
      Default(task.scheduled_at, line->Number(Field::kScheduledAt));
    if (line->kind != EventKind::kTaskFinished) continue;
    scopes.Default(task.state, *line, Field::kState);
    Default(task.started_at, line->Number(Field::kStartedAt));
    Default(task.finished_at, line->Number(Field::kFinishedAt));
    Default(task.bytes_read, line->Number(Field::kBytesRead));
    Default(task.split_bytes, line->Number(Field::kSplitBytes));
    Default(task.shuffle_bytes, line->Number(Field::kShuffleBytes));
  }
  return task;
}

/// Tez times a task from the start of its first attempt, though nothing runs between a failed
/// attempt, or one that died with its AM, and the next.
void TimeByFinalAttempt(Task& task, TaskLines lines) {
  // A speculative attempt may start last and lose, so the winner is the one that Tez names.
  const EventKind naming =
      task.state == "SUCCEEDED" ? EventKind::kTaskFinished : EventKind::kAttemptStarted;
  std::optional<int64_t> attempt;
  for (const Observation* line : lines) {
    if (line->kind == naming) attempt = std::max(attempt, line->Number(Field::kTaskAttempt));
  }
  if (!attempt) return;
  task.retried = true;
  task.scheduled_at = task.started_at = std::nullopt;
  for (const Observation* line : lines) {
    if (line->kind == EventKind::kAttemptStarted && line->Number(Field::kTaskAttempt) == attempt)
      Default(task.started_at, line->Number(Field::kStartedAt));
  }
}

}  // namespace

std::vector<Task> DeriveTasks(Scopes& scopes, Observations observations) {
  const Lines lines = LinesOfSlice(observations, SliceOrder::kTasks);
  std::vector<Task> tasks;
  tasks.reserve(lines.size() / 4 + 1);
  for (auto first = lines.begin(); first != lines.end();) {
    const auto end = std::find_if(first, lines.end(), [&](const Observation* line) {
      return line->id.vertex != (*first)->id.vertex || line->id.task != (*first)->id.task;
    });
    Task& task = tasks.emplace_back(ReadTask(scopes, {first, end}));
    task.vertex = (*first)->id.vertex;
    task.first_scheduled_at = task.scheduled_at;
    task.first_started_at = task.started_at;
    TimeByFinalAttempt(task, {first, end});
    task.attempts = DeriveAttempts(scopes, {first, end});
    first = end;
  }
  return tasks;
}

}  // namespace tezlens

#include "src/derive/attempts.h"

#include <algorithm>

namespace tezlens {
namespace {

AttemptId AttemptIdOf(std::string_view text) {
  const std::optional<TezId> id = text.starts_with("attempt_") ? TezId::Parse(text) : std::nullopt;
  if (!id) return {};
  return {id->vertex, id->task, static_cast<int32_t>(TaskAttemptOf(text))};
}

std::vector<DataEvent> DataEventsOf(std::string_view text) {
  std::vector<DataEvent> events;
  while (const std::optional<int64_t> time = TakeInteger(text)) {
    const std::string_view producer = text.substr(0, text.find(' '));
    if (*time > 0) events.push_back({AttemptIdOf(producer), *time});
    text.remove_prefix(std::min(producer.size() + 1, text.size()));
  }
  return events;
}

/// An attempt is known by its number and its start, which all of its lines have unless it never
/// started.
Attempt& AttemptOf(const Observation& line, std::vector<Attempt>& attempts) {
  const auto number = static_cast<int32_t>(line.Number(Field::kTaskAttempt).value_or(0));
  const std::optional<int64_t> started_at = line.Number(Field::kStartedAt);
  for (Attempt& known : attempts) {
    if (known.id.number == number && known.started_at == started_at) return known;
  }
  Attempt& added = attempts.emplace_back();
  added.id = {line.id.vertex, line.id.task, number};
  added.started_at = started_at;
  return added;
}

void ReadEnd(Scopes& scopes, const Observation& line, Attempt& attempt) {
  const std::string_view state = line.Text(Field::kState);
  // An attempt whose output is lost finishes a second time, and that is how it ended.
  if (attempt.state.empty() || (attempt.state == "SUCCEEDED" && IsUnsuccessful(state))) {
    attempt.state = scopes.Shared(state);
    attempt.diagnostics = {};
    attempt.at = scopes.At(line);
  }
  if (state == attempt.state) {
    scopes.Default(attempt.termination_cause, line, Field::kTerminationCause);
    scopes.Default(attempt.diagnostics, line, Field::kDiagnostics);
  }
  Default(attempt.finished_at, line.Number(Field::kFinishedAt));
  Default(attempt.scheduled_at, line.Number(Field::kScheduledAt));
  Default(attempt.allocated_at, line.Number(Field::kAllocatedAt));
  if (!attempt.counters) attempt.counters = CounterListOf(scopes, line);
  if (line.origin != Origin::kHistory) return;
  Default(attempt.caused_by, AttemptIdOf(line.Text(Field::kCausedBy)));
  if (attempt.data_events.empty())
    attempt.data_events = DataEventsOf(line.Text(Field::kDataEvents));
}

/// From Tez 0.9 the AM's log has a successful attempt's counters on its task's line alone. They
/// outrank a history's, which leaves out those that are 0.
void TakeTasksCounters(Scopes& scopes, const Observation& line, std::vector<Attempt>& attempts) {
  if (line.Text(Field::kState) != "SUCCEEDED") return;
  const int64_t number = line.Number(Field::kTaskAttempt).value_or(0);
  const auto from = line.Number(Field::kStartedAt);
  const auto to = line.Number(Field::kFinishedAt);
  const auto winner = std::find_if(attempts.rbegin(), attempts.rend(), [&](const Attempt& a) {
    return a.id.number == number && a.started_at && a.started_at >= from && a.started_at <= to;
  });
  const std::optional<int64_t> names = line.Number(Field::kCounterNames);
  if (winner != attempts.rend() && names && winner->counters.names_id != names)
    winner->counters = CounterListOf(scopes, line);
}

/// Before Tez 0.7.1 only the task's own line says when its first attempt began to wait.
void TakeTasksSchedule(const Observation& line, std::vector<Attempt>& attempts) {
  const std::optional<int64_t> scheduled_at = line.Number(Field::kScheduledAt);
  for (Attempt& attempt : attempts) {
    if (attempt.id.number != 0 ||
        (attempt.started_at ? attempt.started_at : attempt.finished_at) < scheduled_at)
      continue;
    return Default(attempt.scheduled_at, scheduled_at);
  }
}

}  // namespace

std::vector<Attempt> DeriveAttempts(Scopes& scopes, TaskLines lines) {
  std::vector<Attempt> attempts;
  for (const Observation* line : lines) {
    if (line->kind != EventKind::kAttemptStarted && line->kind != EventKind::kAttemptFinished)
      continue;
    Attempt& attempt = AttemptOf(*line, attempts);
    if (line->kind == EventKind::kAttemptFinished) ReadEnd(scopes, *line, attempt);
    scopes.Default(attempt.host, *line, Field::kHost);
    scopes.Default(attempt.container_id, *line, Field::kContainer);
    if (!attempt.at.source) attempt.at = scopes.At(*line);
  }
  std::ranges::sort(attempts, {}, [](const Attempt& a) {
    return std::pair(a.started_at ? a.started_at : a.finished_at, a.id.number);
  });
  for (const Observation* line : lines) {
    if (line->kind == EventKind::kTaskFinished) TakeTasksCounters(scopes, *line, attempts);
    if (line->kind == EventKind::kTaskStarted) TakeTasksSchedule(*line, attempts);
  }
  return attempts;
}

}  // namespace tezlens

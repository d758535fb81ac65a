#include "src/derive/application.h"

#include <algorithm>

namespace tezlens {

Application::Application(Scopes& scopes, Observations observations) {
  for (const Observation& line : observations) {
    if (ScopeOf(line.kind) != EventScope::kApplication) continue;
    Default(version_, line.Text(Field::kVersion));
    Default(user_, line.Text(Field::kUser));
    custom_scheduler_ |= line.kind == EventKind::kCustomScheduler;
    if (line.kind == EventKind::kAmCreated && line.Time())
      starts_.emplace_back(line.time, line.id.attempt);
    if (line.kind == EventKind::kHeadroom) {
      readings_.push_back({scopes.NumberOf(line, Field::kHeadroomMb), line.Time(),
                           line.id.attempt >= 0 ? std::optional<int64_t>(line.id.attempt)
                                                : AttemptAt(line.Time())});
    } else if (line.kind == EventKind::kSessionSettings) {
      (line.origin == Origin::kAmLog ? scheduler_settings_ : configuration_) = &line;
    } else if (line.kind == EventKind::kAmLaunched && line.id.attempt == 1) {
      Update(submitted_at_, scopes.NumberOf(line, Field::kSubmittedAt));
      Update(launched_at_, scopes.NumberOf(line, Field::kStartedAt));
    }
  }
}

std::optional<int64_t> Application::AttemptAt(std::optional<int64_t> time) const {
  std::optional<int64_t> attempt;
  for (const auto& [start, number] : starts_) {
    if (time && start <= *time && number >= 0) attempt = number;
  }
  return attempt;
}

void Application::FillHeadroom(const SplitTimes& times, bool restarted, Vertex& vertex) const {
  vertex.llap |= custom_scheduler_;
  std::optional<int64_t> attempt =
      times.attempt >= 0 ? std::optional<int64_t>(times.attempt) : AttemptAt(times.sized);
  if (restarted && attempt == 1) attempt.reset();
  restarted |= attempt > 1;
  const HeadroomReading* chosen = nullptr;
  for (const HeadroomReading& reading : readings_) {
    if (attempt && reading.attempt ? *reading.attempt != *attempt
                                   : restarted && reading.attempt.value_or(1) == 1)
      continue;
    const bool timed = times.sized && reading.clock_time;
    // A reading that came too late still explains why there were no slots.
    if (timed && *reading.clock_time > *times.sized &&
        (chosen != nullptr || vertex.available_slots != 0))
      continue;
    if (!timed && chosen != nullptr && *chosen->megabytes != 0 &&
        *chosen->megabytes != *reading.megabytes)
      return;
    chosen = &reading;
  }
  // Tez's own generator logs the headroom that it used.
  if (chosen == nullptr || vertex.headroom_mb.value_or(*chosen->megabytes) != *chosen->megabytes)
    return;
  Default(vertex.headroom_mb, chosen->megabytes);
  if (times.began && chosen->clock_time)
    vertex.headroom_age_ms = *times.began - *chosen->clock_time;
}

void Application::FillDag(Scopes& scopes, Dag& dag) const {
  Default(dag.tez_version, version_);
  Default(dag.user, user_);
  Default(dag.attempt, AttemptAt(dag.clock_time));
  dag.application_submitted_at = submitted_at_;
  dag.am_launched_at = launched_at_;
  for (const Observation* line : {scheduler_settings_, configuration_}) {
    if (line != nullptr) ReadSettings(scopes, *line, dag.session_settings);
  }
  dag.session_settings.whole = configuration_ != nullptr;
}

}  // namespace tezlens

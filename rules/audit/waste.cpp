#include "rules/audit/waste.h"

#include <algorithm>
#include <cmath>

#include "rules/units.h"

namespace tezlens {

bool Matters(const DagTimes& run, const Rule& rule, double wall_ms) {
  return wall_ms > 0 && wall_ms >= rule["seconds"] * kSecond &&
         wall_ms >= rule["dag_share"] * static_cast<double>(run.ms.value_or(0));
}

std::optional<Judgement> Dismissed(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (vertex.tasks.value_or(1) <= 0 || IsPrewarm(subject.dag)) return Judgement::NotApplicable();
  if (!subject.times.known) {
    const bool brief = vertex.duration_ms && !Matters(subject.run, rule, *vertex.duration_ms);
    return brief ? Judgement::Quiet() : Judgement::Unknown(kNoTaskTimes);
  }
  if (!Matters(subject.run, rule, subject.timing.path.run_ms)) return Judgement::Quiet();
  return std::nullopt;
}

bool HasTaskCounters(const Subject& subject) {
  const auto counted = std::ranges::count_if(subject.times.tasks, [](const TimedTask& timed) {
    const Attempt* attempt = timed.task->FinalAttempt();
    return attempt != nullptr && attempt->counters;
  });
  return counted > subject.times.timed / 2;
}

double ShuffledInputs(const Subject& subject) {
  const Vertex& vertex = subject.vertex;
  // Beside sorted inputs, a broadcast is fetched in no time to speak of.
  const auto sorted = std::ranges::count_if(subject.dag.edges, [&](const Edge& edge) {
    return edge.target == vertex.name && edge.movement == "SCATTER_GATHER";
  });
  return static_cast<double>(sorted > 0 ? sorted
                                        : std::max<int64_t>(std::ssize(vertex.upstream), 1));
}

Waste WasteInTasks(const Subject& subject, const std::function<double(const TimedTask&)>& lost_ms) {
  Waste waste;
  double most = 0;
  for (const TimedTask& timed : subject.times.tasks) {
    const double lost = std::clamp<double>(lost_ms(timed), 0, timed.ms);
    if (lost <= 0) continue;
    const double on_path = subject.timing.OnPath(timed) * lost / static_cast<double>(timed.ms);
    waste.task_ms += lost;
    waste.wall_ms += on_path;
    if (on_path <= most) continue;
    most = on_path;
    waste.worst = &timed;
  }
  return waste;
}

Waste WasteOfSlowTasks(const VertexTimes& timing, const std::vector<const TimedTask*>& slow,
                       bool shared) {
  std::vector<const TimedTask*> sorted = slow;
  std::ranges::sort(sorted);
  Waste waste;
  double end = 0;
  double end_without = 0;
  for (const PeerComparison& each : timing.comparisons) {
    auto ms = static_cast<double>(each.timed->ms);
    end = std::max<double>(end, each.timed->end());
    if (std::ranges::binary_search(sorted, each.timed)) {
      ms = std::min<double>(ms, shared ? each.peer_ms : each.expected_ms());
      waste.task_ms += each.timed->ms - ms;
      waste.worst = each.timed;
    }
    end_without = std::max(end_without, each.timed->from + ms);
  }
  // The slow tasks hold up the vertex's end, and keep containers from its later tasks.
  const double tail = end - end_without;
  const double each_container = waste.task_ms / static_cast<double>(timing.peak);
  waste.wall_ms = std::clamp(shared ? tail - each_container : std::max(tail, each_container), 0.0,
                             std::max(timing.path.run_ms, 0.0));
  if (shared) waste.task_ms = 0;
  return waste;
}

std::optional<Evidence> ContainersOf(const Subject& subject) {
  const DagTimes& run = subject.run;
  std::optional<Evidence> slots = SlotsOf(subject);
  // LLAP's tasks count as started while they wait for an executor.
  if (subject.vertex.llap || (slots && !run.was_full && slots->value >= run.peak)) return slots;
  if (!slots && run.peak <= subject.timing.peak && !run.was_full) return std::nullopt;
  return Recomputed("most containers at once", run.peak);
}

Spread IfSpread(const Subject& subject, int64_t containers, int64_t span_ms, double work_ms) {
  // Shorter tasks would be mostly overhead, and more than 16 times as many gain little more.
  constexpr double kShortestTaskMs = 2000;
  constexpr double kMostParts = 16;
  const TimedTask& last = *std::ranges::max_element(subject.times.tasks, {}, &TimedTask::end);
  const auto span = static_cast<double>(std::max<int64_t>(span_ms, 1));
  const double busy = subject.run.MeanBusy(last.end() - span_ms, last.end());
  const double idle = std::max(static_cast<double>(containers) - busy, 0.0);
  const double tasks = std::max(
      std::min(idle + work_ms / span, work_ms / std::max(kShortestTaskMs, span / kMostParts)), 1.0);
  // The new tasks need containers, and a JVM's warm-up is not shared.
  const double overhead =
      subject.timing.ComparisonOf(last).first_in_jvm ? kWarmUpAtMostMs : kShortestTaskMs;
  return {std::min(span, subject.timing.path.run_ms) - work_ms / tasks - overhead,
          java::Cast<int32_t>(std::round(tasks)), java::Cast<int64_t>(std::round(idle))};
}

void Charge(Finding& finding, const VertexTimes& timing, const Waste& waste) {
  finding.wasted_ms = java::Cast<int64_t>(std::max(waste.wall_ms, 0.0));
  if (waste.task_ms > 0 && timing.container_mb > 0)
    finding.wasted_mb_seconds = java::Cast<int64_t>(waste.task_ms / kSecond * *timing.container_mb);
}

Evidence TimeEvidence(std::string name, double milliseconds, const Position& at) {
  return Recomputed(std::move(name), java::Cast<int64_t>(milliseconds), Evidence::kMilliseconds,
                    at);
}

void AddTaskTime(Finding& finding, const std::string& name, const TimedTask& timed) {
  const bool waited = timed.task->duration_ms() > timed.ms;
  if (waited) finding.evidence.push_back(TimeEvidence(name, timed.ms));
  finding.evidence.push_back(
      WholeTime(waited ? name + ", with its wait for input" : name, *timed.task));
}

Evidence CounterOf(std::string name, const TimedTask& timed, std::string_view counter,
                   Evidence::Unit unit) {
  return Logged(std::move(name), {timed.Counter(counter).value_or(0), timed.task->at}, unit);
}

std::string Lasting(double milliseconds) {
  return HumanDuration(java::Cast<int64_t>(milliseconds));
}

}  // namespace tezlens

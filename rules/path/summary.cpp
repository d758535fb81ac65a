#include "rules/path/summary.h"

#include <algorithm>

#include "rules/path/idle_containers.h"
#include "rules/task_times.h"

namespace tezlens {
namespace {

/// An AM that gets its first DAG later than this after its launch was not started for that DAG.
constexpr int64_t kPromptMs = 30'000;

bool OpensSession(std::string_view phase) {
  return phase == "session" || phase == "session_pool" || phase == "submit";
}

bool ComesBeforeDag(std::string_view phase) {
  return OpensSession(phase) || phase.starts_with("compile") || phase == "locks" ||
         phase == "prepare";
}

int64_t Sum(int64_t a, int64_t b) { return AddKnown(a, b).value_or(0); }

void Add(std::vector<OuterPhase>& phases, OuterPhase phase) {
  const auto known = std::ranges::find_if(phases, [&](const OuterPhase& other) {
    return other.name == phase.name && other.after == phase.after;
  });
  if (known == phases.end()) return phases.push_back(std::move(phase));
  known->duration_ms = Sum(known->duration_ms, phase.duration_ms);
}

/// Hive cannot tell a wait for YARN from the rest of opening a session. The AM's log can.
void AddAmTimes(const Dag& dag, std::vector<OuterPhase>& phases) {
  const std::optional<int64_t> submitted = dag.submitted_at ? dag.submitted_at : dag.started_at;
  if (!dag.id.ends_with("_1") || !dag.application_submitted_at || !dag.am_launched_at || !submitted)
    return;
  const int64_t asked = *dag.application_submitted_at;
  const int64_t launched = *dag.am_launched_at;
  if (asked < 0 || launched < asked || *submitted < launched) return;
  OuterPhase wait{std::string(kAmWait), launched - asked, false, dag.am_launched_at.at};
  const int64_t start_ms = *submitted - launched;
  const auto session = std::ranges::find(phases, "session", &OuterPhase::name);
  if (session != phases.end()) {
    // A session that opened with the connection was under way before the query came.
    wait.duration_ms = std::min(wait.duration_ms, session->duration_ms - start_ms);
    if (wait.duration_ms <= 0) return;
    session->duration_ms -= wait.duration_ms;
    phases.insert(session, std::move(wait));
  } else if (start_ms <= kPromptMs) {
    phases.push_back(std::move(wait));
    phases.push_back({std::string(kAmStart), start_ms, false, dag.am_launched_at.at});
  }
}

}  // namespace

std::vector<PathPart> PartsOfPath(const Dag& dag) {
  std::vector<PathPart> parts;
  const IdleContainers idle(dag);
  const Vertex* vertex = nullptr;
  for (const PathSegment& segment : dag.critical_path) {
    if (vertex == nullptr || vertex->name != segment.vertex) {
      const auto named = std::ranges::find(dag.vertices, segment.vertex, &Vertex::name);
      vertex = segment.vertex.empty() || named == dag.vertices.end() ? nullptr : &*named;
    }
    const bool shared =
        segment.phase == PathSegment::kContainerWait || segment.phase == PathSegment::kLaunch;
    const Vertex* own = shared ? nullptr : vertex;
    const bool beside_idle = idle.During(segment);
    auto part = std::ranges::find_if(parts, [&](const PathPart& p) {
      return p.phase == segment.phase && p.vertex == own && p.beside_idle == beside_idle;
    });
    if (part == parts.end()) part = parts.insert(part, {segment.phase, own, beside_idle});
    part->duration_ms += segment.duration_ms;
    part->segments.push_back(&segment);
  }
  return parts;
}

int64_t OuterTime::duration_ms() const {
  int64_t ms = 0;
  for (const OuterPhase& phase : phases) ms = Sum(ms, phase.duration_ms);
  return ms;
}

OuterTime TimeAround(const Dag& dag) {
  const std::vector<QueryPhase>& own = dag.query_phases;
  const auto count = [&](std::string_view name) {
    return std::ranges::count(own, name, &QueryPhase::name);
  };
  OuterTime time{.shared = count("submit") > 1 || !dag.stands_for_query};
  time.whole = !time.shared && count("compile") > 0 && count("submit") > 0;
  const auto after = std::find_if(own.rbegin(), own.rend(), [](const QueryPhase& phase) {
                       return ComesBeforeDag(phase.name);
                     }).base();
  for (auto phase = own.begin(); phase != own.end(); ++phase) {
    Add(time.phases, {OpensSession(phase->name) ? "session" : phase->name,
                      std::max<int64_t>(phase->duration_ms, 0), phase >= after, phase->at});
  }
  AddAmTimes(dag, time.phases);
  return time;
}

}  // namespace tezlens

#include "src/render/time_account.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "rules/advice/waves.h"
#include "rules/path/activity.h"
#include "rules/path/idle_containers.h"
#include "rules/path/summary.h"
#include "rules/path/timeline.h"
#include "rules/task_times.h"
#include "rules/units.h"
#include "src/render/vertex_label.h"

namespace tezlens {
namespace {

using enum PathSegment::Phase;

constexpr size_t kMostParts = 8;
constexpr double kLeastShare = 0.02;
constexpr int64_t kLeastPhaseMs = 500;
/// YARN answers a request sooner if the queue has room.
constexpr int64_t kLongWaitMs = 5000;
/// An AM reads its headroom once, and an older reading says nothing of the queue now.
constexpr int64_t kFreshHeadroomMs = 60'000;

bool OnLlap(const Dag& dag) { return std::ranges::any_of(dag.vertices, &Vertex::llap); }

std::string Label(const Dag& dag, const PathPart& part) {
  std::string vertex = part.vertex == nullptr ? "" : VertexLabel(*part.vertex);
  if (part.beside_idle) return "waiting for Tez's scheduler";
  if (part.phase == kContainerWait && OnLlap(dag)) return "waiting for executors";
  if (part.phase == kLaunch && OnLlap(dag)) return "sending tasks to LLAP";
  if (part.phase == kCommit && dag.unsuccessful()) return "stopping the DAG";
  if (part.phase == kRetry)
    return vertex.empty() ? "restarting the AM" : "lost attempts of " + vertex;
  if (part.phase == kRun && !vertex.empty()) return vertex;
  const std::string activity = Activity(Name(part.phase));
  return part.phase == kSplits && !vertex.empty() ? activity + " for " + vertex : activity;
}

/// "39 tasks read 18.8 GiB of store_sales".
std::string Work(const Vertex& v) {
  if (!v.tasks) return TablesOf(v);
  std::string work = Counted(*v.tasks, "task");
  const Number& bytes =
      v.route == Route::kReducer ? v.counters.shuffle_bytes : v.counters.bytes_read;
  const std::string tables = TablesOf(v);
  if (bytes > 0 && !v.failed())
    return work + " read " + HumanBytes(*bytes) + (tables.empty() ? "" : " of " + tables);
  return tables.empty() ? work : work + " read " + tables;
}

const PathSegment& Longest(const PathPart& part) {
  return **std::ranges::max_element(part.segments, {}, &PathSegment::duration_ms);
}

std::string RanMeanwhile(const Dag& dag, const ExplainContext& context, int64_t at) {
  if (!context.applications_beside) return "";
  const std::vector<std::string> ids = context.applications_beside(dag, at);
  return ids.empty() ? "" : Printable(fmt::format("{} ran meanwhile", fmt::join(ids, ", ")));
}

/// Waits for this DAG's own tasks are not among these.
std::string WhoHeldContainers(const Dag& dag, const PathPart& part, const ExplainContext& context) {
  const PathSegment& longest = Longest(part);
  if (longest.duration_ms < kLongWaitMs) return "";
  const int64_t began = longest.started_at.value_or(0);
  std::string others = RanMeanwhile(dag, context, began + longest.duration_ms / 2);
  if (!others.empty()) return others;
  for (const Vertex& v : dag.vertices) {
    if (!v.llap && v.headroom_mb && v.task_memory_mb > *v.headroom_mb && v.headroom_age_ms &&
        *v.headroom_age_ms < kFreshHeadroomMs - (began - dag.started_at.value_or(0)))
      return fmt::format("others held the queue, which had {} MB free", Commas(*v.headroom_mb));
  }
  return "these logs do not say who held them";
}

std::string Retried(const PathPart& part) {
  const PathSegment& longest = Longest(part);
  if (part.vertex == nullptr || !longest.attempt) return "";
  return fmt::format("the longest was of task {}{}", longest.attempt.task,
                     longest.host.empty() ? "" : ", on " + Printable(longest.host));
}

std::string KeptWaiting(const PathPart& part) {
  std::map<std::string_view, int64_t> waits;
  for (const PathSegment* segment : part.segments) {
    if (!segment->kept_waiting.empty()) waits[segment->kept_waiting] += segment->duration_ms;
  }
  const auto most = std::ranges::max_element(waits, {}, [](const auto& w) { return w.second; });
  if (most == waits.end() || Share(most->second, part.duration_ms) < 0.5) return "";
  return fmt::format("; {} queued behind it", Printable(most->first));
}

std::string Detail(const Dag& dag, const PathPart& part, const ExplainContext& context) {
  if (part.beside_idle) return "the session held idle containers";
  if (part.phase == kContainerWait) return WhoHeldContainers(dag, part, context);
  if (part.phase == kRetry) return Retried(part);
  if (part.phase == kLaunch && !OnLlap(dag) && !dag.containers.empty())
    return "its tasks used " + Counted(std::ssize(dag.containers), "container");
  if (part.vertex == nullptr) return "";
  if (part.phase == kSplits)
    return part.vertex->input_files ? Counted(*part.vertex->input_files, "file") : "";
  return Work(*part.vertex) + KeptWaiting(part);
}

std::string Label(const OuterPhase& phase) { return Printable(Activity(phase.name)); }

std::string Capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  return text;
}

/// How many of its tasks ran at once, against what another vertex of the DAG was given.
std::string AtOnce(const Dag& dag, const Vertex& vertex) {
  const std::optional<Waves> waves = WavesAsRun(vertex);
  if (!waves || waves->includes_queued || waves->tasks != vertex.tasks) return "";
  if (waves->peak < waves->tasks) return fmt::format(", {} at a time", Commas(waves->peak));
  int64_t room = 0;
  for (const Vertex& other : dag.vertices) {
    if (const std::optional<Waves> others = WavesAsRun(other)) room = std::max(room, others->peak);
  }
  return room < 2 * waves->tasks ? "" : fmt::format(", where there was room for {}", Commas(room));
}

/// The longest phase of the DAG's own query, if it took more than `ms`.
const OuterPhase* LongerPhase(const OuterTime& around, int64_t ms) {
  const auto phase = std::ranges::max_element(around.phases, {}, &OuterPhase::duration_ms);
  const bool longer = !around.shared && phase != around.phases.end() && phase->duration_ms > ms;
  return longer ? &*phase : nullptr;
}

std::string WhatTookLongest(const Dag& dag, const std::vector<PathPart>& parts,
                            const OuterTime& around, const ExplainContext& context) {
  const auto part = std::ranges::max_element(parts, {}, &PathPart::duration_ms);
  const int64_t whole = dag.duration_ms.value_or(0);
  const OuterPhase* phase = LongerPhase(around, part == parts.end() ? whole : part->duration_ms);
  if (phase != nullptr && dag.duration_ms) {
    const std::string others =
        phase->name == kAmWait
            ? RanMeanwhile(dag, context, dag.am_launched_at.value_or(0) - phase->duration_ms / 2)
            : "";
    return fmt::format(
        "{} took {}: {} {} the DAG, which itself ran for {}.{}", Capitalized(Label(*phase)),
        phase->duration_ms >= whole ? "longest" : "longer than any one part of the DAG",
        HumanDuration(phase->duration_ms), phase->after ? "after" : "before", HumanDuration(whole),
        others.empty() ? "" : "\n" + others + ".");
  }
  if (part == parts.end()) return "";
  const std::string percent = Percent(part->duration_ms, whole);
  if (part->phase == kUnknown)
    return fmt::format("These logs do not show where {} of the DAG's time went.", percent);
  const std::string detail = part->phase == kRun && part->vertex != nullptr
                                 ? Work(*part->vertex) + AtOnce(dag, *part->vertex)
                                 : Detail(dag, *part, context);
  return fmt::format("{} took {} of the DAG's time{}.", Capitalized(Label(dag, *part)), percent,
                     detail.empty() ? "" : ": " + detail);
}

/// If that wait took longest, but is too short for a finding, which would say the same.
std::string ReasonForIdle(const Dag& dag, const std::vector<PathPart>& parts,
                          const OuterTime& around) {
  const auto part = std::ranges::max_element(parts, {}, &PathPart::duration_ms);
  if (part == parts.end() || !part->beside_idle || part->duration_ms >= kLongWaitMs ||
      LongerPhase(around, part->duration_ms) != nullptr)
    return "";
  const IdleCause cause = WhyIdle(dag, Longest(*part));
  return cause.reason + " " + cause.advice;
}

std::vector<const PathPart*> LargestParts(const std::vector<PathPart>& parts, int64_t whole) {
  std::vector<const PathPart*> shown;
  for (const PathPart& part : parts) {
    if (Share(part.duration_ms, whole) >= kLeastShare) shown.push_back(&part);
  }
  std::ranges::stable_sort(shown, std::greater(), &PathPart::duration_ms);
  shown.resize(std::min(shown.size(), kMostParts));
  std::ranges::sort(shown);
  return shown;
}

/// What makes the path coarser than one through attempts.
std::string Caveat(const Dag& dag) {
  if (!dag.started_at)
    return "This is an estimate: Hive's summary says how long each vertex ran, but not when.";
  std::vector<std::string> coarse;
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.tasks != 0 && vertex.state == "SUCCEEDED" && !HasTaskTimes(vertex))
      coarse.push_back(VertexLabel(vertex));
  }
  if (!coarse.empty()) {
    return fmt::format(
        "These logs lack task times of {}, so waits for containers count as running there.",
        coarse.size() > 3 ? Counted(std::ssize(coarse), "vertex", "vertices")
                          : fmt::to_string(fmt::join(coarse, ", ")));
  }
  if (std::ranges::any_of(dag.critical_path, [](const PathSegment& s) {
        return s.phase == kContainerWait && !s.attempt;
      }))
    return "These logs lack attempts, so launching a container counts as waiting for it.";
  if (std::ranges::any_of(dag.vertices, [](const Vertex& v) {
        return v.route == Route::kReducer && v.upstream.empty() && !v.task_list.empty();
      }))
    return "These logs lack some edges, so a reducer is taken to wait for all that ended before "
           "it.";
  return OnLlap(dag) ? "On LLAP, a task's time includes its wait for an executor inside a daemon."
                     : "";
}

std::string Listed(const OuterTime& around, std::optional<bool> after) {
  std::vector<std::string> items;
  for (const OuterPhase& phase : around.phases) {
    if (phase.duration_ms >= kLeastPhaseMs && after.value_or(phase.after) == phase.after)
      items.push_back(HumanDuration(phase.duration_ms) + " " + Label(phase));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

std::string Around(const Dag& dag, const OuterTime& around) {
  const auto line = [](std::string_view label, const std::string& items) {
    return items.empty() ? "" : fmt::format("{}: {}.\n", label, items);
  };
  if (around.shared) return line("Outside all DAGs of its query", Listed(around, std::nullopt));
  std::string text =
      line("Before the DAG", Listed(around, false)) + line("After it", Listed(around, true));
  if (!text.empty() && around.whole && dag.duration_ms) {
    text += fmt::format("The query took about {} in all.\n",
                        HumanDuration(AddKnown(around.duration_ms(), dag.duration_ms).value_or(0)));
  }
  return text;
}

}  // namespace

double Share(int64_t ms, int64_t whole) {
  return static_cast<double>(ms) / static_cast<double>(std::max<int64_t>(whole, 1));
}

std::string Percent(int64_t ms, int64_t whole) {
  const double percent = 100 * Share(ms, whole);
  return percent < 0.5 ? "<1%" : fmt::format("{:.0f}%", percent);
}

bool HasPath(const Dag& dag) {
  return std::ranges::any_of(dag.critical_path,
                             [](const PathSegment& segment) { return segment.phase != kUnknown; });
}

TimeAccount AccountOfTime(const Dag& dag, const ExplainContext& context) {
  const std::vector<PathPart> parts = HasPath(dag) ? PartsOfPath(dag) : std::vector<PathPart>();
  const OuterTime around = TimeAround(dag);
  TimeAccount account{.around = Around(dag, around)};
  if (!dag.unsuccessful() && !dag.outcome.unsuccessful()) {
    account.cause = WhatTookLongest(dag, parts, around, context);
    account.why_idle = ReasonForIdle(dag, parts, around);
  }
  if (parts.empty()) return account;
  account.rest_ms = dag.duration_ms.value_or(0);
  for (const PathPart* part : LargestParts(parts, account.rest_ms)) {
    account.rest_ms -= part->duration_ms;
    account.rows.push_back({*part, Label(dag, *part), Detail(dag, *part, context)});
  }
  account.caveat = Caveat(dag);
  return account;
}

}  // namespace tezlens

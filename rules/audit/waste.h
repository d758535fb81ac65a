#pragma once

// What a fault cost: the part of the critical path that fixing it would save.

#include <functional>
#include <optional>
#include <vector>

#include "rules/audit/measures.h"
#include "rules/model/java.h"

namespace tezlens {

/// The two thresholds that every rule about time has.
constexpr Threshold kLeastSeconds{"seconds", 5, "The least saving that fires"};
constexpr Threshold kLeastShare{"dag_share", 0.1,
                                "The least saving that fires, as a share of the DAG's time"};

constexpr std::string_view kNoTaskCounters = "counters of tasks";

struct Waste {
  double wall_ms = 0;
  double task_ms = 0;  ///< Container time, on the critical path or off it.
  /// The task that lost most of the critical path.
  const TimedTask* worst = nullptr;
};

/// True if saving that much passes the rule's `seconds` and `dag_share`.
bool Matters(const DagTimes& run, const Rule& rule, double wall_ms);

/// The answer of a rule about running tasks if they are not timed, or take too little of the
/// critical path to matter. Empty if the rule must look.
std::optional<Judgement> Dismissed(const Subject& subject, const Rule& rule);

/// True if most of the vertex's timed tasks have their counters.
bool HasTaskCounters(const Subject& subject);

/// The number of edges into the vertex, and at least 1. Tez sums a task's times over them.
double ShuffledInputs(const Subject& subject);

/// If each task lost `lost_ms` of its time.
Waste WasteInTasks(const Subject& subject, const std::function<double(const TimedTask&)>& lost_ms);

/// If these tasks had taken as long as their peers would have for the same work, or, with `shared`,
/// if all tasks had shared their extra work.
Waste WasteOfSlowTasks(const VertexTimes& timing, const std::vector<const TimedTask*>& slow,
                       bool shared);

/// The containers that the DAG could have had at once.
std::optional<Evidence> ContainersOf(const Subject& subject);

struct Spread {
  double wall_ms = 0;
  int64_t tasks = 0;  ///< How many would share the work.
  int64_t idle = 0;   ///< The containers that did no work meanwhile, on average.
};

/// If the last `span_ms` of the vertex, and `work_ms` in it, were shared with idle containers.
Spread IfSpread(const Subject& subject, int64_t containers, int64_t span_ms, double work_ms);

/// Sets the finding's `wasted_ms` and `wasted_mb_seconds`.
void Charge(Finding& finding, const VertexTimes& timing, const Waste& waste);

/// A time that was worked out from the line at `at`.
Evidence TimeEvidence(std::string name, double milliseconds, const Position& at = {});
/// Adds the time in which the task could work. If it also waited for its input, its line states
/// another time, so that one is added too and is the one that cites the line.
void AddTaskTime(Finding& finding, const std::string& name, const TimedTask& timed);
/// A counter of the task's final attempt. The task must have counters.
Evidence CounterOf(std::string name, const TimedTask& timed, std::string_view counter,
                   Evidence::Unit unit = Evidence::kCount);
/// A time in words.
std::string Lasting(double milliseconds);

}  // namespace tezlens

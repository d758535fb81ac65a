// The columns of tasks, their attempts, counters and containers.

#include <fmt/core.h>

#include "parsers/tez_id.h"
#include "src/columns/tables.h"

namespace tezlens {
namespace {

using enum ColumnSpec::Form;
using enum ColumnSpec::Type;

// Ids are long, and are made from the numbers in them when they are read.
constexpr std::string_view kTaskId =
    "printf('task%s_%02d_%06d', substr(d.owner, 4), t.vertex_index, t.task_index)";
constexpr std::string_view kAttemptId =
    "printf('attempt%s_%02d_%06d_%d', substr(d.owner, 4), t.vertex_index, t.task_index, t.number)";

std::string_view VertexName() {
  static const std::string kSql = fmt::format(
      "(SELECT v.vertex FROM dag_rows g CROSS JOIN vertex_rows v ON v.id BETWEEN g.first_id AND "
      "g.first_id + {} WHERE g.dag_id = d.owner AND v.vertex_index = t.vertex_index)",
      kMaxOwnedRows - 1);
  return kSql;
}

std::optional<int64_t> Between(std::optional<int64_t> from, std::optional<int64_t> to) {
  return from && to >= from ? std::optional(*to - *from) : std::nullopt;
}

std::optional<int64_t> AmAttemptOf(const Attempt& attempt) {
  const std::optional<TezId> id = TezId::Parse(attempt.container_id);
  return id ? std::optional<int64_t>(id->attempt) : std::nullopt;
}

/// Unknown unless the first is logged.
std::optional<int64_t> AttemptsOf(const Task& task) {
  if (task.attempts.empty() || task.attempts.front().id.number != 0) return std::nullopt;
  return std::ssize(task.attempts);
}

/// The counters of one level. `owners` is a FROM clause whose `t` has counters.
std::string CountersOf(std::string_view owners, std::string_view ids) {
  return fmt::format(
      "SELECT {}, n.counter_group, n.name, json_extract(t.counter_values, '$[' || n.position || "
      "']') AS value "
      "FROM {} CROSS JOIN counter_lists n ON n.list = t.counter_names",
      ids, owners);
}

}  // namespace

const ColumnTable<Slice>& TaskSliceColumns() {
  static const ColumnTable<Slice> kColumns = SliceColumns("task_slices");
  return kColumns;
}

const ColumnTable<Task>& TaskColumns() {
  using C = ColumnsOf<Task>;
  static const ColumnTable<Task> kColumns(
      {.table = "task_rows",
       .view = "tasks",
       .doc = "A row is a task, with all its attempts.",
       .owner = &TaskSliceColumns()},
      {
          C::Sql("task_id", "", kTaskId),
          C::Sql("dag_id", "", "d.owner"),
          C::Sql("vertex", "Its ids, and its vertex's name", VertexName()),
          C::Member<&Task::state>("state", Sharing::kState, "How it ended"),
          C::Member<&Task::first_started_at>("started_at", "").As(kTime),
          C::Computed("duration_ms", "From the start of its first attempt to its end",
                      [](const Task& t) { return Between(t.first_started_at, t.finished_at); }),
          C::Computed(
              "wait_ms", "How long its first attempt waited to start",
              [](const Task& t) { return Between(t.first_scheduled_at, t.first_started_at); }),
          C::Member<&Task::bytes_read>("bytes_read", ""),
          C::Member<&Task::split_bytes>("split_bytes", ""),
          C::Member<&Task::shuffle_bytes>("shuffle_bytes", "As in `vertices`"),
          C::Computed("host", "Of the attempt that succeeded, or else of the last",
                      [](const Task& t) {
                        const Attempt* last = t.FinalAttempt();
                        return last == nullptr || !AttemptsOf(t) ? std::string_view() : last->host;
                      }),
          C::Computed("attempts", "How many it had", [](const Task& t) { return AttemptsOf(t); }),
          C::Member<&Task::vertex>("vertex_index", "").Only(kTable),
          C::Member<&Task::index>("task_index", "").Only(kTable),
      });
  return kColumns;
}

const ColumnTable<Attempt>& AttemptColumns() {
  using C = ColumnsOf<Attempt>;
  using A = Attempt;
  static const ColumnTable<Attempt> kColumns(
      {.table = "attempt_rows",
       .view = "attempts",
       .doc = "A row is an attempt of a task. A restarted AM that runs a task again gives its "
              "attempt the "
              "same id, so\nonly `attempt_id` and `am_attempt` together are unique.",
       .owner = &TaskSliceColumns()},
      {
          C::Sql("attempt_id", "", kAttemptId),
          C::Sql("task_id", "", kTaskId),
          C::Sql("dag_id", "", "d.owner"),
          C::Sql("vertex", "Its ids, and its vertex's name", VertexName()),
          C::Member<&A::state>(
              "state", Sharing::kState,
              "`SUCCEEDED`, `FAILED` or `KILLED`, or NULL if its end is not logged. One "
              "whose output was lost later is not `SUCCEEDED`."),
          C::Member<&A::host>("host", Sharing::kHost, ""),
          C::Member<&A::container_id>("container_id", Sharing::kId, "Where it ran"),
          C::Computed("locality",
                      "`DATA_LOCAL`, `RACK_LOCAL` or `OTHER_LOCAL`, by its counters. NULL if it "
                      "asked for no "
                      "place, as a reducer does.",
                      [](const A& a) { return a.locality(); }),
          C::Member<&A::scheduled_at>("scheduled_at", "When it began to wait for a container")
              .As(kTime),
          C::Member<&A::started_at>("started_at", "").As(kTime),
          C::Computed("duration_ms",
                      "When it began to run, and for how long. NULL if it never started.",
                      [](const A& a) { return a.duration_ms(); }),
          C::Member<&A::termination_cause>("termination_cause", Sharing::kTezWord, ""),
          C::Member<&A::diagnostics>("diagnostics", Sharing::kFailure,
                                     "Why it failed or was killed, in Tez's words, with only the "
                                     "frames that tell a cause"),
          C::Member<&A::allocated_at>(
              "allocated_at",
              "When it got its container, which may still have had to launch. From Tez 0.7.1.")
              .As(kTime),
          C::Member<&A::finished_at>("finished_at", "When the AM learned its outcome").As(kTime),
          C::Computed("am_attempt", "The AM attempt that ran it",
                      [](const A& a) { return AmAttemptOf(a); }),
          C::Member<&A::id, &AttemptId::vertex>("vertex_index", "").Only(kTable),
          C::Member<&A::id, &AttemptId::task>("task_index", "").Only(kTable),
          C::Member<&A::id, &AttemptId::number>("number", "").Only(kTable),
          C::Member<&A::counters, &CounterList::names_id>("counter_names", "").Only(kTable),
          C::Member<&A::counters, &CounterList::values>("counter_values", Sharing::kOmitted, "")
              .Only(kTable),
      });
  return kColumns;
}

const TableSpec& CounterColumns() {
  using C = ColumnsOf<Attempt>;
  static const ColumnTable<Attempt> kColumns(
      {.view = "counters",
       .doc = "A row is a counter of a DAG, a vertex or an attempt, so pick one level before you "
              "add values "
              "up. A history\nleaves out the counters that are 0, which the AM's log has.",
       .from = fmt::format(
           "({} UNION ALL {} UNION ALL {}) t",
           CountersOf(
               "dag_rows t",
               "t.dag_id, NULL AS vertex, NULL AS attempt_id, 'dag' AS level, NULL AS am_attempt"),
           CountersOf(OwnedRows("dag_rows", "vertex_rows"),
                      "d.dag_id, t.vertex, NULL, 'vertex', NULL"),
           CountersOf(
               OwnedRows("task_slices", "attempt_rows"),
               fmt::format("d.owner, {}, {}, 'attempt', t.am_attempt", VertexName(), kAttemptId)))},
      {
          C::Sql("dag_id", "", "t.dag_id"),
          C::Sql("vertex", "", "t.vertex"),
          C::Sql("attempt_id", "Whose it is. Each is NULL above its level.", "t.attempt_id"),
          C::Sql("counter_group", "", "t.counter_group"),
          C::Sql("name", "", "t.name"),
          C::Sql("value", "The counter, under the names that a history gives it", "t.value"),
          C::Sql("level", "`dag`, `vertex` or `attempt`", "t.level"),
          C::Sql("am_attempt", "As in `attempts`", "t.am_attempt"),
      });
  return kColumns;
}

const ColumnTable<Slice>& ContainerSliceColumns() {
  static const ColumnTable<Slice> kColumns = SliceColumns("container_slices");
  return kColumns;
}

const ColumnTable<YarnContainer>& ContainerColumns() {
  using C = ColumnsOf<YarnContainer>;
  using Y = YarnContainer;
  static const ColumnTable<Y> kColumns(
      {.table = "container_rows",
       .view = "containers",
       .doc =
           "A row is a YARN container that an AM had for its tasks. It may serve several DAGs of a "
           "session. The AM's\nown container is not among them, and tasks on LLAP have none.",
       .owner = &ContainerSliceColumns()},
      {
          C::Member<&Y::id>("container_id", Sharing::kId, ""),
          C::Sql("application_id", "", "d.owner"),
          C::Member<&Y::host>("host", Sharing::kHost, "Its ids and its node"),
          C::Member<&Y::memory_mb>("memory_mb", "As YARN granted it. Only the AM's log has it."),
          C::Member<&Y::launched_at>("launched_at", "").As(kTime),
          C::Computed("duration_ms",
                      "From its launch until it stopped. Tez's protobuf history lacks the stops "
                      "between DAGs.",
                      [](const Y& y) { return y.duration_ms(); }),
          C::Member<&Y::attempts>("attempts", "How many attempts the logs show in it"),
          C::Member<&Y::exit_status>("exit_status",
                                     "Tez makes it up where it stops a container itself"),
      });
  return kColumns;
}

}  // namespace tezlens

#pragma once

// What the logs say about a query, a DAG and its vertices, and what the checks conclude from it.
// Empty text and an empty optional both mean unknown. Times are epoch milliseconds, unless they
// are called clock times: those are a log line's own, counted as if its zone were UTC.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/configuration.h"
#include "rules/fact.h"
#include "rules/query_traits.h"
#include "rules/task.h"

namespace tezlens {

inline bool IsUnsuccessful(std::string_view state) {
  return state == "FAILED" || state == "KILLED" || state == "ERROR";
}

/// Which of Tez's rules replaced the number of groups that was asked for.
enum class Adjustment { kNone, kSplitCount, kMinSize, kMaxSize };

/// How far packing had come when it changed phase.
struct PackingPhase {
  Number splits_done;
  Number groups_made;
  Number length_per_group;  ///< The reduced length; rack phase only.
};

/// One call of Tez's grouper, with Hive's lines around it.
struct Grouping {
  /// A sort-merge-bucket join groups its main input twice, and its side inputs without adding
  /// tasks.
  enum Pass { kFirst, kSecond, kSideInput };

  Pass pass = kFirst;
  std::optional<int64_t> bucket;  ///< Hive's source group, from 1; in a second pass, the table's.
  Number estimated_tasks;         ///< As logged. Hive asks for 1 where it logs 0.
  Number input_splits;
  Number total_length;  ///< Bytes, or Hive's weights for ORC and for empty files.
  /// True if the call was seen from its first line, so that no adjustment line can be missing.
  bool seen_from_start = false;

  Adjustment adjustment = Adjustment::kNone;
  Number requested;         ///< The count asked for, where the adjustment's line shows it.
  Number requested_length;  ///< The group length that this count would have given.
  Number min_size;
  Number max_size;
  Number proposed;  ///< The count by the size limit, even if Tez then ignored the limit.
  Number adjusted;  ///< The count after the adjustment, from the adjustment's line.
  Number adjusted_total_length;
  Number adjusted_input_splits;
  Fact<bool> all_localhost;  ///< True: Tez ignored min-size.

  /// Set if there were no more splits than groups wanted, so that each split became a group. It is
  /// the count that was wanted; the fields up to `created` are then unset.
  Number unreached;
  Number desired_splits;
  Number length_per_group;
  Number locations;
  Number splits_per_location;
  Number splits_in_group;
  Fact<bool> by_length;
  Fact<bool> by_count;
  Fact<bool> node_local_only;
  PackingPhase rack_phase;
  PackingPhase small_phase;
  Number closing_desired;  ///< The closing line repeats the count and the splits.
  Number closing_splits;
  Number created;

  Number hive_splits;  ///< Hive's own summary of the call.
  Number hive_groups;

  /// The number of groups wanted after any adjustment, from whichever line gives it.
  const Number& Wanted() const;
  /// The number of groups made, from whichever line gives it.
  const Number& Made() const { return created ? created : hive_groups; }
};

/// A table scan that feeds a vertex.
struct Input {
  std::string alias;
  std::string table;               ///< Read off the path: its last folder above the partitions.
  std::vector<std::string> paths;  ///< Those the log names; there may be more directories.
  Number directories;

  /// The table, or "alias e" where only that is known.
  std::string Label() const { return table.empty() && !alias.empty() ? "alias " + alias : table; }
};

struct Pruning {
  enum Time { kCompile, kDynamic };

  Time kind = kCompile;
  std::string alias;
  std::string filter;  ///< Empty if the scan has none.
  std::optional<int64_t> directories_kept;
  std::optional<int64_t> directories_pruned;  ///< Known for dynamic pruning only.
  std::vector<std::string> waited_for;        ///< The vertices that supplied the values.
  std::optional<int64_t> waited_ms;
  Position at;
};

/// A reducer's way from the optimiser's estimate to Tez's cut.
struct Reduction {
  enum class Origin { kUnknown, kEstimated, kUser, kPlan };
  enum class Decision { kNone, kReduced, kEnoughInput, kLessThanHalf };

  Origin origin = Origin::kUnknown;
  Number estimate;  ///< Hive's count for the reduce sink, where the log links one.
  Fact<bool> auto_parallel;
  Number target_bytes;
  Number min_tasks;
  Number expected_bytes;
  Decision decision = Decision::kNone;
  Number before;
  Number after;
  Number wanted;  ///< Logged only with kEnoughInput.
};

/// Who set a vertex's count.
enum class Route {
  kUnknown,
  kHiveGrouping,  ///< HiveSplitGenerator, then Tez's grouper.
  kTezGrouping,   ///< MRInputAMSplitGenerator, then Tez's grouper.
  kBucketJoin,    ///< CustomPartitionVertex.
  kUngrouped,     ///< An input format or generator that makes a task of each split.
  kClientSplits,  ///< Splits made before the DAG was submitted.
  kReducer,       ///< The plan, then perhaps auto-reduce.
};

enum class Limit {
  kUnknown,
  kSlots,
  kMinSize,
  kMaxSize,
  kSplitCount,
  kInputSplits,
  kPlan,
  kAutoReduce,
  kBucketJoin,
  kInputFormat,
  kClientSplits,
};

enum class Verdict { kIncomplete, kConsistent, kMismatch };

/// One link of the chain from slots to tasks.
struct Step {
  enum Result {
    kOk,
    kInRange,  ///< Only bounds can be recomputed, and the logged number is within them.
    kAssumed,  ///< It holds if a setting has the value that `formula` names.
    kUnknown,
    kMismatch,
  };

  std::string_view name;
  std::optional<int64_t> bucket;
  std::string formula;
  std::optional<int64_t> recomputed;
  std::optional<int64_t> low;
  std::optional<int64_t> high;
  Number logged;
  Result result = kUnknown;
};

/// What the numbers reveal of a setting.
struct Setting {
  enum Basis { kLogged, kBounded, kAssumed, kUnknown };

  std::string_view key;  ///< One of the constants in rules/model/settings.h.
  Basis basis = kUnknown;
  std::string value;            ///< If logged or assumed; as Hive's SET takes it.
  std::optional<int64_t> low;   ///< If bounded; inclusive.
  std::optional<int64_t> high;  ///< If bounded; inclusive.
  std::string note;
  Position at;
};

/// A line that a full check needs, and how to get it.
struct Gap {
  std::string_view line;
  std::string_view remedy;
};

struct Vertex {
  std::string name;
  std::string id;
  std::optional<int64_t> index;  ///< The last number of the id.
  Fact<std::string> state;
  Fact<std::string> diagnostics;
  std::vector<std::string> upstream;  ///< Names of the vertices that feed this one.
  Route route = Route::kUnknown;
  /// True if lines that name no vertex were taken to be about this, the only one named.
  bool adopted_nameless_lines = false;
  /// True if its lines could not be told from another vertex's with certainty. Numbers that
  /// disagree then prove nothing.
  bool ambiguous = false;
  bool init_failed = false;
  bool custom_manager = false;  ///< A vertex manager that may choose a count of its own.

  std::vector<Input> inputs;
  std::vector<Pruning> pruning;
  bool orc = false;           ///< Lengths may be column weights, not bytes.
  std::optional<bool> hive4;  ///< Hive 4 or later, which asks the input format for fewer splits.
  Number input_files;
  Number input_splits;
  Number preferred_split_size;
  Number source_groups;
  Number pruned_splits;  ///< Removed by bucket pruning after `input_splits` was logged.

  Number headroom_mb;
  /// When the initializer began. Negative if the AM had no reading yet.
  std::optional<int64_t> headroom_age_ms;
  bool llap = false;  ///< Slots came from a scheduler other than YARN's.
  Number task_memory_mb;
  Number available_slots;
  Fact<float> waves;
  std::vector<Grouping> groupings;
  /// Sums over `groupings`; the length per group is set only where there is one.
  Number estimated_tasks;
  Number desired_splits;
  Number length_per_group;
  Number total_length;
  Number split_groups;  ///< The count that the split generator reported.

  Reduction reduction;
  Number planned_tasks;
  Number parallelism;  ///< The count by the AM's own log, which alone is checked.
  Number tasks;        ///< The final count, from the best source.

  std::optional<int64_t> init_ms;
  std::optional<int64_t> started_at;
  std::optional<int64_t> duration_ms;
  Number summary_ms;  ///< From its first task's start to its last one's end, by Hive's summary.
  Number failed_attempts;
  Counters counters;
  std::vector<Task> task_list;  ///< By index. Empty unless the log has them and they were loaded.

  // Concluded by rules/checks.
  Limit limited_by = Limit::kUnknown;
  Verdict verdict = Verdict::kIncomplete;
  std::vector<Step> steps;
  std::vector<Setting> settings;
  std::vector<Gap> gaps;

  const Setting* FindSetting(std::string_view key) const;
  bool failed() const { return state && *state != "SUCCEEDED" && *state != "RUNNING"; }
};

struct HeadroomReading {
  Number megabytes;
  std::optional<int64_t> clock_time;
  std::optional<int64_t> attempt;
};

struct Edge {
  std::string source;
  std::string target;
  std::string movement;  ///< Tez's DataMovementType, such as BROADCAST.
};

/// A part of a query's time outside its DAGs.
struct QueryPhase {
  std::string name;                   ///< "compile", "locks", "session", "submit", "move", ...
  std::optional<int64_t> clock_time;  ///< When it began.
  int64_t duration_ms = 0;
  Position at;
};

/// A stretch of a DAG's critical path: a time in which its end waited for one thing.
struct PathSegment {
  enum Phase {
    kStart,
    kSplits,
    kContainerWait,  ///< For a container that none of this DAG's tasks held.
    kLaunch,
    kRun,
    kRetry,   ///< An attempt that had to be run again, or an AM's restart.
    kCommit,  ///< All after the attempt that decided the outcome.
    kUnknown,
  };

  Phase phase = kUnknown;
  std::string vertex;  ///< Empty for a phase of the whole DAG.
  AttemptId attempt;   ///< None where only tasks or vertices have times.
  std::string attempt_id;
  std::string host;
  std::optional<int64_t> started_at;  ///< A console has only durations.
  int64_t duration_ms = 0;
  /// Another vertex, if this one is on the path because it held the containers that that needed.
  std::string kept_waiting;
  Position at;
};

/// One of the settings that decide task counts, as a history states it.
struct StatedSetting {
  std::string key;
  std::string value;
  bool of_dag = false;  ///< Otherwise it is the AM's, which a query may have overridden.
  Position at;
};

/// How a Hive query ended. That need not be how its DAGs did: it may fail after them, or run again.
struct Outcome {
  std::string state;
  Fact<std::string> error;
  bool cancelled = false;  ///< Hive logged that its client or its timeout stopped it.

  bool unsuccessful() const { return IsUnsuccessful(state); }
};

struct Query {
  std::string id;
  std::string sql;
  std::string user;
  std::optional<int64_t> clock_time;
  std::optional<int64_t> started_at;   ///< Only Hive's hook gives it.
  std::optional<int64_t> duration_ms;  ///< Compiling and executing, as Hive logs them.
  Outcome outcome;
  std::vector<QueryPhase> phases;  ///< In the order in which they came.

  /// The time that sorts and filters queries.
  std::optional<int64_t> when() const { return started_at ? started_at : clock_time; }
};

struct Dag {
  std::string id;  ///< Made up for lines that have no ids; see `anonymous`.
  bool anonymous = false;
  bool known_to_client_alone = false;  ///< Only its query's lines tell of it, and not by id.
  std::string application_id;
  std::optional<int64_t> attempt;
  std::string tez_version;
  std::string query_id;
  std::string name;
  std::string sql;
  std::string user;
  std::string queue;
  Fact<std::string> state;
  Fact<std::string> diagnostics;
  std::optional<int64_t> started_at;
  std::optional<int64_t> duration_ms;
  std::optional<int64_t> clock_time;  ///< Of its first line.
  Outcome outcome;                    ///< Its query's.
  /// True for one DAG of each query: the last that failed or was killed, or else the last.
  bool stands_for_query = false;
  Counters counters;
  std::optional<int64_t> submitted_at;
  /// When its application was submitted to YARN, and when that gave it its first AM.
  Number application_submitted_at;
  Number am_launched_at;
  std::vector<QueryPhase> query_phases;  ///< Of its whole query, which may have other DAGs too.
  /// The AM's settings are fixed when the session opens. A query's own are seldom logged.
  Configuration session_settings;
  Configuration query_settings;
  std::vector<StatedSetting> stated_settings;
  /// All that is stored of its AM's log and its history was read by an earlier release.
  bool read_by_earlier_release = false;
  /// Those of the real text, where `sql` is a pseudonym.
  std::optional<QueryTraits> withheld_query;
  std::vector<Edge> edges;
  /// Those that its attempts ran in, ordered ByContainerId. Loaded with the tasks.
  std::vector<YarnContainer> containers;
  /// Those that its session held when it began, that it never used, and whose end is logged.
  std::vector<YarnContainer> unused_containers;
  std::vector<Vertex> vertices;  ///< In natural order of name: Map 2 before Map 10.

  // Concluded by rules/path, when the tasks are loaded.
  std::vector<PathSegment> critical_path;  ///< In order. The segments add up to `duration_ms`.
  std::string bottleneck;                  ///< The vertex with the largest share of that path.
  std::optional<int64_t> memory_mb_seconds;

  /// The time that sorts and filters DAGs.
  std::optional<int64_t> when() const { return started_at ? started_at : clock_time; }
  bool unsuccessful() const { return state && IsUnsuccessful(*state); }
  QueryTraits query_traits() const { return withheld_query ? *withheld_query : QueryTraits(sql); }
};

/// The public names of these values, as JSON and SQL show them. Empty for unknown.
std::string_view Name(Route route);
std::string_view Name(Limit limit);
std::string_view Name(Verdict verdict);
std::string_view Name(Step::Result result);
std::string_view Name(Setting::Basis basis);
std::string_view Name(Pruning::Time kind);
std::string_view Name(PathSegment::Phase phase);

}  // namespace tezlens

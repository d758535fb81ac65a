#pragma once

#include <cstdint>

namespace tezlens {

/// What a record says, whichever wording or file it came from. The numbers are stored in databases:
/// add kinds at the end of their range, and never renumber one. The range is the kind's Home.
enum class Kind : uint8_t {
  // Marks, which steer attribution and are not stored.
  kIgnored = 0,    ///< Shares a literal with a message that matters.
  kContainer = 1,  ///< id
  kLogFile,        ///< path
  kGrepFile,       ///< path; repeated at the start of each block

  // About an application.
  kAmCreated = 16,   ///< id, version
  kHeadroom,         ///< headroom_mb
  kCustomScheduler,  ///< class
  kAmSetting,        ///< id, key, value
  kAmInfo,           ///< id, user, version

  // About a DAG.
  kRunningDag = 32,  ///< name, query_id
  kDagInfo,          ///< id, and any of name, query_id, user, queue, sql, started_at
  kDagFinished,      ///< id, started_at, finished_at, state, diagnostics, counters
  kDagRecovered,     ///< id
  kDagSetting,       ///< id, key, value

  // About a vertex, named by id, by `vertex` or by both.
  kVertexSeen = 48,    ///< Any of input (an alias), class (its initializer), source (a vertex name)
  kTaskMemory,         ///< memory_mb
  kTaskRequest,        ///< memory_mb
  kCountAtRunTime,     ///< The plan left the count open.
  kPlannedTasks,       ///< tasks
  kVertexManager,      ///< class
  kParallelism,        ///< tasks, previous
  kEdge,               ///< source_index
  kVertexInitialized,  ///< tasks, init_requested_at, inited_at, class (a scheduler not YARN's)
  kVertexConfigured,   ///< tasks
  kVertexStarted,      ///< started_at
  kVertexFinished,     ///< times, state, diagnostics, counters, failed_attempts, tasks
  kTaskSpec,           ///< tasks
  kInitializerStarted,    ///< input
  kInitializerSucceeded,  ///< input
  kInitializerFailed,     ///< input
  kInitializerError,      ///< input, diagnostics
  kReduced,               ///< tasks, previous; in old wordings also bytes, target_bytes
  kNotReduced,            ///< desired, previous
  kNotHalved,             ///< target_bytes

  // About the vertex that their thread is working for.
  kInitializerClass = 96,  ///< input, class
  kShuffleSettings,        ///< enabled, target_bytes, min_tasks
  kExpectedOutput,         ///< bytes, target_bytes

  // Steps of listing a vertex's input. Clients and tasks log them too.
  kAlias = 112,     ///< input
  kInputDirectory,  ///< path
  kInputSummary,    ///< directories, path
  kSplitDirectory,  ///< path
  kInputFiles,      ///< files
  kOrcFiles,        ///< files
  kRawSplits,       ///< splits
  kCombinedSplits,  ///< splits

  // Steps of making its splits.
  kPruningWait = 128,
  kPruningSource,  ///< source
  kPrunedPath,     ///< path
  kPruningDone,
  kPreferredSize,  ///< bytes
  kSlots,          ///< splits, slots, waves
  kTezRequest,     ///< input, estimate, headroom_mb, memory_mb, waves, enabled
  kPrunedSplit,
  kSourceGroups,  ///< groups
  kEstimate,      ///< estimate, bucket
  kGroupingStarted,
  kSplitCount,  ///< desired
  kTooSmall,    ///< requested, length, max_size, desired, total_length, splits
  kTooLarge,    ///< requested, length, min_size, proposed, desired, localhost, total_length, splits
  kMinSizeIgnored,
  kOutOfBounds,   ///< length, min_size, max_size, requested, desired, total_length, splits
  kUnreached,     ///< splits, desired
  kPacking,       ///< desired, length, locations, per_location, in_group, total_length, splits
  kRackPhase,     ///< splits, groups, length
  kSmallPhase,    ///< splits, groups
  kPacked,        ///< desired, groups, splits
  kGroupSummary,  ///< splits, groups, bucket
  kSplitGroups,   ///< groups
  kBucketInput,   ///< input, splits
  kBucketSlots,   ///< slots or headroom_mb and memory_mb, waves
  kBucketSideInput,
  kBucketTasks,  ///< tasks

  // About a task.
  kTaskStarted = 176,  ///< id, vertex, scheduled_at
  kTaskFinished,       ///< id, vertex, started_at, finished_at, state, counters, task_attempt
  kTaskRetried,        ///< id, task_attempt, started_at. An attempt after the task's first.

  // About the Hive query that their thread is working for.
  kCompiling = 192,   ///< query_id, sql
  kCompiled,          ///< query_id, duration
  kExecuting,         ///< query_id, sql
  kExecuted,          ///< query_id, duration
  kQueryStarted,      ///< query_id, sql; before Hive 2.1, after the lines of its compilation
  kQueryId,           ///< query_id; of a lock request, also user
  kCompileMark,       ///< Before Hive 2.1, the start of a compilation.
  kParsing,           ///< sql
  kQueryFailed,       ///< diagnostics
  kQueryInterrupted,  ///< query_id
  kQueryUser,         ///< user
  kFilter,            ///< filter
  kScanDirectory,     ///< path, input
  kSinkEstimate,      ///< sink, tasks
  kSinkSetByUser,     ///< sink, tasks
  kSinkFixed,         ///< tasks
  kSinkVertex,        ///< sink, vertex
  kDagSubmitting,     ///< id, name, query_id
  kDagSubmitted,      ///< id, name, query_id
  kDagRunning,        ///< id. Opens the client's account of one DAG.
  kDagEnded,          ///< state, duration; or only the id, made by attribution
  kProgress,          ///< vertex, and any of tasks, state, files, splits, groups, counters
  kVertexFailed,      ///< id, vertex, state, diagnostics
  kRanDag,            ///< value (a DAG id). Made by attribution.
  kQueryAnswered,     ///< duration. The Hive CLI's last line on a statement that succeeded.
  kQueryError,        ///< diagnostics. A cause that Hive logs before its FAILED line.
  kQuerySubmitter,    ///< query_id, user. Any thread may log it.
  kQueryCancelled,    ///< query_id. Any thread may log it.
};

/// True for the client's lines about one of its query's DAGs.
constexpr bool TellsOfRun(Kind kind) {
  return kind >= Kind::kDagSubmitting && kind <= Kind::kVertexFailed;
}

/// What a kind of record is about, which decides where it is kept.
enum class Home {
  kMark,
  kApplication,
  kDag,
  kVertex,
  kThread,
  kListing,
  kSplits,
  kTask,
  kQuery,
};

constexpr Home HomeOf(Kind kind) {
  if (kind >= Kind::kCompiling) return Home::kQuery;
  if (kind >= Kind::kTaskStarted) return Home::kTask;
  if (kind >= Kind::kPruningWait) return Home::kSplits;
  if (kind >= Kind::kAlias) return Home::kListing;
  if (kind >= Kind::kInitializerClass) return Home::kThread;
  if (kind >= Kind::kVertexSeen) return Home::kVertex;
  if (kind >= Kind::kRunningDag) return Home::kDag;
  return kind >= Kind::kAmCreated ? Home::kApplication : Home::kMark;
}

}  // namespace tezlens

#pragma once

#include <array>
#include <cstdint>

namespace tezlens {

/// Raise it when the same bytes would give other events, so that known files are read again.
constexpr int kParserVersion = 6;

/// What an event says, whichever wording or file it came from. The numbers are stored in databases,
/// so none is ever changed or used again. They mean nothing else: kKinds below has each kind's
/// traits.
enum class EventKind : uint8_t {
  // Marks, which steer attribution and are not stored.
  kIgnored = 0,       ///< Shares a literal with a message that matters.
  kContainerLog = 1,  ///< id
  kLogFile,           ///< path
  kGrepFile,          ///< path; repeated at the start of each block

  // About an application.
  kAmCreated = 16,   ///< id, version
  kHeadroom,         ///< headroom_mb
  kCustomScheduler,  ///< class
  kAmInfo = 20,      ///< id, user, version
  kSessionSettings,  ///< id, settings
  kAmLaunched,       ///< id, submitted_at, started_at

  // About a container.
  kContainerAssigned = 24,  ///< container, host, memory_mb
  kContainerLaunched,       ///< container, started_at
  kContainerStopped,        ///< container, finished_at, exit_status
  kContainerUsed,           ///< container, host, and an attempt's id. Made by attribution.

  // About a DAG.
  kRunningDag = 32,   ///< name, query_id
  kDagInfo,           ///< id, and any of name, query_id, user, queue, sql, times
  kDagFinished,       ///< id, started_at, finished_at, state, diagnostics, counters
  kDagRecovered,      ///< id
  kDagSettings = 37,  ///< id, settings
  kGraphEdge,         ///< source, vertex, movement; with names as a .dot file spells them

  // About a vertex, named by id, by `vertex` or by both.
  kVertexSeen = 48,       ///< Any of input (an alias), class (its initializer), source and movement
  kTaskMemory,            ///< memory_mb
  kTaskRequest,           ///< memory_mb
  kCountAtRunTime,        ///< The plan left the count open.
  kPlannedTasks,          ///< tasks
  kVertexManager,         ///< class
  kParallelism,           ///< tasks, previous
  kEdge,                  ///< source_index
  kVertexInitialized,     ///< tasks, init_requested_at, inited_at, class (a scheduler not YARN's)
  kVertexConfigured,      ///< tasks
  kVertexStarted,         ///< started_at
  kVertexFinished,        ///< times, state, diagnostics, counters, failed_attempts, tasks
  kTaskSpec,              ///< tasks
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
  kAttemptStarted,     ///< id, task_attempt, vertex, started_at, container, host
  kAttemptFinished,    ///< The same, other times, state, termination_cause, diagnostics, counters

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
  kStageStarted,      ///< class (such as MOVE), state (serial or parallel)
  kPhaseTimed,        ///< key (Hive's name for it), duration
  kHookSubmitted,     ///< query_id, sql, user, queue, started_at, settings
  kHookCompleted,     ///< query_id, state, finished_at, diagnostics
};

bool operator<(EventKind, EventKind) = delete;
bool operator>(EventKind, EventKind) = delete;
bool operator<=(EventKind, EventKind) = delete;
bool operator>=(EventKind, EventKind) = delete;

/// What a kind of event is about, which decides where it is kept.
enum class EventScope : uint8_t {
  kNone,  ///< No kind has this number.
  kMark,
  kApplication,
  kContainer,
  kDag,
  kVertex,
  kThread,
  kListing,
  kSplits,
  kTask,
  kQuery,
};

enum EventTrait : uint16_t {
  kNeedsThread = 1 << 0,    ///< It names its vertex, and ties its thread's other lines to it.
  kVertexOutcome = 1 << 1,  ///< It may give a vertex's state, times or counters.
  kDynamicPruning = 1 << 2,
  kGrouping = 1 << 3,      ///< It is logged once the splits are made, while they are grouped.
  kCountsGroups = 1 << 4,  ///< It says how many groups came of that.
  kBucketJoin = 1 << 5,
  kCompilation = 1 << 6,
  kReduceSink = 1 << 7,
  kClientDag = 1 << 8,  ///< The client logs it about one of its query's DAGs.
  kAnyThread = 1 << 9,  ///< It names its query, and says nothing of its thread.
};

struct KindTraits {
  EventKind kind = EventKind::kIgnored;
  EventScope scope = EventScope::kNone;
  uint16_t traits = 0;
  /// From 1, its place among the lines that open the client's account of a DAG; 0 for others.
  uint8_t opening_rank = 0;
};

inline constexpr KindTraits kKinds[] = {
    {EventKind::kIgnored, EventScope::kMark},
    {EventKind::kContainerLog, EventScope::kMark},
    {EventKind::kLogFile, EventScope::kMark},
    {EventKind::kGrepFile, EventScope::kMark},

    {EventKind::kAmCreated, EventScope::kApplication},
    {EventKind::kHeadroom, EventScope::kApplication},
    {EventKind::kCustomScheduler, EventScope::kApplication},
    {EventKind::kAmInfo, EventScope::kApplication},
    {EventKind::kSessionSettings, EventScope::kApplication},
    {EventKind::kAmLaunched, EventScope::kApplication},

    {EventKind::kContainerAssigned, EventScope::kContainer},
    {EventKind::kContainerLaunched, EventScope::kContainer},
    {EventKind::kContainerStopped, EventScope::kContainer},
    {EventKind::kContainerUsed, EventScope::kContainer},

    {EventKind::kRunningDag, EventScope::kDag},
    {EventKind::kDagInfo, EventScope::kDag},
    {EventKind::kDagFinished, EventScope::kDag},
    {EventKind::kDagRecovered, EventScope::kDag},
    {EventKind::kDagSettings, EventScope::kDag},
    {EventKind::kGraphEdge, EventScope::kDag},

    {EventKind::kVertexSeen, EventScope::kVertex},
    {EventKind::kTaskMemory, EventScope::kVertex},
    {EventKind::kTaskRequest, EventScope::kVertex},
    {EventKind::kCountAtRunTime, EventScope::kVertex},
    {EventKind::kPlannedTasks, EventScope::kVertex},
    {EventKind::kVertexManager, EventScope::kVertex, kNeedsThread},
    {EventKind::kParallelism, EventScope::kVertex, kNeedsThread},
    {EventKind::kEdge, EventScope::kVertex},
    {EventKind::kVertexInitialized, EventScope::kVertex, kVertexOutcome},
    {EventKind::kVertexConfigured, EventScope::kVertex},
    {EventKind::kVertexStarted, EventScope::kVertex, kVertexOutcome},
    {EventKind::kVertexFinished, EventScope::kVertex, kVertexOutcome},
    {EventKind::kTaskSpec, EventScope::kVertex},
    {EventKind::kInitializerStarted, EventScope::kVertex, kNeedsThread},
    {EventKind::kInitializerSucceeded, EventScope::kVertex},
    {EventKind::kInitializerFailed, EventScope::kVertex},
    {EventKind::kInitializerError, EventScope::kVertex, kVertexOutcome},
    {EventKind::kReduced, EventScope::kVertex, kNeedsThread},
    {EventKind::kNotReduced, EventScope::kVertex, kNeedsThread},
    {EventKind::kNotHalved, EventScope::kVertex, kNeedsThread},

    {EventKind::kInitializerClass, EventScope::kThread},
    {EventKind::kShuffleSettings, EventScope::kThread},
    {EventKind::kExpectedOutput, EventScope::kThread},

    {EventKind::kAlias, EventScope::kListing},
    {EventKind::kInputDirectory, EventScope::kListing},
    {EventKind::kInputSummary, EventScope::kListing},
    {EventKind::kSplitDirectory, EventScope::kListing},
    {EventKind::kInputFiles, EventScope::kListing},
    {EventKind::kOrcFiles, EventScope::kListing},
    {EventKind::kRawSplits, EventScope::kListing},
    {EventKind::kCombinedSplits, EventScope::kListing},

    {EventKind::kPruningWait, EventScope::kSplits, kDynamicPruning},
    {EventKind::kPruningSource, EventScope::kSplits, kDynamicPruning},
    {EventKind::kPrunedPath, EventScope::kSplits, kDynamicPruning},
    {EventKind::kPruningDone, EventScope::kSplits, kDynamicPruning},
    {EventKind::kPreferredSize, EventScope::kSplits},
    {EventKind::kSlots, EventScope::kSplits},
    {EventKind::kTezRequest, EventScope::kSplits},
    {EventKind::kPrunedSplit, EventScope::kSplits},
    {EventKind::kSourceGroups, EventScope::kSplits, kGrouping},
    {EventKind::kEstimate, EventScope::kSplits, kGrouping},
    {EventKind::kGroupingStarted, EventScope::kSplits, kGrouping},
    {EventKind::kSplitCount, EventScope::kSplits, kGrouping},
    {EventKind::kTooSmall, EventScope::kSplits, kGrouping},
    {EventKind::kTooLarge, EventScope::kSplits, kGrouping},
    {EventKind::kMinSizeIgnored, EventScope::kSplits, kGrouping},
    {EventKind::kOutOfBounds, EventScope::kSplits, kGrouping},
    {EventKind::kUnreached, EventScope::kSplits, kGrouping},
    {EventKind::kPacking, EventScope::kSplits, kGrouping},
    {EventKind::kRackPhase, EventScope::kSplits, kGrouping},
    {EventKind::kSmallPhase, EventScope::kSplits, kGrouping},
    {EventKind::kPacked, EventScope::kSplits, kGrouping | kCountsGroups},
    {EventKind::kGroupSummary, EventScope::kSplits, kGrouping | kCountsGroups},
    {EventKind::kSplitGroups, EventScope::kSplits, kGrouping | kCountsGroups},
    {EventKind::kBucketInput, EventScope::kSplits, kGrouping | kBucketJoin},
    {EventKind::kBucketSlots, EventScope::kSplits, kGrouping | kBucketJoin},
    {EventKind::kBucketSideInput, EventScope::kSplits, kGrouping | kBucketJoin},
    {EventKind::kBucketTasks, EventScope::kSplits, kGrouping | kBucketJoin},

    {EventKind::kTaskStarted, EventScope::kTask},
    {EventKind::kTaskFinished, EventScope::kTask},
    {EventKind::kAttemptStarted, EventScope::kTask},
    {EventKind::kAttemptFinished, EventScope::kTask},

    {EventKind::kCompiling, EventScope::kQuery},
    {EventKind::kCompiled, EventScope::kQuery},
    {EventKind::kExecuting, EventScope::kQuery},
    {EventKind::kExecuted, EventScope::kQuery},
    {EventKind::kQueryStarted, EventScope::kQuery},
    {EventKind::kQueryId, EventScope::kQuery},
    {EventKind::kCompileMark, EventScope::kQuery},
    {EventKind::kParsing, EventScope::kQuery},
    {EventKind::kQueryFailed, EventScope::kQuery},
    {EventKind::kQueryInterrupted, EventScope::kQuery},
    {EventKind::kQueryUser, EventScope::kQuery},
    {EventKind::kFilter, EventScope::kQuery, kCompilation},
    {EventKind::kScanDirectory, EventScope::kQuery, kCompilation},
    {EventKind::kSinkEstimate, EventScope::kQuery, kCompilation | kReduceSink},
    {EventKind::kSinkSetByUser, EventScope::kQuery, kCompilation | kReduceSink},
    {EventKind::kSinkFixed, EventScope::kQuery, kCompilation | kReduceSink},
    {EventKind::kSinkVertex, EventScope::kQuery, kCompilation},
    {EventKind::kDagSubmitting, EventScope::kQuery, kClientDag, 1},
    {EventKind::kDagSubmitted, EventScope::kQuery, kClientDag, 2},
    {EventKind::kDagRunning, EventScope::kQuery, kClientDag, 3},
    {EventKind::kDagEnded, EventScope::kQuery, kClientDag},
    {EventKind::kProgress, EventScope::kQuery, kClientDag | kVertexOutcome},
    {EventKind::kVertexFailed, EventScope::kQuery, kClientDag | kVertexOutcome},
    {EventKind::kRanDag, EventScope::kQuery},
    {EventKind::kQueryAnswered, EventScope::kQuery},
    {EventKind::kQueryError, EventScope::kQuery},
    {EventKind::kQuerySubmitter, EventScope::kQuery, kAnyThread},
    {EventKind::kQueryCancelled, EventScope::kQuery, kAnyThread},
    {EventKind::kStageStarted, EventScope::kQuery},
    {EventKind::kPhaseTimed, EventScope::kQuery},
    {EventKind::kHookSubmitted, EventScope::kQuery, kAnyThread},
    {EventKind::kHookCompleted, EventScope::kQuery, kAnyThread},
};

inline constexpr std::array<KindTraits, 256> kKindsByNumber = [] {
  std::array<KindTraits, 256> by_number;
  for (const KindTraits& entry : kKinds) by_number[static_cast<uint8_t>(entry.kind)] = entry;
  return by_number;
}();

constexpr const KindTraits& TraitsOf(EventKind kind) {
  return kKindsByNumber[static_cast<uint8_t>(kind)];
}
constexpr EventScope ScopeOf(EventKind kind) { return TraitsOf(kind).scope; }
constexpr bool Has(EventKind kind, EventTrait trait) {
  return (TraitsOf(kind).traits & trait) != 0;
}

}  // namespace tezlens

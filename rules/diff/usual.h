#pragma once

// The usual run of a query: the median, by time, of its latest earlier runs that succeeded.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// How many of the latest runs the median is taken of.
constexpr size_t kRecentRuns = 15;
/// Fewer do not show what is usual.
constexpr size_t kFewestRuns = 3;
/// A run that reads more than this many times the data of another is a different job.
constexpr double kLikeData = 3;

/// The same for runs of one query, and another for each DAG of a query that has several. 0 if the
/// query is unknown.
uint64_t RecurringId(const Dag& dag);

/// True if both the DAG and its query succeeded, and the logs say when and in what time.
bool IsTimedSuccess(const Dag& dag);

struct TimedRun {
  explicit TimedRun(const Dag& dag);

  std::string dag_id;
  int64_t when;
  int64_t dag_ms;
  std::optional<int64_t> phases_ms;  ///< Its query's time outside DAGs, if hive.log gives all.
  std::optional<int64_t> bytes_read;
  std::vector<uint64_t> databases;  ///< Hashes of the folders that hold its tables, in order.
  bool llap = false;
};

/// Those of `earlier` that did the work of `later`, as far as the logs show: on tables in the same
/// databases, on data within `data_ratio` of its size, and like it on LLAP or in containers.
std::vector<TimedRun> LikeRuns(std::span<const TimedRun> earlier, const TimedRun& later,
                               double data_ratio = kLikeData);

struct UsualRun {
  const TimedRun* run = nullptr;
  /// The usual run's time and the later run's. Both have the query's phases, or neither has.
  int64_t usual_ms = 0;
  int64_t later_ms = 0;
};

/// `earlier` must not be empty. Of an even number of runs, the slower of the middle two is taken.
UsualRun FindUsualRun(std::span<const TimedRun> earlier, const TimedRun& later);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "parsers/event/event.h"
#include "parsers/export/row.h"
#include "parsers/export/row_stacks.h"

namespace tezlens {

/// How the rows of one log stand in an export.
struct Arrangement {
  bool newest_first = false;
  /// Records of equal time stand the other way round than the rest, as after a stable sort.
  bool ties_opposed = false;
  /// A record's further lines stand below its first, although the newest record is first.
  bool records_whole = false;
};

/// Works out the arrangement from the rows of one file or stream, in the export's order.
class RowOrder {
 public:
  StackedRow::Facts Add(const ExportRow& row);

  /// True once the times have clearly gone up. More rows need not be looked at for IsNewestFirst.
  bool IsOldestFirst() const { return times_.forward >= times_.backward + 2; }
  /// True if the rows so far leave no doubt of it.
  bool IsNewestFirst() const;
  /// Call after the last row. Throws Flaw if the log's own order cannot be told.
  Arrangement Decide();
  int64_t earliest() const { return earliest_; }

 private:
  /// How often two rows stood in the log's order, and how often against it.
  struct Tally {
    int64_t forward = 0;
    int64_t backward = 0;

    template <typename Value>
    void Count(const Value& above, const Value& below) {
      forward += above < below ? 1 : 0;
      backward += below < above ? 1 : 0;
    }
    int64_t total() const { return forward + backward; }
  };

  /// By the log's own times, else by the export's, else by what the records say.
  const Tally& Order() const;
  void CountStage(std::string_view record, std::string_view thread);
  void CountDag(std::string_view record);
  /// Judges whose lines those since the last record are. `promise` is of the record below them.
  void EndGap(int promise);

  Tally times_;
  Tally stamps_;
  Tally ties_;
  Tally further_lines_;  ///< Forward where they follow their record.
  int64_t unclear_gaps_ = 0;
  int64_t time_ = kNoTime;
  int64_t tie_ = kNoTime;
  int64_t earliest_ = INT64_MAX;
  std::string stamp_;
  std::map<std::string, int, std::less<>> stages_;  ///< By thread or query, at this time.

  int promise_ = 0;
  int64_t gap_ = 0;
  bool gap_starts_with_frame_ = false;
  bool gap_ends_with_frame_ = false;

  std::map<std::string, bool, std::less<>> applications_;  ///< True while a DAG of it runs.
  std::string application_;
  int64_t returns_ = 0;
};

}  // namespace tezlens

#pragma once

// Estimates how many groups packing makes when the files' sizes are unknown.
//
// A log gives only the number of files and splits, their total and the groups made. Many guesses at
// the files are scored by how well they account for those numbers. The guesses that do, packed in
// closed form under the new settings, give a best estimate and a range.

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/advice/prediction.h"
#include "rules/model/grouper.h"

namespace tezlens {

/// The terms of one call of the grouper.
struct PackingTerms {
  int64_t total_length = 0;
  int64_t wanted = 0;
  int64_t split_goal = 0;  ///< Bytes of all input over Hive's hint.
  int64_t min_split_size = 1;
  /// On HDFS, half of the files' own block size caps `min_split_size`, but not below this.
  int64_t least_half_block = INT64_MAX;
  int64_t locations = 1;
  double files_scale = 1;  ///< Files now over files in the log.
  GroupingConfig config;
};

struct ObservedPacking {
  PackingTerms terms;
  int64_t splits = 0;
  std::optional<int64_t> files;
  std::optional<int64_t> made;
  /// The groups made after small ones were allowed, if that came before any rack phase.
  std::optional<int64_t> small_groups;
  std::optional<int64_t> block_size;
  bool recut = true;         ///< False if the raw splits do not follow the settings.
  double sorted_odds = 0.5;  ///< The chance that splits were sorted by size, as from Hive 2.1.
};

struct PackingEstimate {
  Estimate groups;
  int64_t splits = 0;
};

class PackingEstimator {
 public:
  /// One account of the files.
  struct Guess {
    size_t shape = 0;
    double files = 0;
    int64_t block_size = 0;  ///< 0 for files that cannot be split.
    bool sorted = false;
    double weight = 0;
    double splits_factor = 1;  ///< Logged splits over this guess's.
    double groups_factor = 1;  ///< The same for groups.
  };

  explicit PackingEstimator(const ObservedPacking& observed);

  PackingEstimate Predict(const PackingTerms& terms) const;
  /// True if the raw splits under `terms` are, in all likelihood, the logged ones.
  bool CutsAlike(const PackingTerms& terms) const;

 private:
  ObservedPacking observed_;
  std::vector<Guess> guesses_;  ///< Their weights add up to 1.
};

}  // namespace tezlens

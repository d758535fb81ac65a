#pragma once

// A map vertex's count as a function of its inputs, fitted to one logged run.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rules/advice/change.h"
#include "rules/advice/packing_estimate.h"
#include "rules/advice/prediction.h"
#include "rules/model/grouper.h"

namespace tezlens {

/// The largest input that is modelled: 64 PiB.
constexpr int64_t kMostBytes = int64_t{1} << 56;

struct MapInputs {
  std::optional<int64_t> headroom_mb;
  std::optional<int64_t> task_memory_mb;
  std::optional<int64_t> slots;
  GroupingConfig config;
  bool honours_min_size = true;
  bool hive4 = false;
  int64_t directories = 1;
  int64_t split_minsize = 0;  ///< FileInputFormat's own minimum; up to 1 means unset.
  int64_t half_block = kDefaultBlockSize / 2;
  std::optional<int64_t> total_length;
  double files_scale = 1;  ///< Files over those of the logged run.

  /// The size below which Hive does not cut files.
  int64_t MinSplitSize() const;
  /// The number of splits that Hive asks the input format for.
  int64_t Hint() const;
  bool operator==(const MapInputs&) const = default;
};

/// What is known of min-size or max-size.
struct SizeLimit {
  enum Basis { kKnown, kDefault, kGuessed };  ///< A guess stands in where the default is ruled out.

  Basis basis = kDefault;
  int64_t low = 1;
  int64_t high = INT64_MAX;
  bool from_am = false;  ///< The AM's configuration stands in for the default.
};

/// The limit that a call's plan comes down to.
Limit LimitOf(const GroupPlan& plan, int64_t splits);

class MapModel {
 public:
  using Counter = std::function<Prediction(const MapInputs&)>;

  /// `known` holds values for settings that the log leaves out.
  MapModel(const Vertex& vertex, const SettingValues& known);

  /// The count from the log alone, with every input taken as given.
  Prediction Count(const MapInputs& inputs) const;
  /// The count after `change`, with a range that also covers what the log leaves open. `counter`
  /// replaces Count.
  Prediction Predict(const Change& change, const Counter& counter = {}) const;

  /// Returns what is missing, if `change` cannot be applied.
  std::string Apply(const Change& change, MapInputs& inputs) const;
  /// What Tez is asked for by a source group with `bytes` of `all_bytes`.
  std::optional<int64_t> Request(const MapInputs& inputs, int64_t bytes, int64_t all_bytes) const;

  const MapInputs& logged() const { return logged_; }
  const SizeLimit& min_size() const { return min_size_; }
  const SizeLimit& max_size() const { return max_size_; }
  /// Unset if the log does not show whether Tez would honour min-size.
  std::optional<bool> honours_min_size() const { return honours_min_size_; }
  std::optional<int64_t> block_size() const { return block_size_; }
  /// False if `logged().total_length` is a guess, or more than a tenth of it could be.
  bool total_known() const { return total_known_; }
  /// The least and most that the input can total. Empty if the log states all of it.
  const std::vector<int64_t>& possible_totals() const { return possible_totals_; }
  /// What the input totals at least, if the log does not state all of it. 0 if nothing bounds it.
  int64_t least_total() const { return least_total_; }
  /// The raw splits of the logged run, and whether any file was cut into several.
  int64_t LoggedSplits() const;
  bool shows_cutting() const { return shows_cutting_; }
  /// False if `logged().hive4` is a guess.
  bool hive_release_known() const { return hive_release_known_; }
  /// What the log lacks for a model, if anything.
  const std::string& missing() const { return missing_; }

 private:
  struct Call {
    int64_t splits = 0;
    int64_t total_length = 0;
    std::optional<int64_t> requested;
    std::optional<int64_t> made;
    bool locations_logged = false;
    PackingTerms terms;
    std::optional<PackingEstimator> estimator;
  };

  void ReadSettings(const Vertex& vertex, const SettingValues& known);
  void ReadSlots(const Vertex& vertex, const SettingValues& known);
  void ReadCalls(const Vertex& vertex);
  bool CutLessThanHive3Would(int64_t total_length) const;
  void FitPacking(const Vertex& vertex);
  PackingTerms Terms(const MapInputs& inputs, const Call& call) const;
  std::string GuessedSizeNote() const;
  Prediction WithoutSize(const MapInputs& inputs, Prediction guessed) const;
  void NoteRecutting(Prediction& prediction) const;

  Route route_;
  std::optional<int64_t> tasks_;
  Limit limited_by_;
  bool recut_;  ///< The raw splits follow the settings.
  bool shows_cutting_;
  bool hive_release_known_;
  bool on_hdfs_ = false;
  MapInputs logged_;
  SizeLimit min_size_;
  SizeLimit max_size_;
  std::optional<bool> honours_min_size_;
  std::optional<int64_t> block_size_;
  std::vector<int64_t> possible_totals_;
  int64_t least_total_ = 0;
  bool total_known_ = true;
  bool total_unbounded_ = false;  ///< The log neither states nor bounds the total.
  int64_t guessed_calls_ = 0;     ///< Those that log no total.
  std::vector<Call> calls_;
  std::vector<std::string> notes_;
  std::string missing_;
};

}  // namespace tezlens

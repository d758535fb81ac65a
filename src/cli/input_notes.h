#pragma once

#include <chrono>
#include <optional>

#include "src/fetch/mixed_inputs.h"
#include "src/format/progress.h"
#include "src/ingest/pipeline.h"

namespace tezlens {

/// What to do if `input` is no file but a Tez or Hive id. Empty otherwise.
std::string RemedyForId(const std::string& input);

/// The exit code of a run that ends with `error`. Nothing can be said to be absent from logs that
/// were not read in full.
ExitCode ExitCodeOf(const Error& error);

/// Tells the user, on stderr, of inputs that were not read in full, and on a terminal how far the
/// reading has come.
class InputNotes {
 public:
  /// Sets the callbacks of `options`, and keeps an `on_input` that it has. `mixed` is null if all
  /// inputs are local. `endless` inputs have no time left.
  InputNotes(IngestOptions& options, const MixedInputs* mixed, bool endless = false);

  /// Throws the Error that fits if nothing at all was found, now or in an earlier ingest.
  void Finish(const IngestTotals& totals);

 private:
  using Clock = std::chrono::steady_clock;

  void Add(const InputReport& report);
  /// Of all inputs as they are stored. Nothing while that is unknown.
  std::optional<int64_t> StoredTotal();
  void ShowProgress(const IngestTotals& totals);

  const IngestOptions& options_;
  const MixedInputs* mixed_;
  bool endless_;
  int64_t reported_rejections_ = 0;
  int64_t reported_notes_ = 0;
  int64_t binary_ = 0;
  std::vector<Error> not_text_;  ///< Of the first few.
  std::string only_name_;

  StatusLine status_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point shown_at_ = began_;
  std::optional<int64_t> local_total_;
};

}  // namespace tezlens

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "src/ingest/committer.h"

namespace tezlens {

/// Sizes the commits of an ingest. Large ones cost less, but the last one is derived and written
/// while all other cores idle. So they shrink as the end comes near, where that can be told.
class Pace {
 public:
  static constexpr size_t kSmallestCommit = 192 << 10;

  /// `bytes` as the input lies on disk; nothing for a pipe.
  void AddInput(std::optional<uint64_t> bytes) {
    input_bytes_ += bytes.value_or(0);
    has_pipe_ |= !bytes;
  }
  /// An input that counts as read, but gives no records.
  void AddUnchanged(uint64_t bytes) { unchanged_bytes_ += bytes; }
  void EndInputs() { has_all_inputs_ = true; }
  void AddRecords(size_t bytes) { record_bytes_ += bytes; }

  /// Half of the records still to come, once `read` bytes of the inputs are read.
  size_t CommitBytes(uint64_t read) const {
    if (!has_all_inputs_ || has_pipe_ || read <= unchanged_bytes_) return Committer::kLargestCommit;
    const double left =
        static_cast<double>(input_bytes_) / static_cast<double>(read - unchanged_bytes_) - 1;
    return static_cast<size_t>(std::clamp<double>(static_cast<double>(record_bytes_) * left / 2,
                                                  kSmallestCommit, Committer::kLargestCommit));
  }

 private:
  uint64_t input_bytes_ = 0;
  uint64_t unchanged_bytes_ = 0;
  uint64_t record_bytes_ = 0;
  bool has_pipe_ = false;
  bool has_all_inputs_ = false;
};

}  // namespace tezlens

#pragma once

#include <cstdio>

#include "parsers/input/lookahead.h"

namespace tezlens {

/// The rest of a stream, kept for reading in any order: its first MiB in memory, and what follows
/// in an unlinked file in $TMPDIR. Offsets are the stream's own.
class Spool {
 public:
  static constexpr uint64_t kLimit = 1 << 30;

  /// Reads up to the end of `input`, or up to its error. Throws `too_long` past kLimit, and
  /// another Error on a full disk.
  Spool(std::string name, Lookahead& input, const Error& too_long);

  uint64_t begin() const { return begin_; }
  uint64_t end() const { return end_; }
  /// As much of the range as is held: nothing, if it starts outside.
  std::unique_ptr<Stream> Range(uint64_t offset, uint64_t size) const;

 private:
  void AppendToFile(std::string_view bytes);
  Error CannotSpool() const;

  std::string name_;
  uint64_t begin_;
  uint64_t end_;
  std::string memory_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, fclose};
};

}  // namespace tezlens

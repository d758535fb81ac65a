#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tezlens {

struct Progress {
  int64_t elapsed_ms = 0;
  int64_t bytes = 0;  ///< After decoding.
  int64_t records = 0;
  /// As the inputs lie on disk. The total is unknown for a pipe, and when following.
  int64_t stored_bytes = 0;
  std::optional<int64_t> stored_total;
};

/// "41%  420.0 MiB  350.0 MiB/s  1,024 records  1.7 s left". `elapsed_ms` must be positive.
std::string DescribeProgress(const Progress& progress);

/// One line of the terminal on stderr, which is rewritten in place.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { Clear(); }

  /// False if stderr is no terminal, or one that cannot erase a line.
  static bool Available();
  void Show(std::string ascii);
  /// Call it before anything else is printed.
  void Clear();

 private:
  bool shown_ = false;
};

}  // namespace tezlens

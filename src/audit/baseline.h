#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_set>

#include "rules/audit/finding.h"

namespace tezlens {

/// The findings that an earlier audit printed, or itself hid as known.
class Baseline {
 public:
  Baseline() = default;
  /// Streams the JSON at `path`. Throws Error if it is not the whole output of an audit.
  explicit Baseline(const std::string& path);

  /// True for a repeat of a known finding, which is then counted.
  bool Hide(const Finding& finding);

  int64_t hidden() const { return hidden_; }
  const std::set<std::string>& hidden_fingerprints() const { return hidden_fingerprints_; }

 private:
  std::unordered_set<uint64_t> known_;
  int64_t hidden_ = 0;
  std::set<std::string> hidden_fingerprints_;
};

}  // namespace tezlens

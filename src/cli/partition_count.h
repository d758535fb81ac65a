#pragma once

#include <set>
#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// A saved SHOW PARTITIONS. It does not name its table, so that is told by the partition columns.
class PartitionCount {
 public:
  /// `table` may be empty.
  PartitionCount(const std::string& path, std::string table);

  /// Call it for every DAG before Describes.
  void Consider(const Dag& dag);
  /// Why no input is described; empty if one is.
  std::string Doubt() const;

  bool Describes(const Input& input) const { return tables_.size() == 1 && Fits(input); }
  int64_t count() const { return count_; }

 private:
  bool Fits(const Input& input) const;

  std::string table_;
  std::vector<std::string> columns_;
  int64_t count_ = 0;
  std::set<std::string> tables_;  ///< Those that fit.
};

}  // namespace tezlens

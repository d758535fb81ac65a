#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "src/partitions/layout.h"
#include "src/partitions/text_pool.h"

namespace tezlens {

struct FoundPartition {
  std::string_view name;
  std::string_view directory;  ///< As it is spelt below the table, with no '/' at its end.
  /// Data files and their bytes. Counted only if sizes were asked for.
  int64_t files = 0;
  int64_t bytes = 0;
};

struct SkippedPath {
  std::string path;
  SkipReason reason;
  size_t depth;  ///< Of the column that was expected here.
};

/// What a listing holds.
struct TableContents {
  std::deque<FoundPartition> partitions;  ///< By name. Two directories can have one name.
  std::vector<SkippedPath> skipped;       ///< By reason, then path.
  int64_t unnamed_stray_files = 0;        ///< Those past the limit of `skipped`.
  int64_t entries = 0;
  /// What an engine's walk takes at least: a call for each directory down to the partitions.
  int64_t walk_calls = 0;
  /// A `column=value` directory inside a partition, which suggests that a column is missing.
  std::string deeper_directory;
  /// A base or delta directory inside a partition, as transactional tables have.
  std::string acid_directory;
  TextPool text;
};

/// Turns the entries of a listing, in any order, into partitions. Without sizes, an entry may come
/// more than once. Memory grows with the partitions, not with their files.
class Collector {
 public:
  Collector(const PartitionLayout& layout, bool sizes) : layout_(layout), sizes_(sizes) {}

  /// `path` is relative to the table, and ends in '/' if it is a directory. Without that and
  /// without a size, it may be either.
  void Add(std::string_view path, std::optional<int64_t> size);
  TableContents Finish();

 private:
  uint32_t& SlotOf(std::string_view directory);
  FoundPartition& PartitionAt(std::string_view directory);
  void AddInside(FoundPartition& partition, std::string_view path, std::optional<int64_t> size);
  void AddAbove(std::string_view path, const Place& place);
  void AddUnsure(std::string_view path, const Place& place);
  void SkipWhatHoldsNothing();

  const PartitionLayout& layout_;
  bool sizes_;
  TableContents contents_;
  /// Open addressing by directory: 1 + a partition's position, or 0 for a free slot. A node-based
  /// map would take more memory than the partitions themselves.
  std::vector<uint32_t> index_ = std::vector<uint32_t>(1024);
  FoundPartition* last_ = nullptr;
  std::map<std::string, SkippedPath, std::less<>> skipped_;
  /// Directories that may prove to hold nothing, and those that a marker stands for.
  std::set<std::string, std::less<>> bare_;
  std::set<std::string, std::less<>> marked_;
  /// Listed as `column=value` with no sign of being a directory. Each has a '/' added.
  std::set<std::string, std::less<>> unsure_;
  bool any_unsure_ = false;
  bool marks_directories_ = false;  ///< The listing has no sizes, but ends directories in '/'.
  int64_t stray_files_ = 0;
};

}  // namespace tezlens

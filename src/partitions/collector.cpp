#include "src/partitions/collector.h"

#include <algorithm>
#include <tuple>

#include "parsers/error.h"
#include "src/partitions/transactional.h"

namespace tezlens {
namespace {

/// With one column too many, every data file of the table is a stray.
constexpr int64_t kMostStrayFiles = 10000;

/// "a/" for both "a/b" and "a/b/".
std::string_view ParentOf(std::string_view path) {
  return path.substr(0, path.substr(0, path.size() - 1).rfind('/') + 1);
}

/// The distinct directories from the table's own down to `partitions`, which are sorted by theirs.
int64_t CountDirectories(const std::deque<FoundPartition>& partitions) {
  int64_t count = 1;
  std::string_view previous;
  for (const FoundPartition& partition : partitions) {
    const std::string_view directory = partition.directory;
    count += 1 + std::count(std::ranges::mismatch(directory, previous).in1, directory.end(), '/');
    previous = directory;
  }
  return count;
}

}  // namespace

void Collector::Add(std::string_view path, std::optional<int64_t> size) {
  if (!size && path.ends_with('/')) marks_directories_ = true;
  if (last_ != nullptr && path.starts_with(last_->directory) &&
      path.substr(last_->directory.size(), 1) == "/") {
    return AddInside(*last_, path, size);
  }
  const Place place = layout_.Classify(path);
  if (place.kind == Place::kFiltered || place.depth < layout_.filter().size()) return;
  if (place.kind == Place::kAbove) {
    return size || path.empty() || IsMarker(path) ? AddAbove(path, place) : AddUnsure(path, place);
  }
  if (place.kind == Place::kPartition) {
    last_ = &PartitionAt(place.directory.substr(0, place.directory.size() - 1));
    return AddInside(*last_, path, size);
  }
  ++contents_.entries;
  if (!skipped_.contains(place.directory)) {
    const std::string directory(place.directory);
    skipped_.emplace(directory, SkippedPath{directory, place.reason, place.depth});
  }
}

uint32_t& Collector::SlotOf(std::string_view directory) {
  for (size_t probe = std::hash<std::string_view>()(directory);; ++probe) {
    uint32_t& slot = index_[probe % index_.size()];
    if (slot == 0 || contents_.partitions[slot - 1].directory == directory) return slot;
  }
}

FoundPartition& Collector::PartitionAt(std::string_view directory) {
  std::deque<FoundPartition>& partitions = contents_.partitions;
  if (partitions.size() * 2 == index_.size()) {
    index_.assign(index_.size() * 2, 0);
    for (uint32_t i = 0; i < partitions.size(); ++i) SlotOf(partitions[i].directory) = i + 1;
  }
  uint32_t& slot = SlotOf(directory);
  if (slot != 0) return partitions[slot - 1];

  if (const auto parent = bare_.find(ParentOf(directory)); parent != bare_.end())
    bare_.erase(parent);
  if (!unsure_.empty()) unsure_.erase(std::string(directory) + "/");
  directory = contents_.text.Keep(directory);
  const std::string name = PartitionName(ParsePartitionKey(directory).value());
  partitions.push_back({name == directory ? directory : contents_.text.Keep(name), directory});
  slot = partitions.size();
  return partitions.back();
}

void Collector::AddInside(FoundPartition& partition, std::string_view path,
                          std::optional<int64_t> size) {
  ++contents_.entries;
  const size_t start = partition.directory.size() + 1;
  const std::string_view inside = path.substr(start);
  if (const std::string_view deeper = KeyDirectories(inside); !deeper.empty()) {
    if (contents_.deeper_directory.empty() && !IsHiddenPath(deeper)) {
      contents_.deeper_directory = path.substr(0, start + deeper.size());
    }
  }
  if (contents_.acid_directory.empty()) {
    if (const std::string_view acid = AcidDirectoryOf(inside); !acid.empty()) {
      contents_.acid_directory = path.substr(0, start + acid.size());
    }
  }
  if (!sizes_ || IsMarker(path) || IsHiddenPath(inside)) return;
  if (!size) {
    throw Error("cannot count bytes", "the listing has no size for " + std::string(path),
                "list with sizes, or leave out --sizes");
  }
  ++partition.files;
  partition.bytes += std::min(*size, INT64_MAX - partition.bytes);
}

void Collector::AddAbove(std::string_view path, const Place& place) {
  if (path.empty()) return;
  ++contents_.entries;
  if (place.depth > 0) bare_.emplace(place.directory);
  const std::string_view file = path.substr(place.directory.size());
  if (file.empty() || IsHiddenPath(file) || skipped_.contains(path)) return;
  if (file.ends_with(kFolderMarker)) {
    marked_.insert(std::string(path.substr(0, path.size() - kFolderMarker.size())) + "/");
  } else if (++stray_files_ <= kMostStrayFiles) {
    skipped_.emplace(path, SkippedPath{std::string(path), SkipReason::kStrayFile, place.depth});
  } else {
    ++contents_.unnamed_stray_files;
  }
}

void Collector::AddUnsure(std::string_view path, const Place& place) {
  any_unsure_ = true;
  const std::string directory = std::string(path) + "/";
  const Place::Level kind = layout_.Classify(directory).kind;
  if (kind != Place::kAbove && kind != Place::kPartition) return AddAbove(path, place);
  ++contents_.entries;
  if (SlotOf(path) == 0) unsure_.insert(directory);
}

/// Reports the deepest directories that hold no partition, and markers with nothing behind them.
void Collector::SkipWhatHoldsNothing() {
  const auto first_from = [&](std::string_view path) {
    const auto next =
        std::ranges::lower_bound(contents_.partitions, path, {}, &FoundPartition::directory);
    return next == contents_.partitions.end() ? std::string_view() : next->directory;
  };
  const auto holds_partition = [&](std::string_view directory) {
    const std::string_view itself = directory.substr(0, directory.size() - 1);
    return first_from(itself) == itself || first_from(directory).starts_with(directory);
  };
  const auto depth_of = [](std::string_view path) -> size_t {
    return std::ranges::count(path, '/');
  };
  for (const std::string& directory : marked_) {
    if (holds_partition(directory) || layout_.Classify(directory).kind != Place::kPartition)
      continue;
    skipped_.emplace(directory,
                     SkippedPath{directory, SkipReason::kMarkerOnly, depth_of(directory) - 1});
  }
  // What lies in a name shows that it is a directory.
  if (any_unsure_) {
    std::erase_if(skipped_,
                  [&](const auto& entry) { return skipped_.contains(entry.first + "/"); });
  }
  for (auto next = unsure_.begin(); next != unsure_.end();) {
    const std::string& directory = *next++;
    if (holds_partition(directory) || bare_.contains(directory) ||
        (next != unsure_.end() && next->starts_with(directory))) {
      continue;
    }
    const auto inside = skipped_.lower_bound(directory);
    if (inside != skipped_.end() && inside->first.starts_with(directory)) continue;
    const std::string path = directory.substr(0, directory.size() - 1);
    const SkipReason reason =
        marks_directories_ ? SkipReason::kStrayFile : SkipReason::kFileOrDirectory;
    skipped_.emplace(path, SkippedPath{path, reason, depth_of(path)});
  }
  // A directory that holds only skipped things is as empty as one that holds nothing.
  for (const auto& [path, skipped] : skipped_) {
    if (skipped.depth > 0) bare_.emplace(ParentOf(path));
  }
  for (auto next = bare_.begin(); next != bare_.end();) {
    const std::string& directory = *next++;
    if (holds_partition(directory) || (next != bare_.end() && next->starts_with(directory)))
      continue;
    ++contents_.walk_calls;
    skipped_.emplace(directory,
                     SkippedPath{directory, SkipReason::kNoPartitionBelow, depth_of(directory)});
  }
}

TableContents Collector::Finish() {
  std::ranges::sort(contents_.partitions, {}, &FoundPartition::directory);
  contents_.walk_calls = CountDirectories(contents_.partitions) - layout_.filter().size();
  SkipWhatHoldsNothing();
  contents_.walk_calls = std::max<int64_t>(contents_.walk_calls, 1);

  const auto by_name = [](const FoundPartition& a, const FoundPartition& b) {
    return std::tie(a.name, a.directory) < std::tie(b.name, b.directory);
  };
  if (!std::ranges::is_sorted(contents_.partitions, by_name)) {
    std::ranges::sort(contents_.partitions, by_name);
  }
  for (auto& [path, skipped] : skipped_) contents_.skipped.push_back(std::move(skipped));
  std::ranges::stable_sort(contents_.skipped, {}, &SkippedPath::reason);
  return std::move(contents_);
}

}  // namespace tezlens

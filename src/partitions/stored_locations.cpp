#include "src/partitions/stored_locations.h"

#include <algorithm>

#include "src/partitions/batches.h"
#include "src/partitions/work_queue.h"

namespace tezlens {

StoredLocations::StoredLocations(CatalogTable& table, const KnownPartitions& known,
                                 const Discovery& discovery, size_t batch, size_t connections)
    : root_(table.location()),
      layout_(discovery.columns, discovery.filter),
      names_(known.names.begin(), known.names.end()) {
  for (const FoundPartition& found : discovery.contents.partitions) {
    listed_.push_back(found.directory);
  }
  std::ranges::sort(names_);
  std::ranges::sort(listed_);
  std::vector<std::string_view> unlisted;
  std::vector<std::string_view> others;
  for (const std::string_view name : names_) {
    const bool expected = !std::ranges::binary_search(listed_, name) &&
                          layout_.PassesFilter(ParsePartitionKey(name).value_or(PartitionKey()));
    (expected ? unlisted : others).push_back(name);
  }
  Read(table, unlisted, batch, connections);
  if (!std::ranges::all_of(listed_, [&](std::string_view path) { return IsInUse(path); })) {
    Read(table, others, batch, connections);
  }
}

void StoredLocations::Read(CatalogTable& table, const std::vector<std::string_view>& names,
                           size_t batch, size_t connections) {
  const std::string root = root_.url() + "/";
  std::mutex keeping;
  WorkQueue queue(connections);
  for (const std::span<const std::string_view> some : InBatches(std::span(names), batch)) {
    queue.Add([&, some] {
      const auto locations = table.ReadLocations(some);
      const std::lock_guard lock(keeping);
      for (const std::string_view name : some) {
        const auto stored = locations.find(name);
        const std::string url =
            stored == locations.end() ? "" : Location::Parse(stored->second).url();
        const bool relative = url.starts_with(root);
        const std::string location = url.substr(relative ? root.size() : 0);
        if (!relative || location != name) moved_.push_back({name, text_.Keep(location), relative});
      }
    });
  }
  queue.Wait();
  std::ranges::sort(moved_, {}, &Moved::name);
  by_directory_.clear();
  for (uint32_t i = 0; i < moved_.size(); ++i) {
    if (DirectoryOf(moved_[i])) by_directory_.push_back(i);
  }
  std::ranges::sort(by_directory_, {}, [&](uint32_t i) { return DirectoryOf(moved_[i]); });
}

const StoredLocations::Moved* StoredLocations::Find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(moved_, name, {}, &Moved::name);
  return found != moved_.end() && found->name == name ? &*found : nullptr;
}

std::optional<std::string_view> StoredLocations::DirectoryOf(const Moved& moved) const {
  if (moved.relative) return moved.location;
  // The URL may be spelt otherwise, as s3: for s3a: or with a port.
  if (!root_.SharesScheme(Location::Parse(moved.location))) return std::nullopt;
  return root_.Below(moved.location);
}

bool StoredLocations::IsInUse(std::string_view directory) const {
  if (std::ranges::binary_search(names_, directory) && Find(directory) == nullptr) return true;
  return std::ranges::binary_search(by_directory_, directory, {},
                                    [&](uint32_t i) { return *DirectoryOf(moved_[i]); });
}

std::optional<std::string_view> StoredLocations::PartitionInside(std::string_view directory) const {
  const std::string start = std::string(directory) + "/";
  const auto directory_at = [&](uint32_t i) { return *DirectoryOf(moved_[i]); };
  const auto next =
      std::ranges::lower_bound(by_directory_, std::string_view(start), {}, directory_at);
  if (next == by_directory_.end() || !directory_at(*next).starts_with(start)) return std::nullopt;
  return moved_[*next].name;
}

std::string StoredLocations::UrlOf(std::string_view name) const {
  const Moved* moved = Find(name);
  const std::string location(moved == nullptr ? name : moved->location);
  return moved == nullptr || moved->relative ? root_.url() + "/" + location : location;
}

bool StoredLocations::IsGone(std::string_view name) const {
  const Moved* moved = Find(name);
  if (moved != nullptr && !moved->relative) return false;
  const std::string_view stored = moved == nullptr ? name : moved->location;
  const std::string directory = std::string(stored) + "/";
  const Place place = layout_.Classify(directory);
  return place.kind == Place::kPartition && place.directory == directory &&
         !std::ranges::binary_search(listed_, stored);
}

}  // namespace tezlens

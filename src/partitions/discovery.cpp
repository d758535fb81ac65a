#include "src/partitions/discovery.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "parsers/error.h"
#include "parsers/listing/saved_listing.h"
#include "rules/units.h"
#include "src/partitions/folder_store.h"
#include "src/partitions/lister.h"
#include "src/partitions/sampler.h"
#include "src/remote/hdfs_store.h"
#include "src/remote/s3_store.h"

namespace tezlens {
namespace {

/// How many paths of a saved listing its columns are inferred from.
constexpr size_t kSampleSize = 100000;

/// The filter as a directory, spelt as it was typed.
std::string FilterDirectory(std::string filter) {
  while (filter.ends_with('/')) filter.pop_back();
  return filter.empty() ? "" : filter + "/";
}

PartitionKey ParseFilter(const std::string& filter) {
  if (filter.empty()) return {};
  const std::string directory = FilterDirectory(filter);
  if (auto key = ParsePartitionKey(directory.substr(0, directory.size() - 1))) return *key;
  throw Error("cannot understand --filter " + filter, "it is not COLUMN=VALUE[/COLUMN=VALUE...]",
              "write it as a directory, such as --filter year=2018/month=3", kExitUsage);
}

/// Infers the columns that are not known, and returns the layout to list by.
PartitionLayout Settle(Discovery& discovery, const std::vector<std::string>& sample) {
  if (discovery.columns_inferred) {
    discovery.columns = InferColumns(sample);
    if (discovery.columns.empty()) {
      for (const KeyPart& part : discovery.filter) discovery.columns.push_back({part.column});
    }
  }
  // No directory matches a nameless column, so each is reported as skipped.
  return {discovery.columns.empty() ? PartitionColumns(1) : discovery.columns, discovery.filter};
}

Discovery Begin(PartitionColumns columns, const DiscoveryOptions& options) {
  const bool inferred = columns.empty();
  return {.columns = std::move(columns),
          .columns_inferred = inferred,
          .filter = ParseFilter(options.filter)};
}

/// Takes the entries of a saved listing, holding the first ones back until the columns are known.
class SavedEntries {
 public:
  SavedEntries(Discovery discovery, bool sizes) : discovery_(std::move(discovery)), sizes_(sizes) {
    if (!discovery_.columns_inferred) Release();
  }

  bool empty() const { return !shared_start_; }

  void Add(std::string_view path, std::optional<int64_t> size) {
    if (shared_start_ != "") ShortenSharedStart(std::string(path) + (size ? "" : "/"));
    if (collector_) return collector_->Add(path, size);
    held_paths_.emplace_back(path);
    held_sizes_.push_back(size);
    if (!KeyDirectories(path).empty() && ++telling_ == kSampleSize) Release();
  }

  Discovery Finish() {
    if (!collector_) Release();
    discovery_.contents = collector_->Finish();
    discovery_.sole_directory = KeyDirectories(shared_start_.value_or(""));
    return std::move(discovery_);
  }

 private:
  void ShortenSharedStart(const std::string& path) {
    const std::string start = shared_start_.value_or(path);
    shared_start_.emplace(start.begin(), std::ranges::mismatch(start, path).in1);
  }

  void Release() {
    layout_ = Settle(discovery_, Sample());
    collector_.emplace(*layout_, sizes_);
    for (size_t i = 0; i < held_paths_.size(); ++i) collector_->Add(held_paths_[i], held_sizes_[i]);
    held_paths_ = std::vector<std::string>();
  }

  /// Where nothing tells files from directories, a last `column=value` still counts as a column.
  std::vector<std::string> Sample() const {
    std::vector<std::string> sample = held_paths_;
    for (size_t i = 0; i < sample.size(); ++i) {
      if (!held_sizes_[i] && sample[i].ends_with('/')) return held_paths_;
      if (!held_sizes_[i]) sample[i] += '/';
    }
    return sample;
  }

  Discovery discovery_;
  bool sizes_;
  std::optional<std::string> shared_start_;
  std::vector<std::string> held_paths_;
  std::vector<std::optional<int64_t>> held_sizes_;
  size_t telling_ = 0;
  std::optional<PartitionLayout> layout_;
  std::optional<Collector> collector_;
};

/// Takes paths as `rclone lsf` or `find .` prints them in the table's own folder.
class RelativeEntries {
 public:
  RelativeEntries(Discovery discovery, bool sizes) : entries_(std::move(discovery), sizes) {}

  /// Only a `column=value` at the top shows that the list was made in a table.
  bool empty() const { return entries_.empty(); }

  void Add(std::string_view path) {
    if (path.starts_with("./")) path.remove_prefix(2);
    const size_t slash = path.find('/');
    if (ParseKeyPart(path.substr(0, slash))) return entries_.Add(path, std::nullopt);
    if (others_.size() < kSampleSize) {
      others_.emplace(slash == std::string_view::npos ? path : path.substr(0, slash + 1));
    }
  }

  Discovery Finish() {
    // With a size, a directory does not pass for a sign that the list marks all of them.
    for (const std::string& name : others_) {
      entries_.Add(name, IsMarker(name) ? std::optional<int64_t>(0) : std::nullopt);
    }
    return entries_.Finish();
  }

 private:
  SavedEntries entries_;
  std::set<std::string> others_;  ///< The names at the top that hold no partition.
};

std::string DoubtAbout(const SavedListing& listing, const Location& location,
                       const TableContents& contents) {
  if (listing.unread.count > 0) {
    return "the listing has " + Counted(listing.unread.count, "line") +
           " that could not be read, first " + listing.unread.first;
  }
  if (listing.inventory) return "an inventory is up to a week old, and may miss objects";
  if (listing.prefix && !location.Below(*listing.prefix).value_or("").empty()) {
    return "the listing is of " + *listing.prefix + ", which is only a part of the table";
  }
  if (!location.Below(listing.start_after).value_or("").empty()) {
    return "the listing leaves out the keys up to " + listing.start_after;
  }
  if (std::ranges::count(contents.skipped, SkipReason::kFileOrDirectory, &SkippedPath::reason) >
      0) {
    return "the listing does not tell empty directories from files, as `hadoop fs -ls -R` and "
           "`find DIR -type d -printf '%p/\\n' -o -print` do";
  }
  return "";
}

Discovery DiscoverSaved(const Location& location, const PartitionColumns& columns,
                        const DiscoveryOptions& options) {
  SavedEntries entries(Begin(columns, options), options.sizes);
  RelativeEntries relative(Begin(columns, options), options.sizes);
  std::string elsewhere;
  const SavedListing listing =
      ReadSavedListing(options.listing, [&](std::string_view path, std::optional<int64_t> size) {
        if (const std::optional<std::string_view> below = location.Below(path)) {
          return entries.Add(*below, size);
        }
        if (elsewhere.empty()) elsewhere = path;
        if (entries.empty() && !size) relative.Add(path);
      });
  const bool is_relative = entries.empty() && listing.paths_only && !relative.empty();
  if (listing.entries > 0 && entries.empty() && !is_relative) {
    throw Error("nothing in " + options.listing + " lies below " + location.url(),
                "its first path is " + elsewhere,
                "give the table's location as the listing spells it, and list recursively");
  }
  Discovery discovery = is_relative ? relative.Finish() : entries.Finish();
  discovery.rounded_sizes = listing.rounded_sizes;
  discovery.doubt = DoubtAbout(listing, location, discovery.contents);
  // `find` starts with the folder that it was given.
  if (listing.prefix || is_relative ||
      (!elsewhere.empty() && location.Below(elsewhere + "/") == ""))
    discovery.sole_directory.clear();
  return discovery;
}

Discovery ListFrom(const std::string& start, ObjectStore& store, PartitionColumns columns,
                   const DiscoveryOptions& options) {
  Discovery discovery = Begin(std::move(columns), options);
  const int64_t threads = options.threads.value_or(16);
  if (threads < 1 || threads > 256) {
    throw Error("cannot use --threads", "it is not between 1 and 256", "", kExitUsage);
  }
  Sampler sampler(store, threads);
  const PartitionLayout layout = Settle(
      discovery, discovery.columns_inferred ? sampler.Sample(start) : std::vector<std::string>());
  Collector collector(layout, options.sizes);
  ListTable(sampler, layout, {start, options.sizes, options.walk, static_cast<size_t>(threads)},
            collector);
  discovery.contents = collector.Finish();
  discovery.calls = store.calls();
  return discovery;
}

}  // namespace

Discovery DiscoverIn(ObjectStore& store, PartitionColumns columns,
                     const DiscoveryOptions& options) {
  if (!options.filter.empty() && store.lists_flat()) {
    Discovery direct = ListFrom(FilterDirectory(options.filter), store, columns, options);
    if (direct.contents.entries > 0) return direct;
    // The directory may be spelt otherwise (YEAR=2018, month=03), which only its parent shows.
  }
  return ListFrom("", store, std::move(columns), options);
}

std::unique_ptr<ObjectStore> OpenStore(const Location& location, const DiscoveryOptions& options) {
  if (location.is_s3()) return std::make_unique<S3Store>(location, options.s3);
  if (location.is_local() && !location.path.empty()) {
    return std::make_unique<FolderStore>(location.path, options.sizes);
  }
  if (location.is_hdfs()) {
    const HadoopConf conf = HadoopConf::OfThisMachine();
    const Location qualified = conf.Qualified(location.url());
    if (std::vector<std::string> name_nodes = conf.NameNodes(qualified); !name_nodes.empty())
      return std::make_unique<HdfsStore>(qualified, std::move(name_nodes), options.s3);
  }
  const std::string command = location.scheme == "gs" ? "gsutil ls -l -r " : "hadoop fs -ls -R ";
  throw Error("cannot list \"" + location.url() + "\"",
              location.is_hdfs() ? "Hadoop's settings here name no web address for its NameNode"
                                 : "only S3, HDFS and folders are listed directly",
              (location.is_hdfs() ? "set HADOOP_CONF_DIR, or: " : "") + command + location.url() +
                  " > listing.txt, then add --listing listing.txt",
              kExitUsage);
}

Discovery Discover(const Location& location, PartitionColumns columns,
                   const DiscoveryOptions& options) {
  const bool live = options.listing.empty();
  Discovery discovery = live
                            ? DiscoverIn(*OpenStore(location, options), std::move(columns), options)
                            : DiscoverSaved(location, columns, options);
  discovery.location = location;
  if (live && location.is_local()) {
    discovery.location = Location::Parse(
        "file:" + std::filesystem::absolute(location.path).lexically_normal().string());
  }
  return discovery;
}

void CheckListingCovers(const Discovery& discovery, const std::vector<std::string_view>& missing) {
  const std::string& directory = discovery.sole_directory;
  if (directory.empty()) return;
  const std::string start =
      PartitionName(ParsePartitionKey(directory.substr(0, directory.size() - 1)).value()) + "/";
  for (const std::string_view name : missing) {
    if (name.starts_with(start)) continue;
    throw Error(
        "will not drop " + std::string(name),
        "the listing holds only " + directory + ", so it may be of that directory alone",
        "list the whole table with `hadoop fs -ls -R` or `aws s3api list-objects-v2`, whose "
        "output shows what was listed");
  }
}

}  // namespace tezlens

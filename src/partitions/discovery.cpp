#include "src/partitions/discovery.h"

#include <filesystem>

#include "parsers/listing/saved_listing.h"
#include "rules/units.h"
#include "src/partitions/folder_store.h"
#include "src/partitions/lister.h"
#include "src/partitions/s3_store.h"
#include "src/partitions/sampler.h"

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
  SavedEntries(Discovery& discovery, bool sizes) : discovery_(discovery), sizes_(sizes) {
    if (!discovery.columns_inferred) Release();
  }

  void Add(std::string_view path, std::optional<int64_t> size) {
    if (collector_) return collector_->Add(path, size);
    held_paths_.emplace_back(path);
    held_sizes_.push_back(size);
    if (!KeyDirectories(path).empty() && ++telling_ == kSampleSize) Release();
  }

  TableContents Finish() {
    if (!collector_) Release();
    return collector_->Finish();
  }

 private:
  void Release() {
    layout_ = Settle(discovery_, held_paths_);
    collector_.emplace(*layout_, sizes_);
    for (size_t i = 0; i < held_paths_.size(); ++i) collector_->Add(held_paths_[i], held_sizes_[i]);
    held_paths_ = std::vector<std::string>();
  }

  Discovery& discovery_;
  bool sizes_;
  std::vector<std::string> held_paths_;
  std::vector<std::optional<int64_t>> held_sizes_;
  size_t telling_ = 0;
  std::optional<PartitionLayout> layout_;
  std::optional<Collector> collector_;
};

Discovery DiscoverSaved(const Location& location, PartitionColumns columns,
                        const DiscoveryOptions& options) {
  Discovery discovery = Begin(std::move(columns), options);
  SavedEntries entries(discovery, options.sizes);
  bool any_below = false;
  std::string elsewhere;
  const SavedListing listing =
      ReadSavedListing(options.listing, [&](std::string_view path, std::optional<int64_t> size) {
        if (const std::optional<std::string_view> below = location.Below(path)) {
          any_below = true;
          entries.Add(*below, size);
        } else if (elsewhere.empty()) {
          elsewhere = path;
        }
      });
  if (listing.entries > 0 && !any_below) {
    throw Error("nothing in " + options.listing + " lies below " + location.url(),
                "its first path is " + elsewhere,
                "give the table's location as the listing spells it, and list recursively");
  }
  discovery.contents = entries.Finish();
  discovery.rounded_sizes = listing.rounded_sizes;
  if (listing.unread.count > 0) {
    discovery.doubt = "the listing has " + Counted(listing.unread.count, "line") +
                      " that could not be read, first " + listing.unread.first;
  } else if (listing.inventory) {
    discovery.doubt = "an inventory is up to a week old, and may miss objects";
  }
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

void AddDiscoveryOptions(DiscoveryOptions* discovery, std::vector<Option>* options) {
  options->insert(
      options->end(),
      {{"--listing", "FILE", "Read a saved listing of the location instead of listing it",
        &discovery->listing},
       {"--columns", "A,B:TYPE", "The partition columns in order; inferred by default",
        &discovery->columns},
       {"--filter", "A=1/B=2", "List only the partitions with these leading values",
        &discovery->filter},
       {"--walk", "", "Never list flat: more calls, but cheaper ones on MinIO", &discovery->walk},
       {"--threads", "N", "Listing calls at a time; 16 by default", &discovery->threads}});
  AddS3Options(&discovery->s3, options);
}

Discovery DiscoverIn(ObjectStore& store, PartitionColumns columns,
                     const DiscoveryOptions& options) {
  if (!options.filter.empty() && store.lists_flat()) {
    Discovery direct = ListFrom(FilterDirectory(options.filter), store, columns, options);
    if (direct.contents.entries > 0) return direct;
    // The directory may be spelt otherwise (YEAR=2018, month=03), which only its parent shows.
  }
  return ListFrom("", store, std::move(columns), options);
}

Discovery Discover(const Location& location, PartitionColumns columns,
                   const DiscoveryOptions& options) {
  Discovery discovery;
  Location listed = location;
  if (!options.listing.empty()) {
    discovery = DiscoverSaved(location, std::move(columns), options);
  } else if (location.is_s3()) {
    S3Store store(location, ResolveS3Settings(options.s3));
    discovery = DiscoverIn(store, std::move(columns), options);
  } else if (location.is_local() && !location.path.empty()) {
    FolderStore store(location.path, options.sizes);
    discovery = DiscoverIn(store, std::move(columns), options);
    listed = Location::Parse("file:" +
                             std::filesystem::absolute(location.path).lexically_normal().string());
  } else {
    const std::string command = location.scheme == "gs" ? "gsutil ls -l -r " : "hadoop fs -ls -R ";
    throw Error("cannot list \"" + location.url() + "\"", "only S3 and folders are listed directly",
                command + location.url() + " > listing.txt, then add --listing listing.txt",
                kExitUsage);
  }
  discovery.location = listed;
  return discovery;
}

}  // namespace tezlens

#include "src/partitions/file_listing.h"

#include <filesystem>

#include "parsers/error.h"
#include "parsers/listing/saved_listing.h"
#include "rules/units.h"
#include "src/format/terminal.h"
#include "src/partitions/discovery.h"
#include "src/partitions/folder_store.h"
#include "src/partitions/layout.h"

namespace tezlens {
namespace {

void ListStore(ObjectStore& store, const std::string& directory, const std::string& root,
               const EntryVisitor& visit) {
  Pager pager({.prefix = directory, .one_level = !store.lists_flat()});
  for (bool more = true; more;) {
    const ListPage page = store.List(pager.request());
    for (const ListedObject& object : page.objects) visit(root + object.path, object.size);
    for (const std::string& child : page.directories) ListStore(store, child, root, visit);
    more = pager.Advance(page);
  }
}

}  // namespace

void ListFiles(const std::string& source, const S3Options& s3, const FileVisitor& visit) {
  const EntryVisitor files = [&](std::string_view path, std::optional<int64_t> size) {
    if (IsMarker(path)) return;
    if (!size) {
      throw Error("cannot use " + source, "it gives no size for " + std::string(path),
                  "list with sizes, as `hadoop fs -ls -R` and `gsutil ls -l -r` do");
    }
    visit(path, *size);
  };
  const Location location = Location::Parse(source);
  std::error_code unreadable;
  if (location.is_s3() || location.is_hdfs())
    return ListStore(*OpenStore(location, {.s3 = s3}), "", location.url() + "/", files);
  if (location.is_local() && std::filesystem::is_directory(location.path, unreadable)) {
    FolderStore store(location.path, /*sizes=*/true);
    return ListStore(store, "", location.url() + "/", files);
  }
  const SavedListing listing = ReadSavedListing(source, files);
  if (listing.rounded_sizes) PrintNote("the sizes in " + source + " are rounded");
  if (listing.unread.count > 0) {
    PrintNote(Counted(listing.unread.count, "line") + " not understood: " + listing.unread.first);
  }
}

}  // namespace tezlens

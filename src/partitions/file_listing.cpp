#include "src/partitions/file_listing.h"

#include "parsers/listing/saved_listing.h"
#include "rules/units.h"
#include "src/render/terminal.h"

namespace tezlens {

void ListFiles(const std::string& source, const S3Options& /*s3*/, const FileVisitor& visit) {
  const SavedListing listing =
      ReadSavedListing(source, [&](std::string_view path, std::optional<int64_t> size) {
        if (path.ends_with('/') || path.ends_with("_$folder$")) return;
        if (!size) throw Error(source + " gives no size for " + std::string(path), "", "");
        visit(path, *size);
      });
  if (listing.rounded_sizes) PrintNote("the sizes in " + source + " are rounded");
  if (listing.unread.count > 0) {
    PrintNote(Counted(listing.unread.count, "line") + " not understood: " + listing.unread.first);
  }
}

}  // namespace tezlens

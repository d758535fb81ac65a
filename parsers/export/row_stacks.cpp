#include "parsers/export/row_stacks.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "parsers/flaw.h"

namespace tezlens {
namespace {

/// Follows each row's text.
struct Trailer {
  RowStacks::Top below = 0;
  uint64_t size = 0;
  StackedRow::Facts facts;
};

Flaw NoRoom() {
  return {
      "putting its rows in order needs a temporary file: " + std::generic_category().message(errno),
      "set TMPDIR to a folder with room for twice its text"};
}

}  // namespace

void RowStacks::Push(Top& top, const StackedRow& row) {
  if (!file_) {
    std::error_code missing;
    std::string path = std::filesystem::temp_directory_path(missing) / "tezlens-XXXXXX";
    const int descriptor = missing ? -1 : mkstemp(path.data());
    if (descriptor < 0) throw NoRoom();
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+"));
  }
  const Trailer trailer{top, row.text.size(), row.facts};
  if (!file_ || fwrite(row.text.data(), 1, trailer.size, file_.get()) != trailer.size ||
      fwrite(&trailer, sizeof trailer, 1, file_.get()) != 1)
    throw NoRoom();
  top = size_ += trailer.size + sizeof trailer;
}

StackedRow RowStacks::Pop(Top& top) {
  if (top > flushed_) {
    if (fflush(file_.get()) != 0) throw NoRoom();
    flushed_ = size_;
  }
  Trailer trailer;
  ReadAt(top - sizeof trailer, &trailer, sizeof trailer);
  StackedRow row{std::string(trailer.size, '\0'), trailer.facts};
  ReadAt(top - sizeof trailer - trailer.size, row.text.data(), trailer.size);
  top = trailer.below;
  return row;
}

void RowStacks::ReadAt(uint64_t offset, void* bytes, size_t size) {
  if (std::cmp_not_equal(pread(fileno(file_.get()), bytes, size, static_cast<off_t>(offset)), size))
    throw NoRoom();
}

}  // namespace tezlens

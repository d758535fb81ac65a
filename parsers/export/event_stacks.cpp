#include "parsers/export/event_stacks.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "parsers/log/flaw.h"

namespace tezlens {
namespace {

/// Follows each event's text.
struct Trailer {
  EventStacks::Top below = 0;
  uint64_t size = 0;
  StackedEvent::Facts facts;
};

Flaw NoRoom() {
  return {"putting its events in order needs a temporary file: " +
              std::generic_category().message(errno),
          "set TMPDIR to a folder with room for twice its text"};
}

}  // namespace

void EventStacks::Push(Top& top, const StackedEvent& event) {
  if (!file_) {
    std::error_code missing;
    std::string path = std::filesystem::temp_directory_path(missing) / "tezlens-XXXXXX";
    const int descriptor = missing ? -1 : mkstemp(path.data());
    if (descriptor < 0) throw NoRoom();
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+"));
  }
  const Trailer trailer{top, event.text.size(), event.facts};
  if (!file_ || fwrite(event.text.data(), 1, trailer.size, file_.get()) != trailer.size ||
      fwrite(&trailer, sizeof trailer, 1, file_.get()) != 1)
    throw NoRoom();
  top = size_ += trailer.size + sizeof trailer;
}

StackedEvent EventStacks::Pop(Top& top) {
  if (top > flushed_) {
    if (fflush(file_.get()) != 0) throw NoRoom();
    flushed_ = size_;
  }
  Trailer trailer;
  ReadAt(top - sizeof trailer, &trailer, sizeof trailer);
  StackedEvent event{std::string(trailer.size, '\0'), trailer.facts};
  ReadAt(top - sizeof trailer - trailer.size, event.text.data(), trailer.size);
  top = trailer.below;
  return event;
}

void EventStacks::ReadAt(uint64_t offset, void* bytes, size_t size) {
  if (std::cmp_not_equal(pread(fileno(file_.get()), bytes, size, static_cast<off_t>(offset)), size))
    throw NoRoom();
}

}  // namespace tezlens

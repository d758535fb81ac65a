#include "parsers/input/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace tezlens {
namespace {

constexpr size_t kInMemory = 1 << 20;

std::string TempFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

}  // namespace

Spool::Spool(std::string name, Lookahead& input, const Error& too_long)
    : name_(std::move(name)), begin_(input.position()), end_(begin_) {
  while (!input.Peek(1).empty()) {
    const std::string_view bytes = input.buffered();
    if (memory_.size() < kInMemory) {
      memory_ += bytes;
    } else {
      AppendToFile(bytes);
    }
    input.Skip(bytes.size());
    end_ = input.position();
    if (end_ - begin_ > kLimit) throw too_long;
  }
  if (file_ && fflush(file_.get()) != 0) throw CannotSpool();
}

void Spool::AppendToFile(std::string_view bytes) {
  if (!file_) {
    std::string path = TempFolder() + "/tezlens-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) throw CannotSpool();
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+"));
  }
  if (!file_ || fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) throw CannotSpool();
}

Error Spool::CannotSpool() const {
  const std::string cause = std::generic_category().message(errno);
  return {fmt::format("cannot read the rest of {}", name_),
          fmt::format("it needs a temporary file in {}: {}", TempFolder(), cause),
          "set TMPDIR to a folder with room"};
}

std::unique_ptr<Stream> Spool::Range(uint64_t offset, uint64_t size) const {
  uint64_t left = offset < begin_ || offset > end_ ? 0 : std::min(size, end_ - offset);
  return StreamOf([this, at = offset - begin_, left](char* buffer, size_t room) mutable -> size_t {
    room = std::min<uint64_t>(room, left);
    if (room == 0) return 0;
    const ssize_t count = at < memory_.size()
                              ? memory_.copy(buffer, room, at)
                              : pread(fileno(file_.get()), buffer, room, at - memory_.size());
    if (count < 0) throw CannotSpool();
    at += count;
    left -= count;
    return count;
  });
}

}  // namespace tezlens

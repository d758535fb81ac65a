#include "src/fetch/remote_streams.h"

#include <sys/mman.h>

#include <algorithm>
#include <exception>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

namespace tezlens {
namespace {

/// Memory that goes straight back to the system. The allocator would keep what a reader frees for
/// the thread that fetched it, and there are dozens of those.
class MappedBytes {
 public:
  explicit MappedBytes(size_t size)
      : size_(std::max<size_t>(size, 1)),
        start_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
  }
  MappedBytes(const MappedBytes&) = delete;
  MappedBytes& operator=(const MappedBytes&) = delete;
  ~MappedBytes() { munmap(start_, size_); }

  char* data() const { return static_cast<char*>(start_); }

 private:
  size_t size_;
  void* start_;
};

class FetchedFile : public Stream {
 public:
  explicit FetchedFile(Download& download) : room_(download.size().value()) {
    size_t filled = 0;
    try {
      while (const size_t count = download.Read(room_.data() + filled, *download.size() - filled))
        filled += count;
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    bytes_ = {room_.data(), filled};
  }

  size_t Read(char* buffer, size_t size) override {
    const size_t count = ReadAt(position_, buffer, size);
    if (count == 0 && failure_) std::rethrow_exception(failure_);
    position_ += count;
    return count;
  }

  std::optional<uint64_t> FileSize() const override {
    return failure_ || bytes_.empty() ? std::nullopt : std::optional<uint64_t>(bytes_.size());
  }

  size_t ReadAt(uint64_t offset, char* buffer, size_t size) override {
    return offset < bytes_.size() ? bytes_.copy(buffer, size, offset) : 0;
  }

 private:
  MappedBytes room_;
  std::string_view bytes_;
  size_t position_ = 0;
  std::exception_ptr failure_;
};

/// An IFile is known by its end, and read by its index. That takes a second transfer.
class StreamedFile : public Stream {
 public:
  explicit StreamedFile(const RemoteFile& file) : file_(file), in_order_(file) {}

  size_t Read(char* buffer, size_t size) override { return in_order_.Read(buffer, size); }

  /// Of a gzip file, the look at its end would be a request for nothing.
  std::optional<uint64_t> FileSize() const override {
    return file_.url.ends_with(".gz") || in_order_.size() == 0 ? std::nullopt : in_order_.size();
  }

  size_t ReadAt(uint64_t offset, char* buffer, size_t size) override {
    constexpr uint64_t kCheaperThanRequest = 1 << 20;
    if (size == 0 || offset >= FileSize().value_or(0)) return 0;
    if (!aside_ || offset < aside_->position() || offset - aside_->position() > kCheaperThanRequest)
      aside_.emplace(file_, offset, in_order_.version());
    while (aside_->position() < offset) {
      if (aside_->Read(buffer, std::min<uint64_t>(size, offset - aside_->position())) == 0)
        return 0;
    }
    size_t filled = 0;
    while (const size_t count = aside_->Read(buffer + filled, size - filled)) filled += count;
    return filled;
  }

 private:
  RemoteFile file_;
  Download in_order_;
  std::optional<Download> aside_;
};

}  // namespace

std::unique_ptr<Stream> FetchWhole(Download& download) {
  return std::make_unique<FetchedFile>(download);
}

std::unique_ptr<Stream> OpenRemote(const RemoteFile& file) {
  return std::make_unique<StreamedFile>(file);
}

}  // namespace tezlens

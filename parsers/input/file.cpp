#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "parsers/error.h"
#include "parsers/input/input.h"

namespace tezlens {
namespace {

// The most that Linux grants an unprivileged process by default.
constexpr int kPipeBytes = 1 << 20;

Error CannotRead(const std::string& name, int error) {
  const char* remedy = "check the file and the disk that holds it";
  if (error == ENOENT || error == ENOTDIR) remedy = "check the path";
  if (error == EACCES) remedy = "get read permission, or run as a user who has it";
  if (error == EISDIR) remedy = "name the folder as an argument, or a file inside it";
  return {fmt::format("cannot read {}", name), std::generic_category().message(error), remedy};
}

Error CutShort(const std::string& name) {
  return {fmt::format("cannot read all of {}", name),
          "it was truncated, or its disk failed, while it was being read",
          "run again; if the log was rotated, name its rotated copy too"};
}

off_t SizeOf(int descriptor) {
  struct stat status = {};
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

class FileStream : public Stream {
 public:
  FileStream(std::string name, int descriptor)
      : name_(std::move(name)), descriptor_(descriptor), size_(SizeOf(descriptor)) {
    // Fewer wake-ups on a pipe. On anything else it fails, and changes nothing.
    fcntl(descriptor_, F_SETPIPE_SZ, kPipeBytes);
  }
  FileStream(const FileStream&) = delete;
  FileStream& operator=(const FileStream&) = delete;
  ~FileStream() override { close(descriptor_); }

  size_t Read(char* buffer, size_t size) override {
    while (true) {
      const ssize_t count = read(descriptor_, buffer, size);
      if (count == 0 && SizeOf(descriptor_) < size_) throw CutShort(name_);
      if (count >= 0) return count;
      if (errno == EAGAIN) {
        pollfd readable{.fd = descriptor_, .events = POLLIN};
        poll(&readable, 1, -1);
      } else if (errno != EINTR) {
        throw CannotRead(name_, errno);
      }
    }
  }

  std::optional<uint64_t> FileSize() const override {
    return whole_ ? std::optional<uint64_t>(size_) : std::nullopt;
  }

  size_t ReadAt(uint64_t offset, char* buffer, size_t size) override {
    const ssize_t count = pread(descriptor_, buffer, size, static_cast<off_t>(offset));
    if (count < 0) throw CannotRead(name_, errno);
    return count;
  }

 private:
  std::string name_;
  int descriptor_;
  off_t size_;  ///< When it was opened.
  bool whole_ = size_ > 0 && lseek(descriptor_, 0, SEEK_CUR) == 0;
};

}  // namespace

std::unique_ptr<Stream> OpenFile(const std::string& path) {
  const bool is_stdin = path == "-";
  std::string name = is_stdin ? "stdin" : path;
  const int descriptor = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) throw CannotRead(name, errno);
  return std::make_unique<FileStream>(std::move(name), descriptor);
}

}  // namespace tezlens

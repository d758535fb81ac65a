#include "parsers/input/walker.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

namespace tezlens {
namespace {

constexpr const char* kLoop = "a loop of symbolic links";

std::string LastFailure() {
  if (errno == ELOOP) return kLoop;
  if (errno == ENOENT) return "a broken link, or removed meanwhile";
  return "unreadable: " + std::generic_category().message(errno);
}

std::string WithSlash(const std::string& path) { return path.ends_with('/') ? path : path + '/'; }

std::string Stamp(const struct stat& status) {
  return fmt::format("{}:{}.{:09}:{}.{:09}:{}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                     status.st_ino);
}

}  // namespace

InputWalker::InputWalker(std::vector<std::string> inputs, size_t batch)
    : inputs_(std::move(inputs)), batch_(batch) {}

std::optional<InputFile> InputWalker::Next() {
  while (!folders_.empty() || next_input_ < inputs_.size()) {
    if (folders_.empty()) {
      if (auto file = Visit(inputs_[next_input_++], true)) return file;
      continue;
    }
    Folder& folder = folders_.back();
    if (!folder.names.empty()) {
      const std::string path = folder.path + folder.names.back();
      folder.names.pop_back();
      if (auto file = Visit(path, false)) return file;
    } else if (!folder.more) {
      folders_.pop_back();
    } else if (std::string failure = ListBatch(folder); !failure.empty()) {
      return InputFile{.path = folder.path, .skipped = std::move(failure), .lost = true};
    }
  }
  return std::nullopt;
}

std::optional<InputFile> InputWalker::Visit(const std::string& path, bool named) {
  InputFile file{.path = path, .named = named};
  struct stat status {};
  if (path == "-") {
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode)) file.size = status.st_size;
    return file;
  }
  bool special = false;
  if (stat(path.c_str(), &status) != 0) {
    file.skipped = LastFailure();
  } else if (S_ISDIR(status.st_mode)) {
    file.skipped = Enter(path);
    if (file.skipped.empty()) return std::nullopt;
  } else if (S_ISREG(status.st_mode)) {
    file.size = status.st_size;
    file.stamp = Stamp(status);
    if (faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) != 0) file.skipped = LastFailure();
  } else {
    special = true;
    file.skipped = S_ISFIFO(status.st_mode)   ? "a FIFO"
                   : S_ISSOCK(status.st_mode) ? "a socket"
                                              : "a device";
  }
  if (named) file.skipped.clear();
  file.lost = !file.skipped.empty() && !special && file.skipped != kLoop;
  return file;
}

std::string InputWalker::Enter(const std::string& path) {
  char real_path[PATH_MAX];
  if (realpath(path.c_str(), real_path) == nullptr) return LastFailure();
  Folder folder{.path = WithSlash(path), .real_path = WithSlash(real_path)};
  for (const Folder& entered : folders_) {
    if (entered.real_path.starts_with(folder.real_path)) return kLoop;
  }
  std::string failure = ListBatch(folder);
  if (failure.empty()) folders_.push_back(std::move(folder));
  return failure;
}

std::string InputWalker::ListBatch(Folder& folder) const {
  folder.more = false;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.path.c_str()), closedir);
  if (!listing) return LastFailure();
  std::vector<std::string> names;  // A heap, so that the largest is the one to drop.
  bool more = false;
  for (errno = 0; const dirent* entry = readdir(listing.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || name <= folder.listed_up_to) continue;
    names.emplace_back(name);
    std::push_heap(names.begin(), names.end());
    if (names.size() > batch_) {
      std::pop_heap(names.begin(), names.end());
      names.pop_back();
      more = true;
    }
  }
  if (errno != 0) return LastFailure();
  std::sort(names.rbegin(), names.rend());
  if (more) folder.listed_up_to = names.front();
  folder.names = std::move(names);
  folder.more = more;
  return "";
}

}  // namespace tezlens

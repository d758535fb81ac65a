#include "src/output/report_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include "parsers/error.h"
#include "parsers/text.h"
#include "src/output/guard.h"

namespace tezlens {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void FailToWrite(const std::string& path, int error) {
  throw Error("cannot write " + path, std::strerror(error),
              "give -o a file in a folder that exists and has room");
}

/// The file that `path` leads to, which need not exist. Nothing for a stream: stdout, a FIFO, a
/// terminal, /dev/null, or a descriptor that the shell has opened, such as /dev/stdout.
std::optional<fs::path> FileAt(const std::string& path) {
  constexpr int kMostLinks = 40;
  std::error_code missing;
  if (path == "-" || fs::is_fifo(path, missing) || fs::is_character_file(path, missing))
    return std::nullopt;
  fs::path file = fs::absolute(path);
  for (int links = 0; fs::is_symlink(file, missing); ++links) {
    if (links == kMostLinks) FailToWrite(path, ELOOP);
    const fs::path folder = fs::canonical(file.parent_path());
    if (folder.string().starts_with("/proc/")) return std::nullopt;
    file = folder / fs::read_symlink(file);
  }
  return file;
}

bool IsReport(const std::string& path) {
  const std::string head = HeadOf(path, 1024);
  return head.starts_with("<!doctype html>") && Contains(head, "<title>tezlens report</title>");
}

/// SQLite deletes or reads such a file when it next opens the database.
bool BelongsToDatabase(const std::string& file) {
  const size_t dash = file.rfind('-');
  const std::string suffix = dash == kNpos ? "" : file.substr(dash);
  return (suffix == "-wal" || suffix == "-shm" || suffix == "-journal") &&
         access(file.substr(0, dash).c_str(), F_OK) == 0;
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

void WriteStream(const std::string& path, std::string_view html) {
  const bool is_stdout = path == "-" || path == "/dev/stdout";
  const int stream =
      is_stdout ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  const int error = stream >= 0 && WriteAll(stream, html) ? 0 : errno;
  if (stream >= 0) close(stream);
  if (error != 0) FailToWrite(path, error);
}

}  // namespace

void CheckReportPath(const std::string& path, const std::vector<std::string>& inputs) {
  RequireNoInput(path == "-" ? "/dev/stdout" : path, kReportOutput, inputs);
  const std::optional<fs::path> file = FileAt(path);
  if (!file) return;
  if (BelongsToDatabase(*file))
    RefuseOutput(path, kReportOutput, "SQLite uses that name for the database beside it");
  std::error_code missing;
  if (!fs::exists(*file, missing)) return;
  if (fs::is_directory(*file)) FailToWrite(path, EISDIR);
  if (!fs::is_regular_file(*file) || (fs::file_size(*file) > 0 && !IsReport(*file)))
    RefuseOutput(path, kReportOutput, "it exists, and is not a tezlens report");
  RequireOwnIfEmpty(path, kReportOutput, inputs);
  if (access(file->c_str(), W_OK) != 0) FailToWrite(path, errno);
}

void WriteReportFile(const std::string& path, std::string_view html) {
  const std::optional<fs::path> file = FileAt(path);
  if (!file) return WriteStream(path, html);
  // Reading the logs may have taken hours.
  CheckReportPath(path, {});
  std::string temporary = file->parent_path() / ".tezlens-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) FailToWrite(path, errno);
  int error = WriteAll(descriptor, html) && fsync(descriptor) == 0 ? 0 : errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0 && rename(temporary.c_str(), file->c_str()) != 0) error = errno;
  if (error == 0) return;
  unlink(temporary.c_str());
  FailToWrite(path, error);
}

}  // namespace tezlens

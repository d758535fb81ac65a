#include "src/output/guard.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "parsers/error.h"
#include "parsers/input/walker.h"

namespace tezlens {

namespace fs = std::filesystem;

const OutputKind kReportOutput = {
    "report", "give -o a new file, such as report.html", {".html", ".htm"}};
const OutputKind kDatabaseOutput = {
    "database",
    "give --db a database that `tezlens ingest` made, or the name of a new file",
    {".db", ".sqlite", ".sqlite3"}};

void RefuseOutput(const std::string& path, const OutputKind& kind, const std::string& cause) {
  throw Error("will not write over " + path, cause, kind.remedy, kExitUsage);
}

void RequireNoInput(const std::string& path, const OutputKind& kind,
                    const std::vector<std::string>& inputs) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return;
  for (const std::string& input : inputs) {
    if (fs::equivalent(input == "-" ? "/dev/stdin" : input, path, missing))
      RefuseOutput(path, kind, "it is an input of this command");
  }
}

void RequireOwnIfEmpty(const std::string& path, const OutputKind& kind,
                       const std::vector<std::string>& inputs) {
  std::error_code missing;
  if (fs::file_size(path, missing) != 0) return;
  if (std::ranges::count(kind.extensions, fs::canonical(path, missing).extension().string()) > 0)
    return;
  for (InputWalker walker(inputs); const std::optional<InputFile> file = walker.Next();) {
    if (file->size == 0) RequireNoInput(path, kind, {file->path});
  }
  const fs::perms shared = fs::perms::group_all | fs::perms::others_all;
  if ((fs::status(path, missing).permissions() & shared) != fs::perms::none) {
    RefuseOutput(path, kind,
                 "it is empty, but may be a log: a " + kind.name + "'s name ends in " +
                     kind.extensions.front());
  }
}

std::string HeadOf(const std::string& path, size_t size) {
  std::string head(size, '\0');
  std::ifstream file(path, std::ios::binary);
  head.resize(file.read(head.data(), static_cast<std::streamsize>(size)).gcount());
  return head;
}

}  // namespace tezlens

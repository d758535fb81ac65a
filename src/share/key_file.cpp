#include "src/share/key_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <re2/re2.h>
#include <sqlite3.h>
#include <unistd.h>
#include <boost/algorithm/string/case_conv.hpp>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "parsers/error.h"
#include "parsers/text.h"
#include "src/format/terminal.h"
#include "src/output/guard.h"

namespace tezlens {
namespace {

/// SQLite's application_id, which stands at this offset of the file.
constexpr std::string_view kKeyMark = "TZKY";
constexpr size_t kKeyMarkAt = 68;
constexpr int kKeyApplicationId = 0x545A4B59;

const OutputKind kKeyOutput = {
    "key file", "give --share-key a new file, or an earlier key", {".key"}};

bool IsKeyFile(const std::string& path) {
  return HeadOf(path, kKeyMarkAt + kKeyMark.size()).ends_with(kKeyMark);
}

void RequireKeyOrNew(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) return void(close(file));
  if (errno != EEXIST) throw Error("cannot write " + path, std::strerror(errno), kKeyOutput.remedy);
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing) ||
      (std::filesystem::file_size(path) > 0 && !IsKeyFile(path)))
    RefuseOutput(path, kKeyOutput, "it exists, and is not a key of tezlens");
  RequireOwnIfEmpty(path, kKeyOutput);
  std::filesystem::permissions(
      path, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

}  // namespace

KeyFile::KeyFile(const std::string& path, Use use) {
  if (use == kAdd) {
    RequireKeyOrNew(path);
  } else if (!IsKeyFile(path)) {
    throw Error("cannot read the key " + path, "it is missing, or is not a key of tezlens",
                "give the file that --share-key wrote", kExitUsage);
  }
  // An absolute path cannot be taken for a URI.
  database_ =
      std::make_unique<Database>(std::filesystem::absolute(path),
                                 use == kAdd ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, path);
  if (use == kRead) return;
  database_->Execute(fmt::format(R"(
      PRAGMA synchronous = OFF;
      BEGIN IMMEDIATE;
      PRAGMA application_id = {};
      CREATE TABLE IF NOT EXISTS names (
        kind TEXT, number INTEGER, name TEXT, UNIQUE (kind, number), UNIQUE (kind, name));
      COMMIT)",
                                 kKeyApplicationId));
}

int64_t KeyFile::NumberOf(const std::string& kind, std::string_view name) {
  database_
      ->Cached(
          "INSERT OR IGNORE INTO names "
          "SELECT ?1, coalesce(max(number), 0) + 1, ?2 FROM names WHERE kind = ?1")
      .Run(kind, name);
  Statement& select =
      database_->Cached("SELECT number FROM names WHERE kind = ? AND name = ?").With(kind, name);
  const int64_t number = select.Step() ? select.Integer(0).value_or(0) : 0;
  select.Reset();
  return number;
}

std::optional<std::string> KeyFile::NameOf(std::string_view kind, int64_t number) {
  Statement& select =
      database_->Cached("SELECT name FROM names WHERE kind = ? AND number = ?").With(kind, number);
  std::optional<std::string> name;
  if (select.Step()) name = select.Text(0);
  select.Reset();
  return name;
}

std::string KeyFile::Unshared(std::string_view text) {
  // A path's name has its scheme and host. A query's shape has a variant for each of its texts.
  // A reply may capitalise a pseudonym, or escape it as Markdown does.
  static const RE2 kPseudonym(
      R"(((?:\w+://(?:host_\d+)?)?/(path)_(\d{1,9})\b|\b([A-Za-z]+)\\?_(\d{1,9})\b)"
      R"((?: /\* variant (\d{1,9}) \*/)?))",
      RE2::Latin1);
  std::string result;
  re2::StringPiece rest(text);
  const char* copied = text.data();
  const auto number_in = [](std::string_view digits) { return TakeInteger(digits).value_or(1); };
  for (re2::StringPiece whole, path, of_path, kind, number, variant;
       RE2::FindAndConsume(&rest, kPseudonym, &whole, &path, &of_path, &kind, &number, &variant);) {
    std::optional<std::string> name;
    const std::string lowered = boost::algorithm::to_lower_copy(std::string(kind));
    if (lowered == "query") name = NameOf("query_" + std::string(number), number_in(variant));
    if (!name)
      name = path.empty() ? NameOf(lowered, number_in(number)) : NameOf(path, number_in(of_path));
    if (!name) continue;
    result.append(copied, whole.data()).append(Printable(*name));
    copied = whole.data() + whole.size();
  }
  return result.append(copied, text.data() + text.size());
}

}  // namespace tezlens

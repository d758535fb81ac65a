#include "parsers/listing/inventory.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"

namespace tezlens {
namespace {

using Row = std::vector<std::string_view>;
constexpr size_t kAbsent = SIZE_MAX;

/// Where the optional columns stand. Bucket and Key are always the first two.
struct Layout {
  size_t is_latest = kAbsent;
  size_t is_delete_marker = kAbsent;
  size_t size = kAbsent;
};

/// Keys are URL-encoded, so no field holds a quote.
Row Fields(std::string_view line) {
  static const RE2 kField(R"re(\s*(?:"([^"]*)"|([^,"]*))\s*(?:,|$))re", RE2::Latin1);
  Row row;
  re2::StringPiece rest(line);
  re2::StringPiece quoted;
  re2::StringPiece bare;
  while (!rest.empty()) {
    if (!RE2::Consume(&rest, kField, &quoted, &bare)) return {};
    row.push_back(quoted.empty() ? bare : quoted);
  }
  return row;
}

std::string_view At(const Row& row, size_t column) {
  return column < row.size() ? row[column] : "";
}

void VisitRow(const Row& row, const Layout& layout, const EntryVisitor& visit) {
  if (AsciiLower(At(row, layout.is_latest)) == "false") return;
  if (AsciiLower(At(row, layout.is_delete_marker)) == "true") return;
  const std::string_view digits = At(row, layout.size);
  int64_t size = -1;
  const char* end = digits.data() + digits.size();
  const bool sized = std::from_chars(digits.data(), end, size).ptr == end && size >= 0;
  visit("s3://" + std::string(row[0]) + "/" + DecodeS3Key(row[1]),
        sized ? std::optional(size) : std::nullopt);
}

std::string FindPart(const std::string& manifest_path, const std::string& key) {
  const std::filesystem::path folder = std::filesystem::path(manifest_path).parent_path();
  const std::filesystem::path name = std::filesystem::path(key).filename();
  for (const char* place : {"", "data", "../data", "files", "../files"}) {
    std::error_code unreadable;
    if (is_regular_file(folder / place / name, unreadable)) return folder / place / name;
  }
  throw Error("the inventory " + manifest_path + " is incomplete",
              "its part " + name.string() +
                  " is not beside it, nor in data/ or files/ there or one level up",
              "copy " + key + " from the report's bucket");
}

/// Empty where MD5 is forbidden, as in FIPS mode.
std::string Md5Of(const std::string& path) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> md5(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!md5 || EVP_DigestInit(md5.get(), EVP_md5()) != 1) return "";
  const std::unique_ptr<Stream> file = OpenFile(path);
  std::string buffer(64 << 10, 0);
  while (const size_t size = file->Read(buffer.data(), buffer.size())) {
    EVP_DigestUpdate(md5.get(), buffer.data(), size);
  }
  std::array<unsigned char, 16> digest{};
  EVP_DigestFinal(md5.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void CheckPart(const std::string& path, const InventoryPart& part) {
  const auto damaged = [&](const std::string& cause) {
    return Error("the inventory's part " + path + " is damaged", cause,
                 "copy " + part.key + " again, and do not unpack it");
  };
  std::error_code unreadable;
  const uint64_t size = std::filesystem::file_size(path, unreadable);
  if (part.size && size != *part.size) {
    throw damaged(fmt::format("it has {} bytes, and the manifest says {}", size, *part.size));
  }
  const std::string md5 = part.md5.empty() ? "" : Md5Of(path);
  if (!md5.empty() && md5 != AsciiLower(part.md5)) {
    throw damaged("its MD5 checksum is not the manifest's");
  }
}

}  // namespace

void ReadInventory(const std::string& manifest_path, const InventoryManifest& manifest,
                   const EntryVisitor& visit) {
  const Row schema = Fields(manifest.schema);
  if (manifest.format != "CSV" || At(schema, 0) != "Bucket" || At(schema, 1) != "Key") {
    throw Error("cannot read the inventory " + manifest_path,
                "it is " + manifest.format + " with the columns " + manifest.schema,
                "use a CSV report that starts with Bucket and Key");
  }
  const auto column = [&](std::string_view name) {
    const auto found = std::ranges::find(schema, name);
    return found == schema.end() ? kAbsent : static_cast<size_t>(found - schema.begin());
  };
  const Layout layout{column("IsLatest"), column("IsDeleteMarker"), column("Size")};
  for (const InventoryPart& part : manifest.parts) {
    const std::string path = FindPart(manifest_path, part.key);
    CheckPart(path, part);
    ForEachText(path, [&](TextReader& text) {
      while (const std::optional<std::string_view> line = text.NextLine()) {
        if (WithoutLeadingBlanks(*line).empty()) continue;
        const Row row = Fields(*line);
        if (row.size() < 2) {
          throw Error("cannot read " + text.position(), "it is not a row of " + manifest.schema,
                      "copy the part again");
        }
        VisitRow(row, layout, visit);
      }
    });
  }
}

bool ReadLoneInventoryRow(std::string_view line, const EntryVisitor& visit) {
  static const RE2 kStart(R"(^\s*"[a-z0-9][a-z0-9._-]+",")", RE2::Latin1);
  if (!RE2::PartialMatch(line, kStart)) return false;
  const Row row = Fields(line);
  if (row.size() < 2) return false;
  const auto is_flag = [&](size_t column) {
    const std::string value = AsciiLower(At(row, column));
    return value == "true" || value == "false";
  };
  const bool versioned = is_flag(3) && is_flag(4) && At(row, 2).find(':') == std::string::npos;
  VisitRow(row, versioned ? Layout{3, 4, 5} : Layout{.size = 2}, visit);
  return true;
}

}  // namespace tezlens

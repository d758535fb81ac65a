#include "parsers/conf/conf_file.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <pugixml.hpp>

#include "parsers/error.h"
#include "parsers/listing/text_reader.h"

namespace tezlens {
namespace {

constexpr size_t kMostBytes = 64 << 20;
constexpr const char* kRemedy = "give tez-site.xml, hive-site.xml or the saved output of SET -v";

void ReadXml(const std::string& name, std::string_view text, std::vector<ConfEntry>& entries) {
  pugi::xml_document document;
  // As a fragment, so that a few pasted <property> elements will do.
  const auto parsed = document.load_buffer(
      text.data(), text.size(),
      pugi::parse_default | pugi::parse_fragment | pugi::parse_trim_pcdata, pugi::encoding_utf8);
  if (!parsed) {
    const auto line = 1 + std::ranges::count(text.substr(0, parsed.offset), '\n');
    throw Error("cannot read " + name,
                fmt::format("its XML breaks at line {}: {}", line, parsed.description()), kRemedy);
  }
  for (const pugi::xml_node parent : {document.root(), document.child("configuration")}) {
    for (const pugi::xml_node property : parent.children("property")) {
      const auto field = [&](const char* field_name) {
        return property.child(field_name).text().as_string(property.attribute(field_name).value());
      };
      entries.push_back({field("name"), field("value")});
    }
  }
}

void ReadLines(TextReader& reader, std::vector<ConfEntry>& entries) {
  static const RE2 kComment(R"(^\s*(?:#|--))", RE2::Latin1);
  // The key may follow SET, a table's border, a quote or a grep prefix.
  static const RE2 kSetting(R"(([A-Za-z][\w-]*(?:\.[\w-]+)+)\s*=[ \t]*([^;|"'\r]*))", RE2::Latin1);
  while (const auto line = reader.NextLine()) {
    re2::StringPiece rest(*line);
    if (RE2::PartialMatch(rest, kComment)) continue;
    for (ConfEntry entry; RE2::FindAndConsume(&rest, kSetting, &entry.key, &entry.value);) {
      entries.push_back({entry.key, std::string(WithoutTrailingBlanks(entry.value))});
    }
  }
}

}  // namespace

std::vector<ConfEntry> ReadConfFile(const std::string& path) {
  static const RE2 kXml(R"((?m)^\s*<(?:\?xml|configuration|property)\b)", RE2::Latin1);
  std::vector<ConfEntry> entries;
  ForEachText(path, [&](TextReader& reader) {
    const std::string_view text = reader.Ahead(kMostBytes + 1);
    if (text.size() > kMostBytes) {
      throw Error("cannot read " + reader.name(), "it is over 64 MiB", kRemedy);
    }
    if (RE2::PartialMatch(text, kXml)) {
      ReadXml(reader.name(), text, entries);
    } else {
      ReadLines(reader, entries);
    }
  });
  if (entries.empty()) throw Error("cannot read " + path, "it holds no settings", kRemedy);
  return entries;
}

}  // namespace tezlens

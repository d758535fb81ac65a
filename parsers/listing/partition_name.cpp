#include "parsers/listing/partition_name.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>

namespace tezlens {
namespace {

/// Copies `text`, passing the number of each %XX to `append`. Any other '%' stays.
template <typename Append>
std::string WithoutPercents(std::string_view text, Append append) {
  std::string result;
  result.reserve(text.size());
  for (size_t percent = 0; (percent = text.find('%')) != std::string_view::npos;) {
    result += text.substr(0, percent);
    text.remove_prefix(percent + 1);
    uint8_t code = 0;
    const char* digits = text.data();
    if (text.size() >= 2 && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      append(code, result);
      text.remove_prefix(2);
    } else {
      result += '%';
    }
  }
  result += text;
  return result;
}

bool NeedsEscape(char c) {
  constexpr std::string_view kReserved = "\"#%'*/:=?\\{[]^\x7F";
  return (c > 0 && c < ' ') || kReserved.find(c) != std::string_view::npos;
}

/// Hive's escaping of a column or value.
std::string EscapePathName(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (NeedsEscape(c)) {
      result += fmt::format("%{:02X}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result;
}

/// As in Hive, each %XX becomes one character, not one byte.
std::string UnescapePathName(std::string_view text) {
  return WithoutPercents(text, [](char32_t code, std::string& out) { utf8::append(code, out); });
}

}  // namespace

std::string WithUtf8Decoded(std::string_view text) {
  const std::string decoded = WithoutPercents(text, [](uint8_t code, std::string& out) {
    out += code < 0x80 ? fmt::format("%{:02X}", code) : std::string(1, char(code));
  });
  return utf8::is_valid(decoded) ? decoded : std::string(text);
}

size_t CharacterCount(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string DecodeS3Key(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return WithoutPercents(spaced, [](uint8_t code, std::string& out) { out += char(code); });
}

std::string AsciiLower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::optional<KeyPart> ParseKeyPart(std::string_view segment) {
  const size_t equals = segment.find('=');
  if (equals == std::string_view::npos || equals == 0) return std::nullopt;
  return KeyPart{AsciiLower(UnescapePathName(segment.substr(0, equals))),
                 UnescapePathName(segment.substr(equals + 1))};
}

std::optional<PartitionKey> ParsePartitionKey(std::string_view name) {
  PartitionKey key;
  while (true) {
    const size_t slash = name.find('/');
    std::optional<KeyPart> part = ParseKeyPart(name.substr(0, slash));
    if (!part) return std::nullopt;
    key.push_back(std::move(*part));
    if (slash == std::string_view::npos) return key;
    name.remove_prefix(slash + 1);
  }
}

std::string PartitionName(const PartitionKey& key) {
  std::string name;
  for (const KeyPart& part : key) {
    if (!name.empty()) name += '/';
    name += EscapePathName(part.column);
    name += '=';
    name += EscapePathName(part.value);
  }
  return name;
}

}  // namespace tezlens

#include "parsers/history/json.h"

#include <algorithm>

#include "parsers/text.h"

namespace tezlens {
namespace {

/// Each value costs simdjson about 24 bytes, however short its text.
constexpr size_t kMaxValues = 1'000'000;
/// A parser that grew beyond this is not kept for the next text.
constexpr size_t kMaxKept = 256 << 10;

thread_local std::unique_ptr<simdjson::dom::parser> spare_parser;

bool HasTooManyValues(std::string_view text) {
  const auto opens_value = [](char c) { return c == ',' || c == ':' || c == '[' || c == '{'; };
  return text.size() > kMaxValues &&
         static_cast<size_t>(std::ranges::count_if(text, opens_value)) > kMaxValues;
}

/// Tez's history file keeps only the low byte of each character, and a paste may be indented with
/// no-break spaces.
char AsAscii(char c) {
  if (c == '\xc2' || c == '\xa0' || IsSpace(c)) return ' ';
  const auto byte = static_cast<uint8_t>(c);
  return byte < 0x20 || byte >= 0x80 ? '?' : c;
}

}  // namespace

JsonValue JsonValue::operator[](std::string_view key) const {
  simdjson::dom::object object;
  if (!element_ || element_->get(object) != simdjson::SUCCESS) return {};
  JsonValue in_other_case;
  for (auto member = object.begin(), end = object.end(); member != end; ++member) {
    if (member.key_length() != key.size()) continue;
    if (SameName(member.key(), key)) return JsonValue(member.value());
    if (!in_other_case && (member.key().front() | ' ') == (key.front() | ' ') &&
        member.key_equals_case_insensitive(key))
      in_other_case = JsonValue(member.value());
  }
  return in_other_case;
}

std::string_view JsonValue::FirstText() const {
  std::string_view text;
  return element_ && element_->at(0).get(text) == simdjson::SUCCESS ? text : std::string_view();
}

ParsedJson::ParsedJson(std::string_view text) : parser_(std::move(spare_parser)) {
  if (!parser_) parser_ = std::make_unique<simdjson::dom::parser>();
  if (text.empty() || HasTooManyValues(text)) return;
  simdjson::dom::element root;
  if (parser_->parse(text.data(), text.size()).get(root) != simdjson::SUCCESS) {
    simdjson::padded_string padded(text.size());
    std::ranges::transform(text, padded.data(), AsAscii);
    if (parser_->parse(padded).get(root) != simdjson::SUCCESS) return;
  }
  root_ = JsonValue(root);
}

ParsedJson::~ParsedJson() {
  if (parser_->capacity() <= kMaxKept) spare_parser = std::move(parser_);
}

}  // namespace tezlens

#pragma once

// For this folder's .cpp files only: simdjson is slow to compile.

#include <simdjson.h>

#include <memory>
#include <optional>
#include <string_view>

namespace tezlens {

/// A JSON value that may be missing. Asking for what is not there gives another missing one.
class JsonValue {
 public:
  JsonValue() = default;
  explicit JsonValue(simdjson::dom::element element) : element_(element) {}

  explicit operator bool() const { return element_.has_value(); }
  bool IsObject() const { return element_ && element_->is_object(); }
  /// Keys match in any case, since Tez has spelled them both as otherinfo and as otherInfo.
  JsonValue operator[](std::string_view key) const;
  /// Empty unless a string, or an array that starts with one, as the Timeline Server's filters are.
  std::string_view Text() const {
    if (!element_) return {};
    if (element_->is_string()) return element_->get_string().value_unsafe();
    return element_->is_array() ? FirstText() : std::string_view();
  }
  std::optional<int64_t> Number() const {
    if (!element_ || !element_->is_int64()) return std::nullopt;
    return element_->get_int64().value_unsafe();
  }

  template <typename Visit>
  void ForEachItem(const Visit& visit) const {
    simdjson::dom::array array;
    if (!element_ || element_->get(array) != simdjson::SUCCESS) return;
    for (const simdjson::dom::element item : array) visit(JsonValue(item));
  }
  template <typename Visit>
  void ForEachMember(const Visit& visit) const {
    simdjson::dom::object object;
    if (!element_ || element_->get(object) != simdjson::SUCCESS) return;
    for (const auto member : object) visit(member.key, JsonValue(member.value));
  }

 private:
  std::string_view FirstText() const;

  std::optional<simdjson::dom::element> element_;
};

/// One parsed text. Its values live as long as it does.
class ParsedJson {
 public:
  /// The root is missing if `text` is not JSON, or has over a million values.
  explicit ParsedJson(std::string_view text);
  ParsedJson(const ParsedJson&) = delete;
  ParsedJson& operator=(const ParsedJson&) = delete;
  ~ParsedJson();

  const JsonValue& root() const { return root_; }

 private:
  std::unique_ptr<simdjson::dom::parser> parser_;
  JsonValue root_;
};

}  // namespace tezlens

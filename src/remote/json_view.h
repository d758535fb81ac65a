#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tezlens {

/// A value in a server's JSON reply. One that is absent or null is false, and has nothing in it.
class JsonView {
 public:
  /// Absent unless `text` is a whole document.
  static JsonView Parse(const std::string& text);

  explicit operator bool() const { return node_ != nullptr; }
  JsonView operator[](std::string_view key) const;
  /// Empty unless it is a string.
  std::string text() const;
  /// Also of a string of digits, as which YARN gives some numbers.
  std::optional<int64_t> number() const;
  /// An array's elements. An object stands for an array of one, as it does in YARN's replies.
  std::vector<JsonView> items() const;
  std::vector<std::pair<std::string, JsonView>> members() const;
  /// As JSON again.
  std::string json() const;

 private:
  struct Node;
  std::shared_ptr<const Node> node_;
};

}  // namespace tezlens

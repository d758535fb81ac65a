#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens::test {

/// A parsed JSON value. Asking for what is not there throws, which fails the test.
class Json {
 public:
  static Json Parse(const std::string& text);

  Json operator[](std::string_view key) const;
  Json at(size_t index) const { return items().at(index); }
  bool has(std::string_view key) const;
  std::vector<Json> items() const;
  std::vector<std::string> keys() const;

  bool is_null() const { return dump() == "null"; }
  int64_t integer() const;
  double number() const;
  std::string text() const;
  /// The value as compact JSON.
  std::string dump() const;

 private:
  struct Node;
  explicit Json(Node node);

  std::shared_ptr<const Node> node_;
};

}  // namespace tezlens::test

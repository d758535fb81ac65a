#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace tezlens {

/// The `format_version` of every JSON document.
constexpr int kJsonFormatVersion = 1;

/// Streams one JSON document, and ends it with a line break. Output is ASCII, so it is safe on a
/// terminal. An empty optional is written as null. Nothing is printed before the document is
/// complete or has 64 KiB, so a command that fails early leaves no half of one.
class JsonWriter {
 public:
  enum Layout { kIndented, kCompact };

  explicit JsonWriter(std::ostream& out, Layout layout = kIndented);
  ~JsonWriter();

  JsonWriter& BeginObject();
  JsonWriter& EndObject();
  JsonWriter& BeginArray();
  JsonWriter& EndArray();
  JsonWriter& Key(std::string_view key);

  /// A whole document of another JsonWriter, as one value.
  JsonWriter& Embed(std::string_view document);
  JsonWriter& Null();
  JsonWriter& Value(std::string_view text);
  JsonWriter& Value(const char* text) { return Value(std::string_view(text)); }
  JsonWriter& Value(bool flag);
  JsonWriter& Value(int64_t number);
  JsonWriter& Value(double number);
  /// In the shortest form that reads back as the same float: 1.7, not 1.7000000476837158.
  JsonWriter& Value(float number);
  template <std::integral T>
  JsonWriter& Value(T number) {
    return Value(static_cast<int64_t>(number));
  }
  template <typename T>
  JsonWriter& Value(const std::optional<T>& value) {
    return value ? Value(*value) : Null();
  }
  template <typename T>
  JsonWriter& Value(const std::vector<T>& values) {
    BeginArray();
    for (const T& value : values) Value(value);
    return EndArray();
  }

  template <typename T>
  JsonWriter& Member(std::string_view key, const T& value) {
    return Key(key).Value(value);
  }
  /// Text where empty means unknown, and is written as null.
  JsonWriter& Text(std::string_view key, std::string_view text) {
    return text.empty() ? Key(key).Null() : Member(key, text);
  }
  /// An array with an object for each of `items`, whose members `write` gives.
  template <typename T, typename Write>
  JsonWriter& Objects(std::string_view key, const std::vector<T>& items, const Write& write) {
    Key(key).BeginArray();
    for (const T& item : items) {
      BeginObject();
      write(item);
      EndObject();
    }
    return EndArray();
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tezlens

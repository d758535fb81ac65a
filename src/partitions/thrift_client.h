#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tezlens {

/// Any Thrift value, with all its fields. Generated code drops the fields that its IDL lacks, and
/// so could not copy a storage descriptor of a later Hive release. Copies share their contents.
class ThriftValue {
 public:
  /// A struct's field with its id, or an element. A map's keys and values alternate.
  using Item = std::pair<int16_t, ThriftValue>;

  static ThriftValue Bool(bool flag);
  static ThriftValue I16(int16_t number);
  static ThriftValue I32(int32_t number);
  static ThriftValue String(std::string_view text);
  static ThriftValue Struct(std::vector<Item> fields);
  /// With no elements, it is a list of strings.
  static ThriftValue List(const std::vector<ThriftValue>& elements);
  static ThriftValue EmptyStringMap();

  /// A field of a struct. One that is absent reads as empty text with no items.
  const ThriftValue& operator[](int16_t id) const;
  /// This struct, with one field replaced or added.
  ThriftValue With(int16_t id, ThriftValue value) const;
  /// A value of a map from strings to strings. Empty if absent.
  std::string Lookup(std::string_view key) const;

  const std::string& text() const { return text_; }
  const std::vector<Item>& items() const;

 private:
  friend class ThriftCodec;

  uint8_t type_ = 0;
  uint8_t key_type_ = 0;
  uint8_t element_type_ = 0;
  int64_t number_ = 0;
  std::string text_;
  std::shared_ptr<const std::vector<Item>> items_;
};

struct ThriftReply {
  ThriftValue result;
  /// Set if the call threw: the id of a declared exception, or 0 for any other.
  std::optional<int16_t> exception;
  std::string message;
  bool unknown_method = false;
};

/// A connection to a metastore: plain TCP, the binary protocol, no framing and no login. Throws
/// Error if the connection fails, naming what the server speaks if that is something else.
class ThriftClient {
 public:
  using StringVisitor = std::function<void(std::string_view)>;

  ThriftClient(const std::string& host, int port, int timeout_seconds);
  ~ThriftClient();

  /// With `each`, a result that is a list of strings is streamed to it, not kept.
  ThriftReply Call(const std::string& method, const ThriftValue& arguments,
                   const StringVisitor& each = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace apache::thrift::protocol {
class TProtocol;
}

namespace tezlens {

/// Any Thrift value, with all its fields. Generated code drops the fields that its IDL lacks, and
/// so could not copy a storage descriptor of a later Hive release. Copies share their contents.
class ThriftValue {
 public:
  /// A struct's field with its id, or an element. A map's keys and values alternate.
  using Item = std::pair<int16_t, ThriftValue>;
  using Protocol = apache::thrift::protocol::TProtocol;

  static ThriftValue Bool(bool flag);
  static ThriftValue I16(int16_t number);
  static ThriftValue I32(int32_t number);
  static ThriftValue String(std::string_view text);
  static ThriftValue Struct(std::vector<Item> fields);
  /// With no elements, it is a list of strings.
  static ThriftValue List(const std::vector<ThriftValue>& elements);
  static ThriftValue EmptyStringMap();

  /// These two are for the binary protocol, in which a bool is a byte, a double is 8 bytes and a
  /// set is a list. `type` is a TType. They throw TException.
  static ThriftValue Read(Protocol& in, uint8_t type);
  void Write(Protocol& out) const;

  /// A field of a struct. One that is absent reads as empty text with no items.
  const ThriftValue& operator[](int16_t id) const;
  /// This struct, with one field replaced or added.
  ThriftValue With(int16_t id, ThriftValue value) const;
  /// A value of a map from strings to strings. Empty if absent.
  std::string Lookup(std::string_view key) const;

  const std::string& text() const { return text_; }
  const std::vector<Item>& items() const;

 private:
  static ThriftValue Of(uint8_t type, int64_t number = 0);
  static ThriftValue ReadStruct(Protocol& in);
  static ThriftValue ReadContainer(Protocol& in, uint8_t type);

  uint8_t type_ = 0;
  uint8_t key_type_ = 0;
  uint8_t element_type_ = 0;
  int64_t number_ = 0;
  std::string text_;
  std::shared_ptr<const std::vector<Item>> items_;
};

/// The TType and id of a struct's next field, or nothing at its end.
std::optional<std::pair<uint8_t, int16_t>> NextThriftField(ThriftValue::Protocol& in);

}  // namespace tezlens

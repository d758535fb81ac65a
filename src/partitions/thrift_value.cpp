#include "src/partitions/thrift_value.h"

#include <thrift/protocol/TProtocol.h>

#include <algorithm>

namespace tezlens {
namespace {

namespace wire = apache::thrift::protocol;
using Items = std::vector<ThriftValue::Item>;

template <typename Number>
int64_t ReadNumber(wire::TProtocol& in, uint32_t (wire::TProtocol::*read)(Number&)) {
  Number number = 0;
  (in.*read)(number);
  return number;
}

}  // namespace

ThriftValue ThriftValue::Of(uint8_t type, int64_t number) {
  ThriftValue value;
  value.type_ = type;
  value.number_ = number;
  return value;
}

ThriftValue ThriftValue::Bool(bool flag) { return Of(wire::T_BOOL, flag ? 1 : 0); }
ThriftValue ThriftValue::I16(int16_t number) { return Of(wire::T_I16, number); }
ThriftValue ThriftValue::I32(int32_t number) { return Of(wire::T_I32, number); }

ThriftValue ThriftValue::String(std::string_view text) {
  ThriftValue value = Of(wire::T_STRING);
  value.text_ = text;
  return value;
}

ThriftValue ThriftValue::Struct(Items fields) {
  ThriftValue value = Of(wire::T_STRUCT);
  value.items_ = std::make_shared<const Items>(std::move(fields));
  return value;
}

ThriftValue ThriftValue::List(const std::vector<ThriftValue>& elements) {
  Items items;
  for (const ThriftValue& element : elements) items.emplace_back(0, element);
  ThriftValue value = Struct(std::move(items));
  value.type_ = wire::T_LIST;
  value.element_type_ = elements.empty() ? uint8_t{wire::T_STRING} : elements.front().type_;
  return value;
}

ThriftValue ThriftValue::EmptyStringMap() {
  ThriftValue value = Of(wire::T_MAP);
  value.key_type_ = value.element_type_ = wire::T_STRING;
  return value;
}

const Items& ThriftValue::items() const {
  static const Items kNone;
  return items_ ? *items_ : kNone;
}

const ThriftValue& ThriftValue::operator[](int16_t id) const {
  static const ThriftValue kAbsent;
  const auto found = std::ranges::find(items(), id, &Item::first);
  return found == items().end() ? kAbsent : found->second;
}

ThriftValue ThriftValue::With(int16_t id, ThriftValue value) const {
  Items fields = items();
  const auto found = std::ranges::find(fields, id, &Item::first);
  (found == fields.end() ? fields.emplace_back() : *found) = {id, std::move(value)};
  return Struct(std::move(fields));
}

std::string ThriftValue::Lookup(std::string_view key) const {
  for (size_t i = 0; i + 1 < items().size(); i += 2) {
    if (items()[i].second.text() == key) return items()[i + 1].second.text();
  }
  return "";
}

void ThriftValue::Write(Protocol& out) const {
  const auto key_type = static_cast<wire::TType>(key_type_);
  const auto element_type = static_cast<wire::TType>(element_type_);
  switch (type_) {
    case wire::T_BOOL:
    case wire::T_BYTE:
      out.writeByte(static_cast<int8_t>(number_));
      return;
    case wire::T_I16:
      out.writeI16(static_cast<int16_t>(number_));
      return;
    case wire::T_I32:
      out.writeI32(static_cast<int32_t>(number_));
      return;
    case wire::T_I64:
    case wire::T_DOUBLE:
      out.writeI64(number_);
      return;
    case wire::T_STRING:
      out.writeBinary(text_);
      return;
    case wire::T_STRUCT:
      for (const auto& [id, field] : items()) {
        out.writeFieldBegin("", static_cast<wire::TType>(field.type_), id);
        field.Write(out);
      }
      out.writeFieldStop();
      return;
    case wire::T_MAP:
      out.writeMapBegin(key_type, element_type, items().size() / 2);
      break;
    default:
      out.writeListBegin(element_type, items().size());
  }
  for (const auto& [id, element] : items()) element.Write(out);
}

ThriftValue ThriftValue::Read(Protocol& in, uint8_t type) {
  const wire::TInputRecursionTracker depth(in);
  switch (type) {
    case wire::T_BOOL:
    case wire::T_BYTE:
      return Of(type, ReadNumber(in, &Protocol::readByte));
    case wire::T_I16:
      return Of(type, ReadNumber(in, &Protocol::readI16));
    case wire::T_I32:
      return Of(type, ReadNumber(in, &Protocol::readI32));
    case wire::T_I64:
    case wire::T_DOUBLE:
      return Of(type, ReadNumber(in, &Protocol::readI64));
    case wire::T_STRING: {
      ThriftValue value = Of(type);
      in.readBinary(value.text_);
      return value;
    }
    case wire::T_STRUCT:
      return ReadStruct(in);
    case wire::T_MAP:
    case wire::T_SET:
    case wire::T_LIST:
      return ReadContainer(in, type);
    default:
      throw wire::TProtocolException(wire::TProtocolException::INVALID_DATA);
  }
}

ThriftValue ThriftValue::ReadStruct(Protocol& in) {
  Items fields;
  while (const auto field = NextThriftField(in))
    fields.emplace_back(field->second, Read(in, field->first));
  return Struct(std::move(fields));
}

ThriftValue ThriftValue::ReadContainer(Protocol& in, uint8_t type) {
  // Thrift's own readers of these headers overflow on a huge size.
  const uint8_t key_type = type == wire::T_MAP ? ReadNumber(in, &Protocol::readByte) : 0;
  const uint8_t element_type = ReadNumber(in, &Protocol::readByte);
  const int64_t size = ReadNumber(in, &Protocol::readI32);
  if (size < 0) throw wire::TProtocolException(wire::TProtocolException::NEGATIVE_SIZE);
  Items items;
  for (int64_t i = 0; i < size; ++i) {
    if (type == wire::T_MAP) items.emplace_back(0, Read(in, key_type));
    items.emplace_back(0, Read(in, element_type));
  }
  ThriftValue value = Of(type);
  value.key_type_ = key_type;
  value.element_type_ = element_type;
  value.items_ = std::make_shared<const Items>(std::move(items));
  return value;
}

std::optional<std::pair<uint8_t, int16_t>> NextThriftField(ThriftValue::Protocol& in) {
  std::string name;
  wire::TType type = wire::T_STOP;
  int16_t id = 0;
  in.readFieldBegin(name, type, id);
  if (type == wire::T_STOP) return std::nullopt;
  return std::pair<uint8_t, int16_t>(type, id);
}

}  // namespace tezlens

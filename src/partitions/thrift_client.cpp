#include "src/partitions/thrift_client.h"

#include <fmt/core.h>
#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <algorithm>

#include "parsers/error.h"

namespace tezlens {
namespace {

namespace thrift = apache::thrift;
namespace wire = thrift::protocol;
using thrift::transport::TBufferedTransport;
using thrift::transport::TSocket;
using thrift::transport::TTransportException;
using Items = std::vector<ThriftValue::Item>;

constexpr int32_t kLongestString = 64 << 20;
constexpr const char* kUseDdl =
    "for Kerberos, TLS, HTTP and Glue, write DDL instead: save SHOW PARTITIONS, then run "
    "`tezlens partitions recover LOCATION --table T --known FILE`";

/// What a server is, going by the first byte of its first reply. Empty if it is what we need.
std::string OtherProtocol(std::optional<uint8_t> first) {
  if (!first) {
    return "it closed the connection: it may use framed transport or the compact protocol, or be "
           "no metastore";
  }
  if (*first == 0x80) return "";
  if (*first >= 1 && *first <= 5) {
    return "it asks for a SASL login: it is a metastore with Kerberos, or HiveServer2";
  }
  if (*first == 0x15 || *first == 0x16) return "it speaks TLS";
  return *first == 'H' ? "it speaks HTTP" : "it does not speak Thrift's binary protocol";
}

}  // namespace

/// Moves values to and from the wire.
class ThriftCodec {
 public:
  static ThriftValue Make(wire::TType type, int64_t number = 0) {
    ThriftValue value;
    value.type_ = type;
    value.number_ = number;
    return value;
  }

  static void Write(wire::TProtocol& out, const ThriftValue& value) {
    const auto key_type = static_cast<wire::TType>(value.key_type_);
    const auto element_type = static_cast<wire::TType>(value.element_type_);
    const Items& items = value.items();
    switch (value.type_) {
      case wire::T_BOOL:
      case wire::T_BYTE:
        out.writeByte(static_cast<int8_t>(value.number_));
        return;
      case wire::T_I16:
        out.writeI16(static_cast<int16_t>(value.number_));
        return;
      case wire::T_I32:
        out.writeI32(static_cast<int32_t>(value.number_));
        return;
      case wire::T_I64:
      case wire::T_DOUBLE:
        out.writeI64(value.number_);
        return;
      case wire::T_STRING:
        out.writeBinary(value.text_);
        return;
      case wire::T_STRUCT:
        for (const auto& [id, field] : items) {
          out.writeFieldBegin("", static_cast<wire::TType>(field.type_), id);
          Write(out, field);
        }
        out.writeFieldStop();
        return;
      case wire::T_MAP:
        out.writeMapBegin(key_type, element_type, items.size() / 2);
        break;
      default:
        out.writeListBegin(element_type, items.size());
    }
    for (const auto& [id, element] : items) Write(out, element);
  }

  /// In the binary protocol a bool is a byte, a double is 8 bytes and a set is a list.
  static ThriftValue Read(wire::TProtocol& in, wire::TType type) {
    const wire::TInputRecursionTracker depth(in);
    switch (type) {
      case wire::T_BOOL:
      case wire::T_BYTE:
        return ReadNumber(in, type, &wire::TProtocol::readByte);
      case wire::T_I16:
        return ReadNumber(in, type, &wire::TProtocol::readI16);
      case wire::T_I32:
        return ReadNumber(in, type, &wire::TProtocol::readI32);
      case wire::T_I64:
      case wire::T_DOUBLE:
        return ReadNumber(in, type, &wire::TProtocol::readI64);
      case wire::T_STRING: {
        ThriftValue value = Make(type);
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

  /// The type and id of a struct's next field, or nothing at its end.
  static std::optional<std::pair<wire::TType, int16_t>> NextField(wire::TProtocol& in) {
    std::string name;
    wire::TType type = wire::T_STOP;
    int16_t id = 0;
    in.readFieldBegin(name, type, id);
    return type == wire::T_STOP ? std::nullopt : std::optional(std::pair(type, id));
  }

 private:
  template <typename Number>
  static ThriftValue ReadNumber(wire::TProtocol& in, wire::TType type,
                                uint32_t (wire::TProtocol::*read)(Number&)) {
    Number number = 0;
    (in.*read)(number);
    return Make(type, number);
  }

  static ThriftValue ReadStruct(wire::TProtocol& in) {
    Items fields;
    while (const auto field = NextField(in))
      fields.emplace_back(field->second, Read(in, field->first));
    return ThriftValue::Struct(std::move(fields));
  }

  static ThriftValue ReadContainer(wire::TProtocol& in, wire::TType type) {
    wire::TType key_type = wire::T_STOP;
    wire::TType element_type = wire::T_STOP;
    uint32_t size = 0;
    type == wire::T_MAP ? in.readMapBegin(key_type, element_type, size)
                        : in.readListBegin(element_type, size);
    Items items;
    for (uint32_t i = 0; i < size; ++i) {
      if (type == wire::T_MAP) items.emplace_back(0, Read(in, key_type));
      items.emplace_back(0, Read(in, element_type));
    }
    ThriftValue value = Make(type);
    value.key_type_ = key_type;
    value.element_type_ = element_type;
    value.items_ = std::make_shared<const Items>(std::move(items));
    return value;
  }
};

ThriftValue ThriftValue::Bool(bool flag) { return ThriftCodec::Make(wire::T_BOOL, flag ? 1 : 0); }
ThriftValue ThriftValue::I16(int16_t number) { return ThriftCodec::Make(wire::T_I16, number); }
ThriftValue ThriftValue::I32(int32_t number) { return ThriftCodec::Make(wire::T_I32, number); }

ThriftValue ThriftValue::String(std::string_view text) {
  ThriftValue value = ThriftCodec::Make(wire::T_STRING);
  value.text_ = text;
  return value;
}

ThriftValue ThriftValue::Struct(Items fields) {
  ThriftValue value = ThriftCodec::Make(wire::T_STRUCT);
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
  ThriftValue value = ThriftCodec::Make(wire::T_MAP);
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

struct ThriftClient::State {
  std::string address;
  std::shared_ptr<TBufferedTransport> transport;
  std::unique_ptr<wire::TBinaryProtocol> protocol;
  int32_t sequence = 0;

  void CheckFirstReply() const {
    uint32_t size = 1;
    std::optional<uint8_t> first;
    try {
      if (transport->peek()) first = *transport->borrow(nullptr, &size);
    } catch (const TTransportException& error) {
      if (error.getType() == TTransportException::TIMED_OUT) throw;
    }
    if (const std::string cause = OtherProtocol(first); !cause.empty()) {
      throw Error("cannot talk to the metastore at " + address, cause, kUseDdl);
    }
  }

  ThriftReply Receive(const StringVisitor& each) const {
    std::string method;
    wire::TMessageType kind = wire::T_REPLY;
    int32_t answered = 0;
    protocol->readMessageBegin(method, kind, answered);
    if (answered != sequence) throw wire::TProtocolException("the reply is to another call");
    if (kind == wire::T_EXCEPTION) {
      thrift::TApplicationException error;
      error.read(protocol.get());
      return {.exception = 0,
              .message = error.what(),
              .unknown_method = error.getType() == thrift::TApplicationException::UNKNOWN_METHOD};
    }
    ThriftReply reply;
    while (const auto field = ThriftCodec::NextField(*protocol)) {
      if (field->second != 0) {
        reply.exception = field->second;
        reply.message = ThriftCodec::Read(*protocol, field->first)[1].text();
      } else if (each && field->first == wire::T_LIST) {
        wire::TType type = wire::T_STOP;
        uint32_t size = 0;
        protocol->readListBegin(type, size);
        for (uint32_t i = 0; i < size; ++i) each(ThriftCodec::Read(*protocol, type).text());
      } else {
        reply.result = ThriftCodec::Read(*protocol, field->first);
      }
    }
    return reply;
  }
};

ThriftClient::ThriftClient(const std::string& host, int port, int timeout_seconds)
    : state_(std::make_unique<State>()) {
  thrift::GlobalOutput.setOutputFunction([](const char* /*message*/) {});
  state_->address = fmt::format("{}:{}", host, port);
  // The names of a large table come in one message, of any size.
  const auto limits = std::make_shared<thrift::TConfiguration>(INT32_MAX);
  const auto socket = std::make_shared<TSocket>(host, port, limits);
  socket->setConnTimeout(std::min(timeout_seconds, 10) * 1000);
  socket->setSendTimeout(timeout_seconds * 1000);
  socket->setRecvTimeout(timeout_seconds * 1000);
  state_->transport = std::make_shared<TBufferedTransport>(socket, 64 << 10, limits);
  state_->protocol = std::make_unique<wire::TBinaryProtocol>(state_->transport, kLongestString, 0,
                                                             /*strict_read=*/true,
                                                             /*strict_write=*/true);
  try {
    state_->transport->open();
  } catch (const thrift::TException& error) {
    throw Error("cannot reach the metastore at " + state_->address, error.what(),
                std::string("check it against hive.metastore.uris; ") + kUseDdl);
  }
}

ThriftClient::~ThriftClient() = default;

ThriftReply ThriftClient::Call(const std::string& method, const ThriftValue& arguments,
                               const StringVisitor& each) {
  try {
    state_->protocol->writeMessageBegin(method, wire::T_CALL, ++state_->sequence);
    ThriftCodec::Write(*state_->protocol, arguments);
    state_->transport->flush();
    if (state_->sequence == 1) state_->CheckFirstReply();
    return state_->Receive(each);
  } catch (const thrift::TException& error) {
    throw Error(fmt::format("lost the metastore at {} during {}", state_->address, method),
                error.what(), "run the command again; if the server is slow, raise --timeout");
  }
}

}  // namespace tezlens

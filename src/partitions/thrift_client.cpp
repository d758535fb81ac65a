#include "src/partitions/thrift_client.h"

#include <fmt/core.h>
#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "parsers/listing/partition_name.h"
#include "src/partitions/thrift_channels.h"

namespace tezlens {
namespace {

namespace thrift = apache::thrift;
namespace wire = thrift::protocol;
using thrift::transport::TBufferedTransport;
using thrift::transport::TSocket;
using thrift::transport::TTransportException;

constexpr int32_t kLongestString = 64 << 20;
constexpr const char* kUseDdl =
    "write DDL instead: save SHOW PARTITIONS, then run "
    "`tezlens partitions recover LOCATION --table T --known FILE`";

bool IsSaslStatus(uint8_t byte) { return byte >= 1 && byte <= 5; }

/// What a server is, going by the first byte of its first reply. Empty if it is what we need.
std::string OtherProtocol(std::optional<uint8_t> first) {
  if (!first) {
    return "it closed the connection: it may need Kerberos, use framed transport or the compact "
           "protocol, or be no metastore";
  }
  if (IsSaslStatus(*first))
    return "it asks for a SASL login: it is a metastore with Kerberos, or HiveServer2";
  if (*first == 0x80) return "";
  if (*first == 0x15 || *first == 0x16) return "it speaks TLS";
  return *first == 'H' ? "it speaks HTTP" : "it does not speak Thrift's binary protocol";
}

}  // namespace

struct ThriftClient::State {
  std::string address;
  std::shared_ptr<TBufferedTransport> transport;
  std::unique_ptr<wire::TBinaryProtocol> protocol;
  int32_t sequence = 0;
  bool plain = false;

  void Use(const ThriftTransport& below) {
    transport = std::make_shared<TBufferedTransport>(below, 64 << 10, below->getConfiguration());
    protocol = std::make_unique<wire::TBinaryProtocol>(transport, kLongestString, 0,
                                                       /*strict_read=*/true,
                                                       /*strict_write=*/true);
  }

  void LogIn(const ThriftTransport& socket, const std::string& principal) {
    const std::string what = "cannot log in to the metastore at " + address;
    try {
      Use(LogInWithSasl(socket, principal));
    } catch (const Error& error) {
      throw Error(what, fmt::format("{}: {}", error.what(), error.cause()),
                  fmt::format("{}; give another principal with --principal, or {}", error.remedy(),
                              kUseDdl));
    } catch (const thrift::TException& error) {
      throw Error(what, error.what(),
                  "get a new ticket with kinit, and give hive.metastore.kerberos.principal with "
                  "--principal");
    }
  }

  void CheckFirstReply() const {
    uint32_t size = 1;
    std::optional<uint8_t> first;
    try {
      if (transport->peek()) first = *transport->borrow(nullptr, &size);
    } catch (const TTransportException& error) {
      if (error.getType() == TTransportException::TIMED_OUT) throw;
    }
    const std::string what = "cannot talk to the metastore at " + address;
    const std::string cause = OtherProtocol(first);
    // Hive 4 hangs up on a plain call, where earlier releases answer with SASL's error.
    if (!first || IsSaslStatus(*first)) throw MayNeedSasl(what, cause, kUseDdl);
    if (!cause.empty())
      throw Error(what, cause,
                  std::string("for its HTTP transport, give an http(s):// URL; else ") + kUseDdl);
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
    while (const auto field = NextThriftField(*protocol)) {
      if (field->second != 0) {
        reply.exception = field->second;
        reply.message = ThriftValue::Read(*protocol, field->first)[1].text();
      } else if (each && field->first == wire::T_LIST) {
        wire::TType type = wire::T_STOP;
        uint32_t size = 0;
        protocol->readListBegin(type, size);
        for (uint32_t i = 0; i < size; ++i) each(ThriftValue::Read(*protocol, type).text());
      } else {
        reply.result = ThriftValue::Read(*protocol, field->first);
      }
    }
    return reply;
  }
};

ThriftClient::ThriftClient(const std::string& host, int port, const MetastoreOptions& options)
    : state_(std::make_unique<State>()) {
  thrift::GlobalOutput.setOutputFunction([](const char* /*message*/) {});
  state_->address = fmt::format("{}:{}", host, port);
  // The names of a large table come in one message, of any size.
  const auto limits = std::make_shared<thrift::TConfiguration>(INT32_MAX);
  const auto socket = std::make_shared<TSocket>(host, port, limits);
  const int timeout_seconds = options.timeout_seconds;
  socket->setConnTimeout(std::min(timeout_seconds, 10) * 1000);
  socket->setSendTimeout(timeout_seconds * 1000);
  socket->setRecvTimeout(timeout_seconds * 1000);
  try {
    socket->open();
  } catch (const thrift::TException& error) {
    throw Error("cannot reach the metastore at " + state_->address, error.what(),
                std::string("check it against hive.metastore.uris, or ") + kUseDdl);
  }
  state_->plain = options.principal.empty();
  if (state_->plain) {
    state_->Use(socket);
  } else {
    state_->LogIn(socket, boost::replace_all_copy(options.principal, "_HOST", AsciiLower(host)));
  }
}

ThriftClient::ThriftClient(const std::string& url, const MetastoreOptions& options)
    : state_(std::make_unique<State>()) {
  state_->address = url;
  state_->Use(OverHttp(url, options.user, options.timeout_seconds, options.http));
}

bool ThriftClient::is_plain() const { return state_->plain; }

ThriftClient::~ThriftClient() = default;

ThriftReply ThriftClient::Call(const std::string& method, const ThriftValue& arguments,
                               const StringVisitor& each) {
  try {
    state_->protocol->writeMessageBegin(method, wire::T_CALL, ++state_->sequence);
    arguments.Write(*state_->protocol);
    state_->transport->flush();
    if (state_->sequence == 1 && state_->plain) state_->CheckFirstReply();
    return state_->Receive(each);
  } catch (const thrift::TException& error) {
    throw Error(fmt::format("lost the metastore at {} during {}", state_->address, method),
                error.what(), "run the command again; if the server is slow, raise --timeout");
  }
}

}  // namespace tezlens

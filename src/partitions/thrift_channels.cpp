#include "src/partitions/thrift_channels.h"

#include <fmt/core.h>
#include <thrift/transport/TVirtualTransport.h>

#include <bit>
#include <utility>

#include "parsers/error.h"
#include "parsers/input/big_endian.h"
#include "src/remote/hadoop_http.h"
#include "src/remote/kerberos.h"

namespace tezlens {
namespace {

using apache::thrift::transport::TTransportException;
using apache::thrift::transport::TVirtualTransport;

/// Sends each call whole, when it is flushed.
class CallTransport : public TVirtualTransport<CallTransport> {
 public:
  CallTransport()
      : TVirtualTransport(std::make_shared<apache::thrift::TConfiguration>(INT32_MAX)) {}

  bool isOpen() const override { return true; }
  void write(const uint8_t* bytes, uint32_t size) {
    call_.append(reinterpret_cast<const char*>(bytes), size);
  }
  void flush() override { Send(std::exchange(call_, {})); }
  uint32_t read(uint8_t* buffer, uint32_t size) {
    return Receive(reinterpret_cast<char*>(buffer), size);
  }

 private:
  virtual void Send(std::string call) = 0;
  virtual size_t Receive(char* buffer, size_t size) = 0;

  std::string call_;
};

/// RFC 4752, in Thrift's frames. Cyrus SASL would load this mechanism as a plug-in, which the
/// portable archive cannot count on.
class SaslTransport : public CallTransport {
 public:
  SaslTransport(ThriftTransport socket, const std::string& principal)
      : socket_(std::move(socket)), login_(principal, KerberosLogin::kKerberos) {
    std::string token = login_.Step("");
    WriteFrame({kStart}, "GSSAPI");
    while (true) {
      WriteFrame({kOk}, token);
      if (login_.established()) break;
      token = login_.Step(ReadAnswer(kOk));
    }
    const std::string offer = login_.Unwrap(ReadAnswer(kOk), false);
    protection_ = offer.size() == 4 ? std::bit_floor(offer[0] & 7U) : 0;
    if (protection_ == 0) throw TTransportException("it offers no protection that is known");
    // The choice, and the longest frame that we take.
    const std::string choice =
        static_cast<char>(protection_) + std::string(3, protection_ == kPlain ? '\0' : '\xFF');
    WriteFrame({kComplete}, login_.Wrap(choice, false));
    ReadAnswer(kComplete);
  }

 private:
  enum Status : char { kStart = 1, kOk = 2, kComplete = 5 };
  enum Protection : unsigned { kPlain = 1, kSigned = 2, kEncrypted = 4 };

  void WriteFrame(std::string frame, std::string_view payload) {
    for (int shift = 24; shift >= 0; shift -= 8)
      frame += static_cast<char>(payload.size() >> shift);
    frame += payload;
    socket_->write(reinterpret_cast<const uint8_t*>(frame.data()), frame.size());
    socket_->flush();
  }

  std::string ReadBytes(size_t size) {
    std::string bytes(size, '\0');
    socket_->readAll(reinterpret_cast<uint8_t*>(bytes.data()), size);
    return bytes;
  }

  std::string ReadFrame(uint64_t longest) {
    const uint64_t size = BigEndian(ReadBytes(4));
    if (size > longest) throw TTransportException("a SASL frame is too long");
    return ReadBytes(size);
  }

  std::string ReadAnswer(Status expected) {
    const char status = ReadBytes(1)[0];
    std::string payload = ReadFrame(1 << 20);
    if (status != expected) throw TTransportException("it refused: " + payload.substr(0, 300));
    return payload;
  }

  void Send(std::string call) override {
    WriteFrame("", protection_ == kPlain ? call : login_.Wrap(call, protection_ == kEncrypted));
  }

  size_t Receive(char* buffer, size_t size) override {
    if (taken_ == frame_.size()) {
      frame_ = ReadFrame(1 << 30);
      if (protection_ != kPlain) frame_ = login_.Unwrap(frame_, protection_ == kEncrypted);
      taken_ = 0;
    }
    const size_t count = frame_.copy(buffer, size, taken_);
    taken_ += count;
    return count;
  }

  ThriftTransport socket_;
  KerberosLogin login_;
  unsigned protection_ = kPlain;
  std::string frame_;
  size_t taken_ = 0;
};

class HttpTransport : public CallTransport {
 public:
  HttpTransport(HttpRequest request, const S3Options& options)
      : request_(std::move(request)), http_(options) {}

 private:
  void Send(std::string call) override {
    request_.body = std::move(call);
    transfer_.reset();
    transfer_ = http_.Start(request_);
    if (transfer_->reply().status == 200) return;
    const HttpReply& reply = transfer_->Finish();
    Refusal refusal{fmt::format("HTTP {}", reply.status),
                    reply.status == 401
                        ? "get a ticket with kinit; no other login is offered"
                        : "check the path against metastore.server.thrift.http.path"};
    if (reply.failure != HttpReply::kNone) refusal = RefusalOfFailure(reply, "--metastore");
    throw RemoteError("cannot talk to the metastore at " + request_.url, refusal);
  }

  size_t Receive(char* buffer, size_t size) override { return transfer_->Read(buffer, size); }

  HttpRequest request_;
  HadoopHttp http_;
  std::unique_ptr<HttpTransfer> transfer_;
};

}  // namespace

ThriftTransport LogInWithSasl(ThriftTransport socket, const std::string& principal) {
  return std::make_shared<SaslTransport>(std::move(socket), principal);
}

ThriftTransport OverHttp(const std::string& url, const std::string& user, int timeout_seconds,
                         const S3Options& options) {
  return std::make_shared<HttpTransport>(
      HttpRequest{.url = url,
                  .headers = {"Content-Type: application/x-thrift", "Accept: application/x-thrift",
                              "x-actor-username: " + user},
                  .method = "POST",
                  .patience_seconds = timeout_seconds},
      options);
}

}  // namespace tezlens

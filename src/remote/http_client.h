#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;  ///< "name: value".
  std::string method = "GET";
  std::string body;
  int patience_seconds = 60;  ///< How long the server may be silent.
};

struct HttpReply {
  enum Failure {
    kNone,
    kUnreachable,  ///< No such host, or nothing listens there.
    kUntrusted,    ///< The server's certificate could not be verified.
    kProxyLogin,   ///< The proxy wants a user and a password.
    kInterrupted,  ///< Reset, cut short or timed out, in the TLS handshake or after it.
  };
  Failure failure = kNone;
  std::string failure_text;
  long status = 0;
  /// By their names in lower case. The values of a repeated one are a line each.
  std::map<std::string, std::string> headers;
  std::string body;

  /// Empty if it is absent.
  std::string Header(const std::string& name) const;
  std::optional<uint64_t> ContentLength() const;
  bool ok() const { return failure == kNone && status == 200; }
};

class HttpClient;
struct Libcurl;

/// A reply that is still arriving. For one thread at a time; its client must outlive it.
class HttpTransfer {
 public:
  HttpTransfer(HttpClient& client, const HttpRequest& request);
  HttpTransfer(const HttpTransfer&) = delete;
  HttpTransfer& operator=(const HttpTransfer&) = delete;
  ~HttpTransfer();

  /// Without its body. A failure may still come.
  const HttpReply& reply() const { return reply_; }
  /// The next bytes of the body. 0 at its end, or after all that came before a failure.
  size_t Read(char* buffer, size_t size);
  /// With what is left of the body, which may have 64 MiB. It can be called again.
  const HttpReply& Finish();

 private:
  friend class HttpClient;
  struct Connection;

  static size_t TakeBody(const char* data, size_t one, size_t size, void* transfer);
  void Configure(const HttpRequest& request);
  /// Waits until more of the body has arrived, or the transfer has ended.
  void Advance();
  void End(int code);

  HttpClient& client_;
  std::unique_ptr<Connection> connection_;
  HttpReply reply_;
  std::string arrived_;
  size_t taken_ = 0;
  size_t enough_ = 0;  ///< The size of `arrived_` at which the transfer pauses.
  bool paused_ = false;
  bool ended_ = false;
};

/// Sends requests from any thread, over connections that stay open. It follows no redirect, and
/// uses no proxy but the one it is given. A request to stop the ingest interrupts its transfers.
class HttpClient {
 public:
  /// An empty `ca_bundle` stands for the system's certificates.
  HttpClient(std::string ca_bundle, std::string proxy);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Returns once the status and the headers are there, or the request has failed.
  std::unique_ptr<HttpTransfer> Start(const HttpRequest& request);
  HttpReply Send(const HttpRequest& request) { return Start(request)->Finish(); }

 private:
  friend class HttpTransfer;

  const Libcurl& curl_;
  std::string ca_bundle_;
  std::string proxy_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<HttpTransfer::Connection>> idle_;
};

std::string UrlEncoded(std::string_view text);
/// The same, but for the slashes.
std::string UrlEncodedPath(std::string_view path);
/// "a=1&b=2", with the values encoded.
std::string QueryString(const std::map<std::string, std::string>& parameters);
/// "SCHEME://HOST[:PORT]" of an HTTP or HTTPS URL. Empty for any other, and for one with a user.
std::string OriginOf(std::string_view url);
/// The host of such a URL.
std::string HostOf(std::string_view url);

}  // namespace tezlens

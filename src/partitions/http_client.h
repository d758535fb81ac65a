#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace tezlens {

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;  ///< "name: value".
};

struct HttpReply {
  enum Failure {
    kNone,
    kUnreachable,  ///< No such host, or nothing listens there.
    kUntrusted,    ///< The server's certificate could not be verified.
    kInterrupted,  ///< Reset, cut short or timed out, in the TLS handshake or after it.
  };
  Failure failure = kNone;
  std::string failure_text;
  long status = 0;
  std::string body;
  std::string bucket_region;  ///< The header x-amz-bucket-region.
};

/// Sends GETs from any thread, over connections that stay open. It follows no redirect, and uses
/// no proxy but the one it is given.
class HttpClient {
 public:
  /// An empty `ca_bundle` stands for the system's certificates.
  HttpClient(std::string ca_bundle, std::string proxy);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Takes the body as it arrives, and ends the transfer by returning false. It must not throw.
  using Receiver = std::function<bool(std::string_view)>;

  /// The reply has no `body`, so it can be of any size.
  HttpReply Get(const HttpRequest& request, Receiver receiver);
  /// For a body of up to 64 MiB.
  HttpReply Get(const HttpRequest& request);

 private:
  void* TakeHandle();

  std::string ca_bundle_;
  std::string proxy_;
  std::mutex mutex_;
  std::vector<void*> idle_;  ///< libcurl's handles, each with its connection.
};

}  // namespace tezlens

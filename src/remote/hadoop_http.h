#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "src/remote/http_client.h"
#include "src/remote/retries.h"
#include "src/remote/s3_options.h"

namespace tezlens {

/// Sends requests to Hadoop's web servers, and logs in as each asks: by naming the user, or with
/// Kerberos. What a login gives goes back to that one server only. For any thread.
class HadoopHttp {
 public:
  explicit HadoopHttp(const S3Options& options);

  /// Throws Error if the server wants Kerberos, and there is no ticket for it.
  std::unique_ptr<HttpTransfer> Start(const HttpRequest& request);
  /// With no login at all.
  std::unique_ptr<HttpTransfer> StartAnonymous(const HttpRequest& request) {
    return http_.Start(request);
  }
  bool UsesKerberos(const std::string& server);

 private:
  HttpClient http_;
  std::string user_;
  std::mutex mutex_;
  std::map<std::string, std::string> cookies_;  ///< Of each server that wants Kerberos.
};

/// What a reply of a Hadoop daemon means that is not what was asked for.
Refusal HadoopRefusalOf(const HttpReply& reply);

/// Servers that stand in for one another, of which one is active. For any thread.
class HadoopServers {
 public:
  /// Asks one server. Nothing if that has answered.
  using Try = std::function<std::optional<Refusal>(const std::string& server)>;

  explicit HadoopServers(std::vector<std::string> servers);

  /// Tries each, starting at the one that answered last, for as long as their refusals may pass.
  /// Throws a RemoteError that starts with `what`.
  void Ask(const std::string& what, const Try& ask);
  /// Adds a server that a standby has named.
  void Learn(const std::string& server);
  std::string active();
  Retries& retries() { return retries_; }

 private:
  std::optional<std::string> At(size_t index);

  Retries retries_;
  std::mutex mutex_;
  std::vector<std::string> servers_;
  std::string active_;
};

}  // namespace tezlens

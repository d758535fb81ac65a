#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "src/remote/aws_credentials.h"
#include "src/remote/http_client.h"
#include "src/remote/location.h"
#include "src/remote/remote_store.h"
#include "src/remote/retries.h"

namespace tezlens {

/// The objects below a location on S3 or a compatible server. A request that fails in passing is
/// sent again, with backoff. A redirect changes the region, and never leads to a host that the
/// server names.
class S3Store : public RemoteStore {
 public:
  /// Throws Error if there are no credentials.
  S3Store(const Location& location, const S3Options& options);

  bool lists_flat() const override { return true; }
  bool lists_open_files() const override { return false; }
  ListPage List(const ListRequest& request) override;
  std::string UrlOf(const std::string& path) const override;
  std::optional<ListedObject> Find(const std::string& path) override;
  RemoteFile FileOf(const ListedObject& object) override;

 private:
  /// Whether a reply answers the call. It may read the body.
  using Accept = std::function<bool(HttpTransfer&)>;

  /// `what` starts the error.
  std::unique_ptr<HttpTransfer> Send(AwsCall call, const std::string& what, const Accept& accept);
  FilePart Get(const ListedObject& object, uint64_t offset, const std::string& version);
  /// Empty if the server does not tell.
  std::string AskRegion(const AwsAddress& asked, const AwsKeys& keys);
  AwsAddress address();
  void MoveTo(const std::string& region);

  Location location_;
  AwsSettings settings_;
  AwsAddress address_;
  AwsCredentials credentials_;
  HttpClient http_;
  Retries retries_;
  std::mutex mutex_;
};

}  // namespace tezlens

#pragma once

#include <mutex>

#include "parsers/error.h"
#include "src/partitions/http_client.h"
#include "src/partitions/location.h"
#include "src/partitions/object_store.h"
#include "src/partitions/s3_request.h"

namespace tezlens {

/// A table on S3 or a compatible server. A page that fails in passing is asked for again, with
/// backoff. A redirect changes the region, and never leads to a host that the server names.
class S3Store : public ObjectStore {
 public:
  S3Store(const Location& location, S3Settings settings);

  bool lists_flat() const override { return true; }
  ListPage List(const ListRequest& request) override;

 private:
  S3Address address();
  void MoveTo(const std::string& region);
  Error Failure(const std::string& cause, const std::string& remedy) const;

  Location location_;
  S3Settings settings_;
  HttpClient http_;
  std::atomic<bool> has_replied_ = false;
  std::mutex mutex_;
  S3Address address_;
};

}  // namespace tezlens

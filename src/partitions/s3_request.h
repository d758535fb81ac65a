#pragma once

#include <ctime>
#include <map>
#include <string>

#include "src/partitions/http_client.h"
#include "src/partitions/s3_settings.h"

namespace tezlens {

/// Where a bucket's listings are asked for.
struct S3Address {
  std::string scheme;
  std::string host;  ///< With its port, unless that is the scheme's own.
  std::string path;
  std::string region;
};

/// A given endpoint is used in any region; without one, the host is AWS's for `region`.
/// Throws Error for a malformed endpoint or region, and for a directory bucket.
S3Address AddressOf(const std::string& bucket, const std::string& endpoint,
                    const std::string& region);

/// A GET with AWS Signature Version 4, or unsigned if there are no credentials.
HttpRequest SignedGet(const S3Address& address, const std::map<std::string, std::string>& query,
                      const S3Settings& settings, std::time_t now);

}  // namespace tezlens

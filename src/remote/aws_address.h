#pragma once

#include <string>

#include "src/remote/aws_settings.h"

namespace tezlens {

/// Where a service, or a bucket, is asked.
struct AwsAddress {
  std::string scheme;
  std::string host;  ///< With its port, unless that is the scheme's own.
  std::string path;  ///< With no '/' at its end.
  std::string region;
};

/// An endpoint that the settings name is used in any region; without one, the host is AWS's for
/// `region`. Both throw Error for a malformed endpoint or region, and one for a directory bucket.
AwsAddress AddressOfBucket(const AwsSettings& settings, const std::string& bucket,
                           const std::string& region);
AwsAddress AddressOfService(const AwsSettings& settings, const std::string& service,
                            const std::string& region);

}  // namespace tezlens

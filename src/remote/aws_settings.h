#pragma once

#include <string>

#include "src/remote/aws_profile.h"
#include "src/remote/s3_options.h"

namespace tezlens {

struct AwsSettings {
  S3Options options;
  AwsProfile profile;
  std::string region;  ///< Empty if none is set.
  std::string ca_bundle;
  int attempts = 0;  ///< As Retries takes it.
  bool fips = false;
  bool dual_stack = false;

  /// The server that stands in for AWS's "s3", "sts", "sso" or "glue". Empty if there is none.
  std::string EndpointOf(const std::string& service) const;
  std::string RegionOrDefault() const { return region.empty() ? "us-east-1" : region; }
};

/// Takes each setting from the options, else the AWS variables, else the profile in ~/.aws. It asks
/// no server.
AwsSettings ResolveAwsSettings(const S3Options& options);

/// Whether the variable says true or, if it is not set, the profile's value does.
bool IsSwitchedOn(const char* variable, const std::string& in_profile);

}  // namespace tezlens

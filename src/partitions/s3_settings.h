#pragma once

#include <string>

#include "src/partitions/s3_options.h"

namespace tezlens {

struct AwsCredentials {
  std::string key_id;  ///< Empty for unsigned requests.
  std::string secret;
  std::string token;
};

struct S3Settings {
  AwsCredentials credentials;
  std::string region;
  std::string endpoint;  ///< Empty for AWS.
  std::string ca_bundle;
  std::string proxy;
  bool requester_pays = false;
  int attempts = 8;  ///< For each page.
  /// A server that has never replied and cannot be reached is more likely misnamed than busy.
  int first_connect_attempts = 3;
};

/// Takes each setting from the options, else the AWS variables, else the profile in ~/.aws. It asks
/// no server. Throws Error if there are no keys, or if the AWS CLI would get its own from a server.
S3Settings ResolveS3Settings(const S3Options& options);

}  // namespace tezlens

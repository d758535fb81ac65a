#pragma once

#include <map>
#include <string>

namespace tezlens {

/// One profile's settings. A nested one is named as in "s3.endpoint_url".
using AwsSection = std::map<std::string, std::string>;

/// A profile of the AWS CLI, as its two files give it.
struct AwsProfile {
  std::string name;
  AwsSection credentials;
  AwsSection config;
  AwsSection services;  ///< The section that it names, as is the next.
  AwsSection sso_session;

  /// The value in credentials, else in config, else "".
  std::string operator[](const std::string& key) const;
};

/// Reads the profile that --profile (`chosen`) or the AWS variables name, else the default one.
/// Throws Error if a named one is in neither file.
AwsProfile ReadAwsProfile(const std::string& chosen);

/// The keys in the files of the EC2 tools or of boto 2, which the AWS CLI still reads.
AwsSection ReadLegacyAwsKeys();

/// The path of `name` in ~/.aws.
std::string InAwsFolder(const std::string& name);

}  // namespace tezlens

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
  AwsSection config;  ///< With the `services` section that it names.

  /// The value in credentials, else in config, else "".
  std::string operator[](const std::string& key) const;
};

/// Reads the profile that --profile (`chosen`) or the AWS variables name, else the default one.
/// Throws Error if a named one is in neither file.
AwsProfile ReadAwsProfile(const std::string& chosen);

/// An environment variable without trailing blanks, or "".
std::string Variable(const char* name);
/// The first value that is not empty, or "".
std::string FirstOf(std::initializer_list<std::string> values);

}  // namespace tezlens

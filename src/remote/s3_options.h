#pragma once

#include <string>

namespace tezlens {

/// What the command line says about S3. What is left empty comes from the AWS variables and files.
/// The certificates and the proxy hold for other servers too.
struct S3Options {
  std::string endpoint;
  std::string region;
  std::string profile;
  std::string ca_bundle;
  std::string proxy;
  bool anonymous = false;
  bool requester_pays = false;
};

}  // namespace tezlens

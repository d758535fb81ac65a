#pragma once

#include <string>
#include <vector>

#include "src/cli/command.h"

namespace tezlens {

/// What the command line says about S3. What is left empty comes from the AWS variables and files.
struct S3Options {
  std::string endpoint;
  std::string region;
  std::string profile;
  std::string ca_bundle;
  std::string proxy;
  bool anonymous = false;
  bool requester_pays = false;
};

/// Adds --endpoint and its kin, which fill `s3`, to a command's options.
void AddS3Options(S3Options* s3, std::vector<Option>* options);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <optional>
#include <string>

#include "src/remote/aws_address.h"
#include "src/remote/http_client.h"

namespace tezlens {

struct AwsKeys {
  std::string key_id;  ///< Empty for unsigned requests.
  std::string secret;
  std::string token;
  std::optional<int64_t> expires_ms;
};

struct AwsCall {
  std::string service;
  std::string method = "GET";
  std::string path;  ///< Below the address, without a leading '/', and not encoded.
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  ///< With names in lower case.
  std::string body;
};

/// The call with AWS Signature Version 4, or unsigned if there are no keys.
HttpRequest SignedRequest(const AwsAddress& address, const AwsCall& call, const AwsKeys& keys,
                          std::time_t now = std::time(nullptr));

}  // namespace tezlens

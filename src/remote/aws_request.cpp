#include "src/remote/aws_request.h"

#include <fmt/chrono.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <chrono>

// libcurl can sign too, but in 7.88 it neither sorts the query nor sends the payload's hash.

namespace tezlens {
namespace {

using boost::algorithm::hex_lower;
using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string Sha256(std::string_view text) {
  Digest digest;
  SHA256(Bytes(text), text.size(), digest.data());
  return {digest.begin(), digest.end()};
}

std::string Hmac(std::string_view key, std::string_view text) {
  Digest digest;
  HMAC(EVP_sha256(), key.data(), key.size(), Bytes(text), text.size(), digest.data(), nullptr);
  return {digest.begin(), digest.end()};
}

/// `start` is the method, the path and the query, a line each.
std::string Authorization(const std::string& start,
                          const std::map<std::string, std::string>& headers,
                          const std::string& region, const std::string& service,
                          const AwsKeys& keys) {
  std::string lines;
  std::string names;
  for (const auto& [name, value] : headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
  }
  const std::string canonical =
      fmt::format("{}\n{}\n{}\n{}", start, lines, names, headers.at("x-amz-content-sha256"));
  const std::string& time = headers.at("x-amz-date");
  const std::string day = time.substr(0, 8);
  const std::string scope = fmt::format("{}/{}/{}/aws4_request", day, region, service);
  const std::string key =
      Hmac(Hmac(Hmac(Hmac("AWS4" + keys.secret, day), region), service), "aws4_request");
  const std::string text =
      fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, hex_lower(Sha256(canonical)));
  return fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                     keys.key_id, scope, names, hex_lower(Hmac(key, text)));
}

}  // namespace

HttpRequest SignedRequest(const AwsAddress& address, const AwsCall& call, const AwsKeys& keys,
                          std::time_t now) {
  const std::string path = call.path.empty() && !address.path.empty()
                               ? address.path
                               : address.path + "/" + UrlEncodedPath(call.path);
  const std::string query = QueryString(call.query);
  std::map<std::string, std::string> headers = call.headers;
  headers["host"] = address.host;
  if (!keys.key_id.empty()) {
    headers["x-amz-date"] = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(now));
    headers["x-amz-content-sha256"] = hex_lower(Sha256(call.body));
    if (!keys.token.empty()) headers["x-amz-security-token"] = keys.token;
    const std::string start = fmt::format("{}\n{}\n{}", call.method, path, query);
    headers.emplace("authorization",
                    Authorization(start, headers, address.region, call.service, keys));
  }
  HttpRequest request{.url = fmt::format("{}://{}{}{}{}", address.scheme, address.host, path,
                                         query.empty() ? "" : "?", query),
                      .method = call.method,
                      .body = call.body};
  for (const auto& [name, value] : headers)
    request.headers.push_back(fmt::format("{}: {}", name, value));
  return request;
}

}  // namespace tezlens

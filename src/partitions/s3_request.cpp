#include "src/partitions/s3_request.h"

#include <curl/curl.h>
#include <fmt/chrono.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <re2/re2.h>

#include <array>
#include <boost/algorithm/hex.hpp>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"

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

std::string UrlEncoded(const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, text.c_str(), text.size()), curl_free);
  return encoded.get();
}

std::string Authorization(const S3Address& address, const std::string& query,
                          const std::map<std::string, std::string>& headers,
                          const AwsCredentials& credentials) {
  std::string lines;
  std::string names;
  for (const auto& [name, value] : headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
  }
  const std::string canonical = fmt::format("GET\n{}\n{}\n{}\n{}\n{}", address.path, query, lines,
                                            names, headers.at("x-amz-content-sha256"));
  const std::string& time = headers.at("x-amz-date");
  const std::string day = time.substr(0, 8);
  const std::string scope = fmt::format("{}/{}/s3/aws4_request", day, address.region);
  const std::string key = Hmac(
      Hmac(Hmac(Hmac("AWS4" + credentials.secret, day), address.region), "s3"), "aws4_request");
  const std::string text =
      fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, hex_lower(Sha256(canonical)));
  return fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                     credentials.key_id, scope, names, hex_lower(Hmac(key, text)));
}

S3Address AtEndpoint(const std::string& bucket, const std::string& endpoint) {
  static const RE2 kEndpoint(
      R"(((?i)https?)://([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?((?:/[\w.~-]+)*)/*)");
  S3Address address;
  std::string port;
  if (!RE2::FullMatch(endpoint, kEndpoint, &address.scheme, &address.host, &port, &address.path)) {
    // The endpoint is not repeated, as it may hold a password.
    throw Error("cannot use the S3 endpoint", "it is not http(s)://HOST[:PORT]",
                "check --endpoint, AWS_ENDPOINT_URL and the profile's endpoint_url", kExitUsage);
  }
  address.scheme = AsciiLower(address.scheme);
  if (port != (address.scheme == "https" ? ":443" : ":80")) address.host += port;
  address.path += "/" + bucket;
  return address;
}

S3Address AtAws(const std::string& bucket, const std::string& region) {
  const std::string host =
      fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  // A name with dots would not match the server's certificate.
  if (!RE2::FullMatch(bucket, "[a-z0-9-]+")) return {"https", host, "/" + bucket};
  return {"https", bucket + "." + host, "/"};
}

}  // namespace

S3Address AddressOf(const std::string& bucket, const std::string& endpoint,
                    const std::string& region) {
  if (bucket.ends_with("--x-s3")) {
    throw Error("cannot list the bucket " + bucket,
                "it is a directory bucket, which has its own login and lists in no order",
                "save `aws s3 ls --recursive` of the table, and give it with --listing",
                kExitUsage);
  }
  if (!RE2::FullMatch(region, R"([\w-]{1,64})")) {
    throw Error("cannot use the region " + region.substr(0, 80), "it is not a region's name",
                "give one such as --region eu-west-1");
  }
  S3Address address = endpoint.empty() ? AtAws(bucket, region) : AtEndpoint(bucket, endpoint);
  address.region = region;
  return address;
}

HttpRequest SignedGet(const S3Address& address, const std::map<std::string, std::string>& query,
                      const S3Settings& settings, std::time_t now) {
  std::string encoded;
  for (const auto& [name, value] : query) {
    encoded += fmt::format("{}{}={}", encoded.empty() ? "" : "&", name, UrlEncoded(value));
  }
  std::map<std::string, std::string> headers = {{"host", address.host}};
  if (settings.requester_pays) headers["x-amz-request-payer"] = "requester";
  const AwsCredentials& credentials = settings.credentials;
  if (!credentials.key_id.empty()) {
    headers["x-amz-date"] = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(now));
    headers["x-amz-content-sha256"] = hex_lower(Sha256(""));
    if (!credentials.token.empty()) headers["x-amz-security-token"] = credentials.token;
    headers.emplace("authorization", Authorization(address, encoded, headers, credentials));
  }
  HttpRequest request{
      fmt::format("{}://{}{}?{}", address.scheme, address.host, address.path, encoded)};
  for (const auto& [name, value] : headers)
    request.headers.push_back(fmt::format("{}: {}", name, value));
  return request;
}

}  // namespace tezlens

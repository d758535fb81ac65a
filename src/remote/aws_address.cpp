#include "src/remote/aws_address.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <string_view>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"

namespace tezlens {
namespace {

struct AwsDomain {
  std::string_view regions;  ///< How their names start.
  std::string_view usual;
  std::string_view dual_stack;  ///< Of any service but S3.
};

constexpr AwsDomain kAwsDomains[] = {
    {"cn-", "amazonaws.com.cn", "api.amazonwebservices.com.cn"},
    {"eusc-", "amazonaws.eu", "api.amazonwebservices.eu"},
    {"eu-isoe-", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"},
    {"us-iso-", "c2s.ic.gov", "api.aws.ic.gov"},
    {"us-isob-", "sc2s.sgov.gov", "api.aws.scloud"},
    {"us-isof-", "csp.hci.ic.gov", "api.aws.hci.ic.gov"},
    {"", "amazonaws.com", "api.aws"},
};

const AwsDomain& DomainOf(const std::string& region) {
  return *std::ranges::find_if(
      kAwsDomains, [&](const AwsDomain& each) { return region.starts_with(each.regions); });
}

/// The region that requests are signed for.
std::string CheckedRegion(const std::string& region) {
  if (!RE2::FullMatch(region, R"([\w-]{1,64})")) {
    throw Error("cannot use the region " + region.substr(0, 80), "it is not a region's name",
                "give one such as --region eu-west-1");
  }
  return region == "aws-global" ? "us-east-1" : region;
}

AwsAddress AtEndpoint(const std::string& endpoint, const std::string& service,
                      const std::string& region) {
  static const RE2 kEndpoint(
      R"(((?i)https?)://([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?((?:/[\w.~-]+)*)/*)");
  AwsAddress address{.region = region};
  std::string port;
  if (!RE2::FullMatch(endpoint, kEndpoint, &address.scheme, &address.host, &port, &address.path)) {
    // The endpoint is not repeated, as it may hold a password.
    throw Error("cannot use the " + service + " endpoint", "it is not http(s)://HOST[:PORT]",
                "check --endpoint, AWS_ENDPOINT_URL and the profile's endpoint_url", kExitUsage);
  }
  address.scheme = AsciiLower(address.scheme);
  if (port != (address.scheme == "https" ? ":443" : ":80")) address.host += port;
  return address;
}

}  // namespace

AwsAddress AddressOfBucket(const AwsSettings& settings, const std::string& bucket,
                           const std::string& region) {
  if (bucket.ends_with("--x-s3") || bucket.ends_with("--xa-s3")) {
    throw Error("cannot list the bucket " + bucket,
                "it is a directory bucket, which has its own login and lists in no order",
                "copy logs out with `aws s3 sync`; for a table, save `aws s3 ls --recursive`, and "
                "give it with --listing",
                kExitUsage);
  }
  AwsAddress address{.scheme = "https", .region = CheckedRegion(region)};
  const std::string endpoint = settings.EndpointOf("s3");
  const std::string style = settings.profile["s3.addressing_style"];
  // A name with dots would not match the server's certificate.
  bool in_host = RE2::FullMatch(bucket, "[a-z0-9-]+") && style != "path";
  if (endpoint.empty()) {
    const bool dual_stack =
        settings.dual_stack || AsciiLower(settings.profile["s3.use_dualstack_endpoint"]) == "true";
    address.host =
        fmt::format("s3{}{}.{}.{}", settings.fips ? "-fips" : "", dual_stack ? ".dualstack" : "",
                    address.region, DomainOf(region).usual);
  } else {
    address = AtEndpoint(endpoint, "S3", address.region);
    in_host &= style == "virtual" && !RE2::FullMatch(address.host, R"([\d.:]+|\[.*)");
  }
  if (in_host) {
    address.host = bucket + "." + address.host;
  } else {
    address.path += "/" + bucket;
  }
  return address;
}

AwsAddress AddressOfService(const AwsSettings& settings, const std::string& service,
                            const std::string& region) {
  const std::string signed_for = CheckedRegion(region);
  const std::string endpoint = settings.EndpointOf(service);
  if (!endpoint.empty()) return AtEndpoint(endpoint, service, signed_for);
  // GovCloud's usual hosts for logins meet FIPS, and have no second name.
  const bool fips_anyway =
      service != "glue" && region.starts_with("us-gov-") && !settings.dual_stack;
  const AwsDomain& domain = DomainOf(region);
  return {"https",
          fmt::format("{}{}.{}.{}", service == "sso" ? "portal.sso" : service,
                      settings.fips && !fips_anyway ? "-fips" : "", signed_for,
                      settings.dual_stack ? domain.dual_stack : domain.usual),
          "", signed_for};
}

}  // namespace tezlens

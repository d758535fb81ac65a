#include "src/remote/aws_settings.h"

#include <re2/re2.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "parsers/listing/partition_name.h"
#include "src/remote/environment.h"

namespace tezlens {

bool IsSwitchedOn(const char* variable, const std::string& in_profile) {
  return AsciiLower(FirstOf({Variable(variable), in_profile})) == "true";
}

std::string AwsSettings::EndpointOf(const std::string& service) const {
  if (service == "s3" && !options.endpoint.empty()) return options.endpoint;
  if (IsSwitchedOn("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
                   profile["ignore_configured_endpoint_urls"])) {
    return "";
  }
  const std::string key = service + ".endpoint_url";
  const auto in_services = profile.services.find(key);
  return FirstOf({Variable(("AWS_ENDPOINT_URL_" + boost::to_upper_copy(service)).c_str()),
                  Variable("AWS_ENDPOINT_URL"),
                  in_services == profile.services.end() ? "" : in_services->second, profile[key],
                  profile["endpoint_url"]});
}

AwsSettings ResolveAwsSettings(const S3Options& options) {
  AwsSettings settings{options, ReadAwsProfile(options.profile)};
  const AwsProfile& profile = settings.profile;
  settings.region = FirstOf(
      {options.region, Variable("AWS_REGION"), Variable("AWS_DEFAULT_REGION"), profile["region"]});
  settings.ca_bundle =
      FirstOf({options.ca_bundle, Variable("AWS_CA_BUNDLE"), profile["ca_bundle"]});
  RE2::FullMatch(FirstOf({Variable("AWS_MAX_ATTEMPTS"), profile["max_attempts"]}),
                 R"(([1-9]\d{0,8}))", &settings.attempts);
  settings.fips = IsSwitchedOn("AWS_USE_FIPS_ENDPOINT", profile["use_fips_endpoint"]);
  settings.dual_stack =
      IsSwitchedOn("AWS_USE_DUALSTACK_ENDPOINT", profile["use_dualstack_endpoint"]);
  return settings;
}

}  // namespace tezlens

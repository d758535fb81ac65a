#include "src/partitions/s3_settings.h"

#include <re2/re2.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "parsers/listing/partition_name.h"
#include "parsers/listing/text_reader.h"

namespace tezlens {
namespace {

/// Settings nested under another, as AWS's files allow, are named "s3.endpoint_url".
using Section = std::map<std::string, std::string>;
using Sections = std::map<std::string, Section>;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : std::string(WithoutTrailingBlanks(value));
}

std::string FirstOf(std::initializer_list<std::string> values) {
  for (const std::string& value : values) {
    if (!value.empty()) return value;
  }
  return "";
}

Sections ReadAwsFile(const char* variable, const std::string& name) {
  static const RE2 kSection(R"re(\s*\[\s*(?:(profile|services)\s+)?"?(.*?)"?\s*\].*)re");
  static const RE2 kSetting(R"((\s*)(\w+)\s*=\s*(.*?)\s*)");
  const std::string path = FirstOf({Variable(variable), Variable("HOME") + "/.aws/" + name});
  Sections sections;
  if (access(path.c_str(), F_OK) != 0) return sections;
  ForEachText(path, [&](TextReader& text) {
    std::string kind, section, indent, key, value, outer;
    while (const std::optional<std::string_view> read = text.NextLine()) {
      const std::string line(*read);
      if (RE2::FullMatch(line, kSection, &kind, &section)) {
        if (kind == "services") section.insert(0, "services ");
        sections.try_emplace(section);
        outer.clear();
      } else if (RE2::FullMatch(line, kSetting, &indent, &key, &value)) {
        if (indent.empty() || value.empty()) outer = value.empty() ? key + "." : "";
        sections[section][outer + AsciiLower(key)] = value;
      }
    }
  });
  return sections;
}

Section ReadProfile(const S3Options& options) {
  const std::string named = FirstOf({options.profile, Variable("AWS_PROFILE")});
  const std::string name = FirstOf({named, "default"});
  Sections credentials = ReadAwsFile("AWS_SHARED_CREDENTIALS_FILE", "credentials");
  Sections config = ReadAwsFile("AWS_CONFIG_FILE", "config");
  if (!named.empty() && !credentials.contains(name) && !config.contains(name)) {
    throw Error("cannot find the AWS profile " + name, "it is in neither credentials nor config",
                "check --profile and AWS_PROFILE against `aws configure list-profiles`",
                kExitUsage);
  }
  Section profile = credentials[name];
  profile.merge(config[name]);
  profile.merge(config["services " + profile["services"]]);
  return profile;
}

AwsCredentials ChooseCredentials(const S3Options& options, Section& profile) {
  AwsCredentials keys{Variable("AWS_ACCESS_KEY_ID"), Variable("AWS_SECRET_ACCESS_KEY"),
                      Variable("AWS_SESSION_TOKEN")};
  if (!options.profile.empty() || (keys.key_id.empty() && keys.secret.empty())) {
    keys = {profile["aws_access_key_id"], profile["aws_secret_access_key"],
            profile["aws_session_token"]};
  }
  if (keys.key_id.empty() || keys.secret.empty()) {
    throw Error(
        "no AWS credentials",
        "neither AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY nor the profile hold a pair of "
        "keys; roles, SSO and instance metadata are not asked",
        "eval \"$(aws configure export-credentials --format env)\", or --no-sign-request");
  }
  if (!RE2::FullMatch(keys.key_id + keys.token, "[!-~]*")) {
    throw Error("cannot use the AWS credentials", "the key id or token holds a blank or line break",
                "copy them again", kExitUsage);
  }
  return keys;
}

}  // namespace

S3Settings ResolveS3Settings(const S3Options& options) {
  Section profile = ReadProfile(options);
  S3Settings settings{
      .credentials = options.anonymous ? AwsCredentials() : ChooseCredentials(options, profile),
      .region = FirstOf({options.region, Variable("AWS_REGION"), Variable("AWS_DEFAULT_REGION"),
                         profile["region"], "us-east-1"}),
      .endpoint =
          FirstOf({options.endpoint, Variable("AWS_ENDPOINT_URL_S3"), Variable("AWS_ENDPOINT_URL"),
                   profile["s3.endpoint_url"], profile["endpoint_url"]}),
      .ca_bundle = FirstOf({options.ca_bundle, Variable("AWS_CA_BUNDLE"), profile["ca_bundle"]}),
      .proxy = options.proxy,
      .requester_pays = options.requester_pays};
  RE2::FullMatch(FirstOf({Variable("AWS_MAX_ATTEMPTS"), profile["max_attempts"]}), R"(([1-9]\d?))",
                 &settings.attempts);
  return settings;
}

}  // namespace tezlens

#include "src/partitions/s3_settings.h"

#include <re2/re2.h>

#include "parsers/error.h"
#include "src/partitions/s3_profile.h"

namespace tezlens {
namespace {

/// The three belong together, so they are taken from one file.
AwsCredentials KeysIn(AwsSection section) {
  return {section["aws_access_key_id"], section["aws_secret_access_key"],
          FirstOf({section["aws_session_token"], section["aws_security_token"]})};
}

/// The keys that the AWS CLI would sign with, by the order of its providers. Where it would ask a
/// server or a program, any keys that lie about are somebody else's.
AwsCredentials KeysOfProfile(const AwsProfile& profile, bool from_flag) {
  const auto refuse = [&](const std::string& cause) {
    return Error(
        "cannot get the keys of the AWS profile " + profile.name,
        cause + ", and tezlens asks no server or program for keys",
        "eval \"$(aws configure export-credentials --format env" +
            (from_flag ? " --profile " + profile.name + ")\", and leave out --profile" : ")\""));
  };
  const auto refuse_any_of = [&](std::initializer_list<std::string> keys) {
    for (const std::string& key : keys) {
      if (!profile[key].empty()) throw refuse("it has " + key);
    }
  };
  refuse_any_of({"role_arn", "web_identity_token_file", "sso_role_name", "sso_account_id"});
  if (!from_flag && !Variable("AWS_WEB_IDENTITY_TOKEN_FILE").empty()) {
    throw refuse("AWS_WEB_IDENTITY_TOKEN_FILE is set");
  }
  if (profile.credentials.contains("aws_access_key_id")) return KeysIn(profile.credentials);
  refuse_any_of({"login_session", "credential_process"});
  return KeysIn(profile.config);
}

AwsCredentials ChooseCredentials(const S3Options& options, const AwsProfile& profile) {
  AwsCredentials keys{Variable("AWS_ACCESS_KEY_ID"), Variable("AWS_SECRET_ACCESS_KEY"),
                      FirstOf({Variable("AWS_SESSION_TOKEN"), Variable("AWS_SECURITY_TOKEN")})};
  if (!options.profile.empty() || (keys.key_id.empty() && keys.secret.empty())) {
    keys = KeysOfProfile(profile, !options.profile.empty());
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
  const AwsProfile profile = ReadAwsProfile(options.profile);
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
  if (RE2::FullMatch(FirstOf({Variable("AWS_MAX_ATTEMPTS"), profile["max_attempts"]}),
                     R"(([1-9]\d{0,8}))", &settings.attempts)) {
    settings.first_connect_attempts = settings.attempts;
  }
  return settings;
}

}  // namespace tezlens

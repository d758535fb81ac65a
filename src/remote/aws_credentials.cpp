#include "src/remote/aws_credentials.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "parsers/error.h"
#include "src/format/time.h"
#include "src/remote/aws_providers.h"
#include "src/remote/credential_process.h"
#include "src/remote/environment.h"

namespace tezlens {
namespace {

/// The three belong together, so they are taken from one file.
std::optional<AwsKeys> KeysIn(AwsSection section) {
  if (!section.contains("aws_access_key_id")) return std::nullopt;
  return AwsKeys{section["aws_access_key_id"], section["aws_secret_access_key"],
                 FirstOf({section["aws_session_token"], section["aws_security_token"]})};
}

std::optional<AwsKeys> KeysInEnvironment() {
  if (Variable("AWS_ACCESS_KEY_ID").empty()) return std::nullopt;
  return AwsKeys{Variable("AWS_ACCESS_KEY_ID"), Variable("AWS_SECRET_ACCESS_KEY"),
                 FirstOf({Variable("AWS_SESSION_TOKEN"), Variable("AWS_SECURITY_TOKEN")})};
}

AwsKeys Checked(const std::optional<AwsKeys>& keys, const std::string& absence) {
  if (!keys || keys->key_id.empty() || keys->secret.empty()) {
    throw Error("no AWS credentials", keys ? "only half of a pair of keys is set" : absence,
                "check them with `aws sts get-caller-identity`; choose others with --profile, or "
                "add --no-sign-request for a public bucket");
  }
  if (!RE2::FullMatch(keys->key_id + keys->token, "[!-~]*")) {
    throw Error("cannot use the AWS credentials", "the key id or token holds a blank or line break",
                "copy them again", kExitUsage);
  }
  return *keys;
}

Error BadProfile(const AwsProfile& profile, const std::string& cause) {
  return {"cannot get the keys of the AWS profile " + profile.name, cause,
          "mend the profile in ~/.aws/config"};
}

Error NeedsTheCli(const AwsProfile& profile, const std::string& setting) {
  return {"cannot get the keys of the AWS profile " + profile.name,
          "it has " + setting + ", for which only the AWS CLI can log in",
          "eval \"$(aws configure export-credentials --format env --profile " + profile.name +
              ")\", and leave out --profile"};
}

class KeySearch {
 public:
  explicit KeySearch(const AwsSettings& settings) : settings_(settings) {}

  std::optional<AwsKeys> Run() {
    const AwsProfile& profile = settings_.profile;
    const bool heed_variables = settings_.options.profile.empty();
    std::optional<AwsKeys> keys = heed_variables ? KeysInEnvironment() : std::nullopt;
    if (keys) return keys;
    if (AssumesRole(profile)) return OfRole(profile);
    keys = WithoutRole(profile, heed_variables);
    if (!keys) keys = KeysIn(ReadLegacyAwsKeys());
    if (!keys) keys = KeysOfContainer(settings_);
    return keys ? keys : KeysOfInstance(settings_);
  }

 private:
  static bool AssumesRole(const AwsProfile& profile) {
    return !profile["role_arn"].empty() && profile["web_identity_token_file"].empty();
  }

  std::optional<AwsKeys> WithoutRole(const AwsProfile& profile, bool heed_variables) const {
    const auto setting = [&](const char* variable, const char* key) {
      return FirstOf({heed_variables ? Variable(variable) : "", profile[key]});
    };
    const std::string token_file =
        setting("AWS_WEB_IDENTITY_TOKEN_FILE", "web_identity_token_file");
    if (!token_file.empty()) {
      const AwsRole role{setting("AWS_ROLE_ARN", "role_arn"),
                         setting("AWS_ROLE_SESSION_NAME", "role_session_name")};
      if (role.arn.empty())
        throw BadProfile(profile, "a web identity is set, but neither AWS_ROLE_ARN nor role_arn");
      return KeysOfWebIdentity(settings_, role, token_file);
    }
    if (!profile["sso_role_name"].empty() || !profile["sso_account_id"].empty())
      return KeysOfSso(settings_, profile);
    if (std::optional<AwsKeys> keys = KeysIn(profile.credentials)) return keys;
    if (!profile["login_session"].empty()) throw NeedsTheCli(profile, "login_session");
    if (!profile["credential_process"].empty()) return KeysOfProcess(profile);
    return KeysIn(profile.config);
  }

  AwsKeys OfRole(const AwsProfile& profile) {
    if (!visited_.insert(profile.name).second)
      throw BadProfile(profile, "its source_profile leads back to it");
    if (!profile["mfa_serial"].empty()) throw NeedsTheCli(profile, "mfa_serial");
    const AwsKeys source =
        Checked(SourceOfRole(profile), "the source of the profile " + profile.name + " has none");
    return KeysOfRole(settings_,
                      {profile["role_arn"], profile["role_session_name"], profile["external_id"],
                       profile["duration_seconds"]},
                      source);
  }

  std::optional<AwsKeys> SourceOfRole(const AwsProfile& profile) {
    const std::string kind = profile["credential_source"];
    if (kind.empty() == profile["source_profile"].empty())
      throw BadProfile(profile, "role_arn needs one of source_profile and credential_source");
    if (kind.empty()) {
      const AwsProfile source = ReadAwsProfile(profile["source_profile"]);
      // A source's own keys come before its role, so a profile can be its own source.
      if (AssumesRole(source) && source["aws_access_key_id"].empty()) return OfRole(source);
      return WithoutRole(source, /*heed_variables=*/false);
    }
    if (kind == "Environment") return KeysInEnvironment();
    if (kind == "EcsContainer") return KeysOfContainer(settings_);
    if (kind == "Ec2InstanceMetadata") return KeysOfInstance(settings_);
    throw BadProfile(profile,
                     "credential_source is not Environment, EcsContainer or Ec2InstanceMetadata");
  }

  const AwsSettings& settings_;
  std::set<std::string> visited_;
};

}  // namespace

AwsKeys FindAwsKeys(const AwsSettings& settings) {
  return Checked(KeySearch(settings).Run(),
                 "the AWS variables and the profile " + settings.profile.name +
                     " hold none, and no role of a container or an instance gave any");
}

AwsCredentials::AwsCredentials(AwsSettings settings) : settings_(std::move(settings)) {
  if (!settings_.options.anonymous) Take(FindAwsKeys(settings_));
}

void AwsCredentials::Take(AwsKeys keys) {
  constexpr int64_t kAheadMs = 15 * 60'000;
  keys_ = std::move(keys);
  // Keys that never had so long are renewed halfway.
  renew_at_ms_ =
      keys_.expires_ms
          ? *keys_.expires_ms - std::clamp<int64_t>((*keys_.expires_ms - NowMs()) / 2, 0, kAheadMs)
          : INT64_MAX;
}

void AwsCredentials::Renew() {
  constexpr int64_t kQuietMs = 5000;
  if (NowMs() < quiet_until_ms_) return;
  const AwsKeys old = keys_;
  try {
    settings_.profile = ReadAwsProfile(settings_.options.profile);
    Take(FindAwsKeys(settings_));
    failure_ = nullptr;
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  if (keys_.key_id == old.key_id && keys_.token == old.token) quiet_until_ms_ = NowMs() + kQuietMs;
}

AwsKeys AwsCredentials::Get() {
  const std::lock_guard lock(mutex_);
  if (NowMs() >= renew_at_ms_) Renew();
  if (failure_ && NowMs() >= keys_.expires_ms.value_or(INT64_MAX)) std::rethrow_exception(failure_);
  return keys_;
}

bool AwsCredentials::Replace(const AwsKeys& refused) {
  const std::lock_guard lock(mutex_);
  const auto same = [&] { return keys_.key_id == refused.key_id && keys_.token == refused.token; };
  if (same() && !settings_.options.anonymous) Renew();
  if (same() && failure_) std::rethrow_exception(failure_);
  return !same();
}

}  // namespace tezlens

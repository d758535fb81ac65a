#include "src/remote/aws_providers.h"

#include <fmt/core.h>
#include <openssl/sha.h>
#include <re2/re2.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <fstream>
#include <functional>
#include <iterator>
#include <pugixml.hpp>

#include "parsers/listing/partition_name.h"
#include "parsers/text.h"
#include "src/format/time.h"
#include "src/remote/environment.h"
#include "src/remote/json_view.h"
#include "src/remote/retries.h"

namespace tezlens {
namespace {

/// Empty if it cannot be read.
std::string ContentOf(const std::string& path) {
  std::ifstream file(path);
  std::string text;
  std::getline(file, text, '\0');
  return std::string(Trimmed(text));
}

/// One server that gives keys, and what to say if it does not.
struct KeyServer {
  std::string what;
  std::string remedy;
  std::string secret;  ///< That the request holds.
  std::function<AwsKeys(const std::string& body)> parse;

  AwsKeys Ask(HttpClient& http, const HttpRequest& request, int attempts) const {
    Retries retries(attempts);
    for (int attempt = 1;; ++attempt) {
      const HttpReply reply = http.Send(request);
      retries.Note(reply);
      if (AwsKeys keys = reply.ok() ? parse(reply.body) : AwsKeys(); !keys.key_id.empty())
        return keys;
      const Refusal refusal = RefusalOf(reply);
      if (refusal.kind == Refusal::kMayPass && retries.Again(attempt)) continue;
      throw Error(what, fmt::format("{} ({})", refusal.cause, HostOf(request.url)), refusal.remedy);
    }
  }

  Refusal RefusalOf(const HttpReply& reply) const {
    if (reply.failure != HttpReply::kNone) return RefusalOfFailure(reply, "the server's address");
    if (reply.ok()) return {"the reply holds no keys", remedy, Refusal::kMayPass};
    pugi::xml_document document;
    document.load_buffer(reply.body.data(), reply.body.size());
    const pugi::xml_node error = document.child("ErrorResponse").child("Error");
    const std::string code = error.child_value("Code");
    const std::string message =
        FirstOf({error.child_value("Message"), JsonView::Parse(reply.body)["message"].text()});
    const bool may_pass =
        MayPass(reply.status) || code == "Throttling" || code == "IDPCommunicationError";
    return {Redacted(fmt::format("HTTP {}{}{}{}{}", reply.status, code.empty() ? "" : " ", code,
                                 message.empty() ? "" : ": ", message),
                     {secret}),
            remedy, may_pass ? Refusal::kMayPass : Refusal::kFinal};
  }
};

AwsKeys KeysInStsReply(const std::string& body) {
  pugi::xml_document document;
  if (!document.load_buffer(body.data(), body.size())) return {};
  const pugi::xml_node keys = document.select_node("/*/*/Credentials").node();
  return {keys.child_value("AccessKeyId"), keys.child_value("SecretAccessKey"),
          keys.child_value("SessionToken"), ParseIsoTime(keys.child_value("Expiration"))};
}

AwsKeys KeysInSsoReply(const std::string& body) {
  const JsonView keys = JsonView::Parse(body)["roleCredentials"];
  return {keys["accessKeyId"].text(), keys["secretAccessKey"].text(), keys["sessionToken"].text(),
          keys["expiration"].number()};
}

AwsKeys KeysInMetadata(const std::string& body) {
  const JsonView keys = JsonView::Parse(body);
  return {keys["AccessKeyId"].text(), keys["SecretAccessKey"].text(), keys["Token"].text(),
          ParseIsoTime(keys["Expiration"].text())};
}

AwsKeys AskSts(const AwsSettings& settings, const AwsRole& role,
               std::map<std::string, std::string> form, const AwsKeys& source) {
  const std::string secret =
      form.contains("WebIdentityToken") ? form["WebIdentityToken"] : source.token;
  form.insert({{"Version", "2011-06-15"},
               {"RoleArn", role.arn},
               {"RoleSessionName",
                FirstOf({role.session_name, fmt::format("tezlens-{}", NowMs() / 1000)})}});
  if (!role.external_id.empty()) form["ExternalId"] = role.external_id;
  if (!role.duration_seconds.empty()) form["DurationSeconds"] = role.duration_seconds;
  const AwsCall call{.service = "sts",
                     .method = "POST",
                     .headers = {{"content-type", "application/x-www-form-urlencoded"}},
                     .body = QueryString(form)};
  const KeyServer sts{"cannot assume the role " + role.arn,
                      "check that the role trusts you, with `aws sts get-caller-identity`", secret,
                      KeysInStsReply};
  HttpClient http(settings.ca_bundle, settings.options.proxy);
  const AwsAddress address = AddressOfService(settings, "sts", settings.RegionOrDefault());
  return sts.Ask(http, SignedRequest(address, call, source), settings.attempts);
}

std::string SsoCacheFile(const std::string& key) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest;
  SHA1(reinterpret_cast<const unsigned char*>(key.data()), key.size(), digest.data());
  std::string name;
  boost::algorithm::hex_lower(digest, std::back_inserter(name));
  return InAwsFolder("sso/cache/" + name + ".json");
}

bool FitsHeader(const std::string& value) { return RE2::FullMatch(value, "[ -~]*"); }

std::string InstanceMetadataUrl(const AwsProfile& profile) {
  const bool ipv6 = AsciiLower(FirstOf({Variable("AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE"),
                                        profile["ec2_metadata_service_endpoint_mode"]})) == "ipv6";
  const std::string url = FirstOf({Variable("AWS_EC2_METADATA_SERVICE_ENDPOINT"),
                                   profile["ec2_metadata_service_endpoint"],
                                   ipv6 ? "http://[fd00:ec2::254]" : "http://169.254.169.254"});
  return url + (url.ends_with('/') ? "latest/" : "/latest/");
}

}  // namespace

AwsKeys KeysOfRole(const AwsSettings& settings, const AwsRole& role, const AwsKeys& source) {
  return AskSts(settings, role, {{"Action", "AssumeRole"}}, source);
}

AwsKeys KeysOfWebIdentity(const AwsSettings& settings, const AwsRole& role,
                          const std::string& token_file) {
  const std::string token = ContentOf(token_file);
  if (token.empty()) {
    throw Error("cannot assume the role " + role.arn,
                "the web identity's token " + token_file + " is missing, unreadable or empty",
                "check AWS_WEB_IDENTITY_TOKEN_FILE and the profile's web_identity_token_file");
  }
  return AskSts(settings, role,
                {{"Action", "AssumeRoleWithWebIdentity"}, {"WebIdentityToken", token}}, {});
}

AwsKeys KeysOfSso(const AwsSettings& settings, const AwsProfile& profile) {
  AwsSection session = profile.sso_session;
  const std::string what = "cannot get the keys of the AWS profile " + profile.name;
  const std::string region = FirstOf({session["sso_region"], profile["sso_region"]});
  const std::string cache_key = FirstOf({profile["sso_session"], profile["sso_start_url"]});
  if (region.empty() || cache_key.empty() || profile["sso_account_id"].empty() ||
      profile["sso_role_name"].empty()) {
    throw Error(what, "it lacks one of sso_start_url, sso_region, sso_account_id and sso_role_name",
                "aws configure sso --profile " + profile.name);
  }
  const JsonView cached = JsonView::Parse(ContentOf(SsoCacheFile(cache_key)));
  const KeyServer portal{what, "aws sso login --profile " + profile.name,
                         cached["accessToken"].text(), KeysInSsoReply};
  if (portal.secret.empty() || !FitsHeader(portal.secret))
    throw Error(what, "there is no SSO login in ~/.aws/sso/cache", portal.remedy);
  if (ParseIsoTime(cached["expiresAt"].text()).value_or(0) <= NowMs())
    throw Error(what, "its SSO login has expired", portal.remedy);
  const AwsCall call{
      .path = "federation/credentials",
      .query = {{"account_id", profile["sso_account_id"]}, {"role_name", profile["sso_role_name"]}},
      .headers = {{"x-amz-sso_bearer_token", portal.secret}}};
  HttpClient http(settings.ca_bundle, settings.options.proxy);
  return portal.Ask(http, SignedRequest(AddressOfService(settings, "sso", region), call, {}),
                    settings.attempts);
}

bool IsContainerAgent(const std::string& url) {
  return OriginOf(url).starts_with("https:") ||
         RE2::FullMatch(HostOf(url), R"(localhost|127(\.\d{1,3}){3}|\[::1\]|)"
                                     R"(169\.254\.170\.23?|\[fd00:ec2::23\])");
}

std::optional<AwsKeys> KeysOfContainer(const AwsSettings& settings) {
  const std::string relative = Variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  HttpRequest request{.url = relative.empty() ? Variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                              : "http://169.254.170.2" + relative,
                      .patience_seconds = 2};
  if (request.url.empty()) return std::nullopt;
  const std::string token_file = Variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const KeyServer agent{
      "cannot get the keys of the container's role", "check the AWS_CONTAINER_ variables",
      token_file.empty() ? Variable("AWS_CONTAINER_AUTHORIZATION_TOKEN") : ContentOf(token_file),
      KeysInMetadata};
  if (!IsContainerAgent(request.url)) {
    throw Error(agent.what, "their address is not HTTPS, loopback, or that of ECS or EKS",
                agent.remedy);
  }
  if (!FitsHeader(agent.secret) || (agent.secret.empty() && !token_file.empty()))
    throw Error(agent.what, "its token is unreadable, or holds a line break", agent.remedy);
  if (!agent.secret.empty()) request.headers = {"Authorization: " + agent.secret};
  HttpClient http(settings.ca_bundle, /*proxy=*/"");
  return agent.Ask(http, request, /*attempts=*/3);
}

std::optional<AwsKeys> KeysOfInstance(const AwsSettings& settings) {
  if (IsSwitchedOn("AWS_EC2_METADATA_DISABLED", "")) return std::nullopt;
  const AwsProfile& profile = settings.profile;
  const std::string root = InstanceMetadataUrl(profile);
  int patience = 1;
  RE2::FullMatch(
      FirstOf({Variable("AWS_METADATA_SERVICE_TIMEOUT"), profile["metadata_service_timeout"]}),
      R"(([1-9]\d{0,3}))", &patience);
  HttpClient http(settings.ca_bundle, /*proxy=*/"");
  const HttpReply session = http.Send({.url = root + "api/token",
                                       .headers = {"x-aws-ec2-metadata-token-ttl-seconds: 300"},
                                       .method = "PUT",
                                       .patience_seconds = patience});
  if (session.failure == HttpReply::kUnreachable) return std::nullopt;
  HttpRequest request{.url = root + "meta-data/iam/security-credentials/",
                      .patience_seconds = patience};
  const std::string token(Trimmed(session.body));
  if (session.ok() && FitsHeader(token)) {
    request.headers = {"x-aws-ec2-metadata-token: " + token};
  } else if (IsSwitchedOn("AWS_EC2_METADATA_V1_DISABLED", profile["ec2_metadata_v1_disabled"])) {
    return std::nullopt;
  }
  const HttpReply role = http.Send(request);
  if (!role.ok() || !RE2::FullMatch(Trimmed(role.body), R"([\w+=,.@-]+)")) return std::nullopt;
  request.url += Trimmed(role.body);
  const KeyServer metadata{"cannot get the keys of the instance's role",
                           "check the instance profile, or give other keys", token, KeysInMetadata};
  return metadata.Ask(http, request, /*attempts=*/3);
}

}  // namespace tezlens

#include "src/remote/glue_client.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "parsers/text.h"
#include "rules/units.h"
#include "src/remote/environment.h"

namespace tezlens {
namespace {

AwsAddress AddressOfGlue(const AwsSettings& settings) {
  if (!settings.region.empty()) return AddressOfService(settings, "glue", settings.region);
  throw Error("cannot tell which Glue catalog is meant", "each region has its own, and none is set",
              "add --region, or set AWS_REGION", kExitUsage);
}

/// The code may follow a namespace and '#', and be followed by ':' and a URL.
std::string GlueCodeOf(const HttpReply& reply, const JsonView& body) {
  std::string code;
  RE2::FullMatch(FirstOf({body["__type"].text(), reply.Header("x-amzn-errortype")}),
                 R"((?:[^#:]*#)?(\w+)(?::.*)?)", &code);
  return code;
}

std::string GlueRemedyFor(const std::string& code, const std::string& operation) {
  if (code == "EntityNotFoundException")
    return "check --table, which takes DATABASE.TABLE, and --region";
  if (code == "AccessDeniedException")
    return "get glue:" + operation + " on the table, in Lake Formation too if that governs it";
  if (GlueClient::IsPassing(code)) return "run it again later, or with fewer --connections";
  return "check the keys with `aws sts get-caller-identity`, and --region";
}

}  // namespace

GlueClient::GlueClient(const S3Options& options)
    : settings_(ResolveAwsSettings(options)),
      address_(AddressOfGlue(settings_)),
      credentials_(settings_),
      http_(settings_.ca_bundle, options.proxy),
      retries_(settings_.attempts) {}

bool GlueClient::IsPassing(const std::string& code) {
  return code.starts_with("Throttl") || code == "InternalServiceException" ||
         code == "OperationTimeoutException" || code == "ConcurrentModificationException";
}

JsonView GlueClient::Call(const std::string& operation, const std::string& request,
                          const std::string& what) {
  const AwsCall call{.service = "glue",
                     .method = "POST",
                     .headers = {{"content-type", "application/x-amz-json-1.1"},
                                 {"x-amz-target", "AWSGlue." + operation}},
                     .body = request};
  for (int attempt = 1;; ++attempt) {
    const AwsKeys keys = credentials_.Get();
    const HttpReply reply = http_.Send(SignedRequest(address_, call, keys));
    retries_.Note(reply);
    JsonView body = JsonView::Parse(reply.body);
    if (reply.ok() && body) return body;
    const std::string code = GlueCodeOf(reply, body);
    if (Contains(code, "Token") && attempt <= attempts() && credentials_.Replace(keys)) continue;
    const std::string message = FirstOf({body["Message"].text(), body["message"].text()});
    Refusal refusal{fmt::format("HTTP {}{}", reply.status,
                                code.empty() ? "" : fmt::format(" {}: {}", code, message)),
                    GlueRemedyFor(code, operation),
                    reply.ok() || MayPass(reply.status) || IsPassing(code) ? Refusal::kMayPass
                                                                           : Refusal::kFinal};
    if (reply.failure != HttpReply::kNone) refusal = RefusalOfFailure(reply, "--region");
    if (refusal.kind == Refusal::kMayPass && retries_.Again(attempt)) continue;
    refusal.cause = fmt::format("{} ({}, {})", Redacted(refusal.cause, {keys.secret, keys.token}),
                                address_.host, Counted(attempt, "try", "tries"));
    throw GlueError(what, refusal, code);
  }
}

}  // namespace tezlens

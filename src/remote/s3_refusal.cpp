#include "src/remote/s3_refusal.h"

#include <fmt/core.h>

#include <pugixml.hpp>

#include "parsers/text.h"
#include "src/remote/environment.h"

namespace tezlens {
namespace {

std::string S3RemedyFor(const std::string& code, long status, bool of_listing) {
  if (code == "InvalidAccessKeyId") return "check AWS_ACCESS_KEY_ID or the profile, and --endpoint";
  if (code == "SignatureDoesNotMatch") return "check AWS_SECRET_ACCESS_KEY or the profile's secret";
  if (code == "RequestTimeTooSkewed") return "set this machine's clock";
  if (code == "NoSuchBucket") return "check the bucket's name, and --endpoint";
  if (code == "NoSuchKey") return "run it again; it was deleted after it was listed";
  if (code == "InvalidObjectState") return "restore it from its archive: aws s3api restore-object";
  if (Contains(code, "Token"))
    return "renew the session, or name a profile with --profile, whose keys are renewed as needed";
  if (status == 403) {
    return fmt::format("get {} for these keys; add --requester-pays if the bucket is such a one",
                       of_listing ? "s3:ListBucket on the bucket"
                                  : "s3:GetObject, and kms:Decrypt if it is encrypted,");
  }
  return "check --endpoint and --region";
}

}  // namespace

S3Refusal S3RefusalOf(const HttpReply& reply, bool of_listing) {
  if (reply.failure != HttpReply::kNone) return {RefusalOfFailure(reply, "--endpoint")};
  pugi::xml_document document;
  document.load_buffer(reply.body.data(), reply.body.size());
  const pugi::xml_node error = document.child("Error");
  const std::string code = error.child_value("Code");
  const long status = reply.status;
  if (status / 100 == 2 && code.empty()) {
    return {{of_listing ? "the reply is not a whole ListObjectsV2 result"
                        : "the reply is not the range that was asked for",
             "check that --endpoint is an S3 API", Refusal::kMayPass}};
  }
  const std::string said = code.empty() ? "" : " " + code + ": " + error.child_value("Message");
  S3Refusal refusal{
      {fmt::format("HTTP {}{}", status, said), S3RemedyFor(code, status, of_listing)}};
  if (MayPass(status) || status == 200 || code == "RequestTimeout" || code.starts_with("Throttl") ||
      code == "RequestLimitExceeded" || code == "SlowDown") {
    refusal.kind = Refusal::kMayPass;
    refusal.remedy = "run it again later";
  } else if (code == "AccessDenied") {
    refusal.kind = Refusal::kDenied;
  }
  if (status / 100 == 3 || status == 400) {
    refusal.region = FirstOf({reply.Header("x-amz-bucket-region"), error.child_value("Region")});
    refusal.redirects = status == 301 || status == 302 || status == 307 ||
                        code == "IllegalLocationConstraintException" ||
                        (!refusal.region.empty() && refusal.kind != Refusal::kMayPass);
  }
  refusal.stale_keys = Contains(code, "Token") || code == "InvalidAccessKeyId";
  return refusal;
}

}  // namespace tezlens

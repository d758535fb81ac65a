#include "src/partitions/s3_store.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <pugixml.hpp>
#include <random>
#include <thread>

#include "parsers/listing/partition_name.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// Why a request gave no page.
struct Refusal {
  std::string cause;
  std::string remedy;
  bool may_pass = false;
  std::string region;  ///< Where the server says that the bucket is.
};

std::map<std::string, std::string> QueryOf(const ListRequest& request, const std::string& root) {
  std::map<std::string, std::string> query = {
      {"list-type", "2"}, {"encoding-type", "url"}, {"prefix", root + request.prefix}};
  if (request.one_level) query["delimiter"] = "/";
  if (!request.start_after.empty()) query["start-after"] = root + request.start_after;
  if (!request.token.empty()) query["continuation-token"] = request.token;
  return query;
}

/// Nothing unless the reply is a whole, well-formed answer to this request.
std::optional<ListPage> ParsePage(std::string& body, const ListRequest& request,
                                  const std::string& root) {
  pugi::xml_document document;
  if (!document.load_buffer_inplace(body.data(), body.size())) return std::nullopt;
  const pugi::xml_node result = document.child("ListBucketResult");
  const std::string_view truncated = result.child_value("IsTruncated");
  ListPage page;
  if (truncated == "true") page.next_token = result.child_value("NextContinuationToken");
  if (truncated != "false" && page.next_token.empty()) return std::nullopt;

  const bool encoded = std::string_view(result.child_value("EncodingType")) == "url";
  const std::string prefix = root + request.prefix;
  bool sound = true;
  const auto relative = [&](const char* text) {
    std::string key = encoded ? DecodeS3Key(text) : text;
    sound = sound && key.starts_with(prefix);
    return key.erase(0, root.size());
  };
  for (const pugi::xml_node object : result.children("Contents")) {
    page.objects.push_back({relative(object.child_value("Key")),
                            std::max<int64_t>(object.child("Size").text().as_llong(), 0)});
    const size_t slash = page.objects.back().path.find('/', request.prefix.size());
    // Some servers give a child's marker as an object, where S3 folds it into a prefix.
    if (request.one_level && slash != std::string::npos) {
      page.directories.push_back(page.objects.back().path.substr(0, slash + 1));
      page.objects.pop_back();
    }
  }
  for (const pugi::xml_node folded : result.children("CommonPrefixes")) {
    for (const pugi::xml_node child : folded.children("Prefix")) {
      std::string directory = relative(child.child_value());
      sound = sound && directory.ends_with('/');
      if (directory != request.prefix) page.directories.push_back(std::move(directory));
    }
  }
  return sound ? std::optional(std::move(page)) : std::nullopt;
}

std::string RemedyFor(std::string_view code, long status) {
  if (code == "InvalidAccessKeyId") return "check AWS_ACCESS_KEY_ID or the profile, and --endpoint";
  if (code == "SignatureDoesNotMatch") return "check AWS_SECRET_ACCESS_KEY or the profile's secret";
  if (code == "RequestTimeTooSkewed") return "set this machine's clock";
  if (code == "NoSuchBucket") return "check the bucket's name, and --endpoint";
  if (code.find("Token") != std::string_view::npos) {
    return "renew the session: eval \"$(aws configure export-credentials --format env)\"";
  }
  if (status == 403) {
    return "get s3:ListBucket on the bucket for these keys; add --requester-pays if it is such a "
           "one";
  }
  if (status >= 500 || status == 429) return "run it again later, or with fewer --threads";
  return "check --endpoint and --region";
}

Refusal RefusalOf(const HttpReply& reply) {
  switch (reply.failure) {
    case HttpReply::kUnreachable:
      return {reply.failure_text, "check --endpoint; behind a proxy, add --proxy", true};
    case HttpReply::kUntrusted:
      return {reply.failure_text,
              "name the authority of the server's certificate with --ca-bundle"};
    case HttpReply::kInterrupted:
      return {reply.failure_text, "check the network and --endpoint, and run it again", true};
    case HttpReply::kNone:
      break;
  }
  if (reply.status == 200) {
    return {"the reply is not a whole ListObjectsV2 result", "check that --endpoint is an S3 API",
            true};
  }
  pugi::xml_document document;
  document.load_buffer(reply.body.data(), reply.body.size());
  const pugi::xml_node error = document.child("Error");
  const std::string code = error.child_value("Code");
  const std::string said = code.empty() ? "" : " " + code + ": " + error.child_value("Message");
  Refusal refusal{fmt::format("HTTP {}{}", reply.status, said), RemedyFor(code, reply.status)};
  if ((reply.status >= 500 && reply.status != 501) || reply.status == 429 || reply.status == 408 ||
      code == "RequestTimeout") {
    refusal.may_pass = true;
  }
  if (reply.status / 100 == 3 || reply.status == 400) {
    refusal.region =
        reply.bucket_region.empty() ? error.child_value("Region") : reply.bucket_region;
  }
  return refusal;
}

/// Doubles from 100 ms to at most 20 s. The jitter keeps parallel listings from returning at once.
void BackOff(int attempt) {
  const int ceiling = std::min(50 << std::min(attempt, 10), 20000);
  std::random_device random;
  const int pause = std::uniform_int_distribution(ceiling / 2, ceiling)(random);
  std::this_thread::sleep_for(std::chrono::milliseconds(pause));
}

}  // namespace

S3Store::S3Store(const Location& location, S3Settings settings)
    : location_(location),
      settings_(std::move(settings)),
      http_(settings_.ca_bundle, settings_.proxy),
      address_(AddressOf(location.authority, settings_.endpoint, settings_.region)) {}

S3Address S3Store::address() {
  const std::lock_guard lock(mutex_);
  return address_;
}

void S3Store::MoveTo(const std::string& region) {
  const std::lock_guard lock(mutex_);
  address_ = AddressOf(location_.authority, settings_.endpoint, region);
}

Error S3Store::Failure(const std::string& cause, const std::string& remedy) const {
  // A server may quote the request back.
  std::string told = cause;
  for (const std::string& secret : {settings_.credentials.secret, settings_.credentials.token}) {
    if (secret.size() >= 8) RE2::GlobalReplace(&told, RE2::QuoteMeta(secret), "***");
  }
  return {"cannot list " + location_.url(), told.substr(0, 600), remedy};
}

ListPage S3Store::List(const ListRequest& request) {
  const std::string root = location_.key_prefix();
  bool redirected = false;
  for (int attempt = 1;; ++attempt) {
    const S3Address asked = address();
    CountCall();
    HttpReply reply =
        http_.Get(SignedGet(asked, QueryOf(request, root), settings_, std::time(nullptr)));
    if (reply.failure != HttpReply::kUnreachable) has_replied_ = true;
    if (reply.failure == HttpReply::kNone && reply.status == 200) {
      if (std::optional<ListPage> page = ParsePage(reply.body, request, root))
        return std::move(*page);
    }
    const Refusal refusal = RefusalOf(reply);
    const int attempts = has_replied_ ? settings_.attempts : settings_.first_connect_attempts;
    if (!redirected && !refusal.region.empty() && refusal.region != asked.region) {
      MoveTo(refusal.region);
      redirected = true;
    } else if (refusal.may_pass && attempt < attempts) {
      BackOff(attempt);
    } else {
      throw Failure(
          fmt::format("{} ({}, {})", refusal.cause, asked.host, Counted(attempt, "try", "tries")),
          refusal.remedy);
    }
  }
}

}  // namespace tezlens

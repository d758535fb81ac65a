#include "src/remote/s3_store.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <pugixml.hpp>

#include "parsers/listing/partition_name.h"
#include "rules/units.h"
#include "src/format/time.h"
#include "src/remote/environment.h"
#include "src/remote/s3_refusal.h"

namespace tezlens {
namespace {

constexpr size_t kParallelObjects = 64;

std::map<std::string, std::string> QueryOf(const ListRequest& request, const std::string& root) {
  std::map<std::string, std::string> query = {
      {"list-type", "2"}, {"encoding-type", "url"}, {"prefix", root + request.prefix}};
  if (request.one_level) query["delimiter"] = "/";
  if (!request.start_after.empty()) query["start-after"] = root + request.start_after;
  if (!request.token.empty()) query["continuation-token"] = request.token;
  return query;
}

/// Nothing unless the reply is a whole, well-formed answer to this request.
std::optional<ListPage> ParsePage(const std::string& body, const ListRequest& request,
                                  const std::string& root) {
  pugi::xml_document document;
  if (!document.load_buffer(body.data(), body.size())) return std::nullopt;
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
    if (request.stamps) {
      page.objects.back().modified_ms = ParseIsoTime(object.child_value("LastModified"));
      page.objects.back().version = object.child_value("ETag");
    }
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

/// Where in its object the body of a reply lies. Nothing if it holds no object.
std::optional<FilePart> PartIn(const HttpReply& reply) {
  static const RE2 kRange(R"(bytes (\d{1,18})-\d+/(\d{1,18}))");
  FilePart part{.file_size = reply.ContentLength(), .version = reply.Header("etag")};
  if (reply.status == 200) return part;
  uint64_t size = 0;
  if (reply.status != 206 ||
      !RE2::FullMatch(reply.Header("content-range"), kRange, &part.offset, &size)) {
    return std::nullopt;
  }
  part.file_size = size;
  return part;
}

/// Servers differ on whether an ETag has its quotes in a listing.
std::string Unquoted(std::string etag) {
  std::erase(etag, '"');
  return etag;
}

}  // namespace

S3Store::S3Store(const Location& location, const S3Options& options)
    : location_(location),
      settings_(ResolveAwsSettings(options)),
      address_(AddressOfBucket(settings_, location.authority, settings_.RegionOrDefault())),
      credentials_(settings_),
      http_(settings_.ca_bundle, options.proxy),
      retries_(settings_.attempts) {}

AwsAddress S3Store::address() {
  const std::lock_guard lock(mutex_);
  return address_;
}

void S3Store::MoveTo(const std::string& region) {
  const std::lock_guard lock(mutex_);
  address_ = AddressOfBucket(settings_, location_.authority, region);
}

std::string S3Store::AskRegion(const AwsAddress& asked, const AwsKeys& keys) {
  CountCall();
  return http_.Send(SignedRequest(asked, {.service = "s3", .method = "HEAD"}, keys))
      .Header("x-amz-bucket-region");
}

std::unique_ptr<HttpTransfer> S3Store::Send(AwsCall call, const std::string& what,
                                            const Accept& accept) {
  call.service = "s3";
  if (settings_.options.requester_pays) call.headers["x-amz-request-payer"] = "requester";
  bool redirected = false;
  int renewals = 0;
  for (int attempt = 1;; ++attempt) {
    const AwsAddress asked = address();
    AwsKeys keys;
    S3Refusal refusal;
    try {
      keys = credentials_.Get();
      CountCall();
      std::unique_ptr<HttpTransfer> transfer = http_.Start(SignedRequest(asked, call, keys));
      retries_.Note(transfer->reply());
      if (accept(*transfer)) return transfer;
      refusal = S3RefusalOf(transfer->Finish(), /*of_listing=*/call.path.empty());
      if (refusal.stale_keys && ++renewals <= 3 && credentials_.Replace(keys)) continue;
    } catch (const Error& error) {
      throw RemoteError(what, {fmt::format("{}: {}", error.what(), error.cause()), error.remedy()});
    }
    if (refusal.redirects && !std::exchange(redirected, true)) {
      const std::string region = refusal.region.empty() ? AskRegion(asked, keys) : refusal.region;
      if (!region.empty()) {
        MoveTo(region);
        continue;
      }
    }
    if (refusal.kind == Refusal::kMayPass && retries_.Again(attempt)) continue;
    refusal.cause = fmt::format("{} ({}, {})", Redacted(refusal.cause, {keys.secret, keys.token}),
                                asked.host, Counted(attempt, "try", "tries"));
    throw RemoteError(what, refusal);
  }
}

std::string S3Store::UrlOf(const std::string& path) const { return location_.url() + "/" + path; }

ListPage S3Store::List(const ListRequest& request) {
  const std::string root = location_.key_prefix();
  std::optional<ListPage> page;
  Send({.query = QueryOf(request, root)},
       "cannot list " + (request.prefix.empty() ? location_.url() : UrlOf(request.prefix)),
       [&](HttpTransfer& transfer) {
         if (transfer.Finish().ok()) page = ParsePage(transfer.reply().body, request, root);
         return page.has_value();
       });
  return std::move(*page);
}

std::optional<ListedObject> S3Store::Find(const std::string& path) {
  std::optional<ListedObject> object;
  // Unlike a HEAD, this is told why it is refused.
  Send({.path = location_.key_prefix() + path, .headers = {{"range", "bytes=0-0"}}},
       "cannot read " + UrlOf(path), [&](HttpTransfer& transfer) {
         const HttpReply& reply = transfer.reply();
         if (const std::optional<FilePart> part = PartIn(reply)) {
           object = {.path = path,
                     .size = static_cast<int64_t>(part->file_size.value_or(0)),
                     .version = part->version};
         } else if (reply.status == 416) {
           object = {.path = path};
         }
         return object || reply.status == 404;
       });
  return object;
}

FilePart S3Store::Get(const ListedObject& object, uint64_t offset, const std::string& version) {
  AwsCall call{.path = location_.key_prefix() + object.path};
  if (offset > 0) call.headers["range"] = fmt::format("bytes={}-", offset);
  if (!version.empty()) call.headers["if-match"] = version;
  std::optional<FilePart> part;
  std::unique_ptr<HttpTransfer> transfer =
      Send(call, "cannot read " + UrlOf(object.path), [&](HttpTransfer& each) {
        part = PartIn(each.reply());
        return (part && part->offset <= offset) || each.reply().status == 412;
      });
  if (!part || (!version.empty() && !part->version.empty() && part->version != version))
    throw ReplacedMeanwhile(UrlOf(object.path));
  // A reply that calls a part of the listed object whole is not believed.
  if (part->file_size &&
      (part->version.empty() || Unquoted(part->version) == Unquoted(object.version)))
    part->file_size = std::max<uint64_t>(*part->file_size, object.size);
  part->transfer = std::move(transfer);
  return std::move(*part);
}

RemoteFile S3Store::FileOf(const ListedObject& object) {
  return {
      .url = UrlOf(object.path),
      .size = static_cast<uint64_t>(object.size),
      .stamp = FirstOf({Unquoted(object.version),
                        object.modified_ms ? std::to_string(*object.modified_ms) : ""}),
      .ask = [this, object](uint64_t offset,
                            const std::string& version) { return Get(object, offset, version); },
      .attempts = retries_.attempts(),
      .parallel = kParallelObjects};
}

}  // namespace tezlens

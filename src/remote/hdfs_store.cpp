#include "src/remote/hdfs_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace tezlens {
namespace {

constexpr size_t kParallelHdfsFiles = 16;

ListedObject ObjectOf(const std::string& path, const JsonView& status) {
  const bool folder = status["type"].text() == "DIRECTORY";
  return {.path = folder && !path.empty() ? path + "/" : path,
          .size = std::max<int64_t>(status["length"].number().value_or(0), 0),
          .modified_ms = status["modificationTime"].number(),
          .version = std::to_string(status["fileId"].number().value_or(0))};
}

/// Why the address that a NameNode gave is not asked, if it is not. It may hold a token, so it is
/// never printed.
std::optional<Refusal> RefusalOfDataNode(const std::string& name_node, const std::string& url) {
  const std::string data_node = OriginOf(url);
  if (data_node.empty()) return Refusal{"it redirects to no web address", "check the server"};
  if (!name_node.starts_with("https:") || data_node.starts_with("https:")) return std::nullopt;
  return Refusal{"it redirects from HTTPS to " + data_node,
                 "turn HTTPS on for the DataNodes, or use webhdfs://"};
}

}  // namespace

HdfsStore::HdfsStore(Location location, std::vector<std::string> name_nodes,
                     const S3Options& options)
    : location_(std::move(location)), http_(options), name_nodes_(std::move(name_nodes)) {}

HdfsStore::~HdfsStore() {
  if (!token_ || token_->empty()) return;
  try {
    const Parameters cancel = {{"op", "CANCELDELEGATIONTOKEN"}, {"token", *token_}};
    http_.Start({.url = name_nodes_.active() + "/webhdfs/v1/?" + QueryString(cancel),
                 .method = "PUT",
                 .patience_seconds = 5});
  } catch (...) {
    // It runs out by itself.
  }
}

std::string HdfsStore::UrlOf(const std::string& path) const { return location_.url() + "/" + path; }

std::string HdfsStore::RequestUrl(const std::string& server, const std::string& path,
                                  const Parameters& parameters) const {
  std::string whole = location_.key_prefix() + path;
  if (whole.ends_with('/')) whole.pop_back();
  return fmt::format("{}/webhdfs/v1/{}?{}", server, UrlEncodedPath(whole), QueryString(parameters));
}

JsonView HdfsStore::Call(const std::string& what, const std::string& path,
                         const Parameters& parameters, const char* key, bool allowed) {
  JsonView answer;
  name_nodes_.Ask(what, [&](const std::string& server) -> std::optional<Refusal> {
    CountCall();
    const HttpReply reply = http_.Start({RequestUrl(server, path, parameters)})->Finish();
    name_nodes_.retries().Note(reply);
    if (reply.ok()) answer = JsonView::Parse(reply.body)[key];
    if (answer || (allowed && reply.status == 400)) return std::nullopt;
    return HadoopRefusalOf(reply);
  });
  return answer;
}

ListPage HdfsStore::List(const ListRequest& request) {
  const std::string what =
      "cannot list " + (request.prefix.empty() ? location_.url() : UrlOf(request.prefix));
  std::string after = request.token;
  if (after.empty() && !request.start_after.empty())
    after = request.start_after.substr(request.prefix.size());
  JsonView batch;
  JsonView statuses;
  try {
    if (lists_in_batches_) {
      Parameters parameters = {{"op", "LISTSTATUS_BATCH"}};
      if (!after.empty()) parameters["startAfter"] = after;
      batch = Call(what, request.prefix, parameters, "DirectoryListing", after.empty());
      statuses = batch["partialListing"]["FileStatuses"];
    }
    if (!batch) {
      // Before Hadoop 2.9, a folder is listed whole.
      statuses = Call(what, request.prefix, {{"op", "LISTSTATUS"}}, "FileStatuses");
      lists_in_batches_ = false;
    }
  } catch (const RemoteError& error) {
    // A running job may remove a directory after its parent was listed.
    if (error.kind() == Refusal::kMissing && !request.prefix.empty()) return {};
    throw;
  }
  ListPage page;
  for (const JsonView& status : statuses["FileStatus"].items()) {
    after = status["pathSuffix"].text();
    if (after.empty()) throw RemoteError(what, {"it is a file", "give the table's folder"});
    ListedObject object = ObjectOf(request.prefix + after, status);
    if (object.path.ends_with('/')) {
      page.directories.push_back(std::move(object.path));
    } else {
      page.objects.push_back(std::move(object));
    }
  }
  const bool more = batch["remainingEntries"].number() > 0;
  if (!statuses || (more && after.empty()))
    throw RemoteError(what, {"the reply is not a whole listing", "check the server"});
  if (more) page.next_token = after;
  return page;
}

std::optional<ListedObject> HdfsStore::Find(const std::string& path) {
  try {
    return ObjectOf(
        path, Call("cannot read " + UrlOf(path), path, {{"op", "GETFILESTATUS"}}, "FileStatus"));
  } catch (const RemoteError& error) {
    if (error.kind() == Refusal::kMissing) return std::nullopt;
    throw;
  }
}

std::string HdfsStore::DelegationToken() {
  const std::lock_guard lock(token_mutex_);
  const std::string server = name_nodes_.active();
  if (!token_ && http_.UsesKerberos(server)) {
    const HttpReply reply = http_.Start({server + "/webhdfs/v1/?op=GETDELEGATIONTOKEN"})->Finish();
    token_ = JsonView::Parse(reply.body)["Token"]["urlString"].text();
  }
  return token_.value_or("");
}

FilePart HdfsStore::Open(const ListedObject& object, uint64_t offset, const std::string& version) {
  const std::string url = UrlOf(object.path);
  // A NameNode refuses an offset from the listed size on, although an open file may be longer.
  FilePart part{.offset = std::min<uint64_t>(offset, std::max<int64_t>(object.size - 1, 0)),
                .version = object.version};
  const std::string token = DelegationToken();
  std::string failed_node;
  name_nodes_.Ask("cannot read " + url, [&](const std::string& server) -> std::optional<Refusal> {
    Parameters parameters = {{"op", "OPEN"}, {"offset", std::to_string(part.offset)}};
    // Only for one try, as that DataNode may hold the only copy.
    const bool excludes = !failed_node.empty();
    if (excludes) parameters["excludedatanodes"] = std::exchange(failed_node, "");
    if (!token.empty()) parameters["delegation"] = token;
    CountCall();
    const HttpRequest request{RequestUrl(server, object.path, parameters)};
    part.transfer = token.empty() ? http_.Start(request) : http_.StartAnonymous(request);
    name_nodes_.retries().Note(part.transfer->reply());
    std::string data_node;
    if (part.transfer->reply().status == 307) {
      const std::string location = part.transfer->reply().Header("location");
      if (std::optional<Refusal> refusal = RefusalOfDataNode(server, location)) return refusal;
      data_node = HostOf(location);
      part.transfer.reset();
      part.transfer = http_.StartAnonymous({location});
      name_nodes_.retries().Note(part.transfer->reply());
    }
    if (part.transfer->reply().status == 200) return std::nullopt;
    Refusal refusal = HadoopRefusalOf(part.transfer->Finish());
    refusal.cause = Redacted(refusal.cause, {token});
    if (!data_node.empty()) refusal.cause = "the DataNode " + data_node + ": " + refusal.cause;
    if (refusal.kind == Refusal::kFinal && (excludes || !data_node.empty()))
      refusal.kind = Refusal::kMayPass;
    if (!excludes) failed_node = data_node;
    return refusal;
  });
  // Asked after the file was opened, this shows that the open file is the one that was begun.
  if (!version.empty()) {
    const std::optional<ListedObject> now = Find(object.path);
    if (!now || now->version != version) throw ReplacedMeanwhile(url);
  }
  if (const std::optional<uint64_t> length = part.transfer->reply().ContentLength())
    part.file_size = std::max<uint64_t>(part.offset + *length, object.size);
  return part;
}

RemoteFile HdfsStore::FileOf(const ListedObject& object) {
  return {
      .url = UrlOf(object.path),
      .size = static_cast<uint64_t>(object.size),
      .stamp = fmt::format("{}:{}", object.modified_ms.value_or(0), object.version),
      .ask = [this, object](uint64_t offset,
                            const std::string& version) { return Open(object, offset, version); },
      .parallel = kParallelHdfsFiles};
}

}  // namespace tezlens

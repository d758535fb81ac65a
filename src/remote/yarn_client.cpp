#include "src/remote/yarn_client.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr const char* kAcceptJson = "Accept: application/json";
constexpr size_t kParallelNodeFiles = 4;

YarnApplication ApplicationOf(const JsonView& app) {
  return {app["id"].text(),
          app["applicationType"].text(),
          app["user"].text(),
          app["state"].text(),
          app["logAggregationStatus"].text(),
          app["startedTime"].number().value_or(0),
          app["finishedTime"].number().value_or(0)};
}

/// Takes the header that a NodeManager puts before a log, and returns the length that it states.
std::optional<uint64_t> TakeLogHeader(HttpTransfer& transfer) {
  constexpr size_t kLongestHeader = 4096;
  std::string header;
  for (char byte = 0; !header.ends_with("\nLogContents:\n"); header += byte) {
    if (header.size() == kLongestHeader || transfer.Read(&byte, 1) == 0) return std::nullopt;
  }
  uint64_t length = 0;
  if (!RE2::PartialMatch(header, R"(\nLogLength:(\d{1,18})\n)", &length)) return std::nullopt;
  return length;
}

/// A NodeManager that no longer has a log says so, or points to the history server.
bool IsGoneFromNode(const HttpReply& reply) { return reply.status == 404 || reply.status == 307; }

}  // namespace

YarnClient::YarnClient(std::vector<std::string> resource_managers, const S3Options& options)
    : http_(options), resource_managers_(std::move(resource_managers)) {}

JsonView YarnClient::Call(const std::string& what, const std::string& path,
                          const std::string& key) {
  JsonView answer;
  resource_managers_.Ask(what, [&](const std::string& server) -> std::optional<Refusal> {
    const HttpReply reply =
        http_.Start({server + "/ws/v1/cluster/" + path, {kAcceptJson}})->Finish();
    resource_managers_.retries().Note(reply);
    answer = reply.ok() ? JsonView::Parse(reply.body) : JsonView();
    for (const auto& [name, value] : answer.members()) {
      if (name == key) return std::nullopt;
    }
    if (reply.status != 307 && !(reply.ok() && Contains(reply.body, "standby")))
      return HadoopRefusalOf(reply);
    const std::string active = OriginOf(reply.Header("location"));
    if (active.starts_with("https:") || (!active.empty() && !server.starts_with("https:")))
      resource_managers_.Learn(active);
    return Refusal{"it is a standby", "check that a ResourceManager is active", Refusal::kMayPass};
  });
  return answer;
}

std::optional<YarnApplication> YarnClient::Find(const std::string& id) {
  try {
    return ApplicationOf(Call("cannot ask YARN about " + id, "apps/" + id, "app")["app"]);
  } catch (const RemoteError& error) {
    if (error.kind() == Refusal::kMissing) return std::nullopt;
    throw;
  }
}

std::vector<YarnApplication> YarnClient::List() {
  const JsonView reply =
      Call("cannot list YARN's applications", "apps?deSelects=resourceRequests", "apps");
  std::vector<YarnApplication> applications;
  for (const JsonView& app : reply["apps"]["app"].items())
    applications.push_back(ApplicationOf(app));
  return applications;
}

std::vector<AmContainer> YarnClient::AmContainersOf(const std::string& id) {
  const JsonView reply =
      Call("cannot ask YARN about " + id, "apps/" + UrlEncoded(id) + "/appattempts", "appAttempts");
  const std::string scheme = active().starts_with("https:") ? "https://" : "http://";
  std::vector<AmContainer> containers;
  for (const JsonView& attempt : reply["appAttempts"]["appAttempt"].items()) {
    std::string address = attempt["nodeHttpAddress"].text();
    RE2::Replace(&address, "^https?://", "");
    AmContainer container{attempt["containerId"].text(), OriginOf(scheme + address)};
    if (container.id.starts_with("container_") && !container.node_manager.empty())
      containers.push_back(std::move(container));
  }
  return containers;
}

std::vector<RemoteFile> YarnClient::FilesOf(const AmContainer& container) {
  std::unique_ptr<HadoopServers>& known = nodes_[container.node_manager];
  if (!known) known = std::make_unique<HadoopServers>(std::vector{container.node_manager});
  HadoopServers& node = *known;
  const std::string url = fmt::format("{}/ws/v1/node/containers/{}/logs", container.node_manager,
                                      UrlEncoded(container.id));
  JsonView listing;
  node.Ask("cannot list the logs of " + container.id, [&](const auto&) -> std::optional<Refusal> {
    const HttpReply reply = http_.Start({url, {kAcceptJson}})->Finish();
    node.retries().Note(reply);
    if (reply.ok()) listing = JsonView::Parse(reply.body);
    // Jersey writes an empty list as null.
    if (listing || (reply.ok() && Trimmed(reply.body) == "null") || IsGoneFromNode(reply))
      return std::nullopt;
    return HadoopRefusalOf(reply);
  });
  std::vector<RemoteFile> files;
  if (const JsonView wrapped = listing["containerLogsInfo"]) listing = wrapped;
  for (const JsonView& logs : listing.items()) {
    if (logs["logAggregationType"].text() == "AGGREGATED") continue;
    for (const JsonView& log : logs["containerLogInfo"].items()) {
      const auto size =
          static_cast<uint64_t>(std::max<int64_t>(log["fileSize"].number().value_or(0), 0));
      if (size == 0) continue;
      RemoteFile file{.url = url + "/" + UrlEncoded(log["fileName"].text()),
                      .size = size,
                      .parallel = kParallelNodeFiles};
      // A NodeManager has no offset. Its logs only grow, so a break is mended from the start.
      file.ask = [this, &node, at = file.url, size](uint64_t, const std::string&) {
        return OpenOnNode(node, at, size);
      };
      files.push_back(std::move(file));
    }
  }
  return files;
}

FilePart YarnClient::OpenOnNode(HadoopServers& node, const std::string& url, uint64_t listed_size) {
  FilePart part;
  node.Ask("cannot read " + url, [&](const auto&) -> std::optional<Refusal> {
    part.transfer = http_.Start({url});
    node.retries().Note(part.transfer->reply());
    if (part.transfer->reply().status == 200) part.file_size = TakeLogHeader(*part.transfer);
    if (part.file_size) return std::nullopt;
    if (!IsGoneFromNode(part.transfer->reply())) return HadoopRefusalOf(part.transfer->Finish());
    return Refusal{"it has left the node since it was listed",
                   "run it again, to read the aggregated logs"};
  });
  if (part.file_size < listed_size) throw ReplacedMeanwhile(url);
  return part;
}

void YarnClient::AddSettingsTo(HadoopConf& conf) {
  const auto ask = [&](const std::string& server) -> std::optional<Refusal> {
    const HttpReply reply = http_.Start({server + "/conf"})->Finish();
    resource_managers_.retries().Note(reply);
    if (reply.failure != HttpReply::kNone || MayPass(reply.status)) return HadoopRefusalOf(reply);
    if (reply.ok()) conf.AddFromServer(reply.body);
    return std::nullopt;
  };
  resource_managers_.Ask("cannot ask YARN for its settings", ask);
}

}  // namespace tezlens

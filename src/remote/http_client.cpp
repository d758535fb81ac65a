#include "src/remote/http_client.h"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parsers/listing/partition_name.h"
#include "parsers/text.h"
#include "src/ingest/live.h"
#include "src/remote/libcurl.h"

namespace tezlens {
namespace {

constexpr size_t kPortion = 64 << 10;
constexpr size_t kLargestBody = 64 << 20;
const LazyRE2 kHttpUrl = {
    R"((?s)((?i:https?))(://([\w.-]+|\[[\da-fA-F:.]+\])(?::\d{1,5})?)(?:[/?].*)?)"};

size_t TakeHeader(const char* data, size_t /*one*/, size_t size, void* reply) {
  auto& headers = static_cast<HttpReply*>(reply)->headers;
  const std::string_view line(data, size);
  // A proxy's reply, or a 100, may have come first.
  if (line.starts_with("HTTP/")) {
    headers.clear();
  } else if (const size_t colon = line.find(':'); colon != kNpos) {
    std::string& value = headers[AsciiLower(line.substr(0, colon))];
    value.append(value.empty() ? "" : "\n").append(Trimmed(line.substr(colon + 1)));
  }
  return size;
}

/// libcurl knows only the place of the system that it was built for, and the portable archive
/// carries it to others. Empty if there is none.
std::string SystemCertificates() {
  for (const char* bundle : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Alpine
           "/etc/pki/tls/certs/ca-bundle.crt",                   // Red Hat, Amazon Linux
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, newer Red Hat
           "/etc/ssl/ca-bundle.pem",                             // SUSE
       }) {
    if (access(bundle, R_OK) == 0) return bundle;
  }
  return "";
}

HttpReply::Failure FailureOf(CURLcode code) {
  switch (code) {
    case CURLE_OK:
      return HttpReply::kNone;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
      return HttpReply::kUnreachable;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return HttpReply::kUntrusted;
    default:
      return HttpReply::kInterrupted;
  }
}

}  // namespace

std::string HttpReply::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::optional<uint64_t> HttpReply::ContentLength() const {
  static const RE2 kNumber(R"((\d{1,18}))");
  uint64_t length = 0;
  if (!RE2::FullMatch(Header("content-length"), kNumber, &length)) return std::nullopt;
  return length;
}

/// Only libcurl's multi interface lets the reader set the pace. It keeps the open sockets.
struct HttpTransfer::Connection {
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{Curl().multi_init(), Curl().multi_cleanup};
  std::unique_ptr<CURL, void (*)(CURL*)> easy{Curl().easy_init(), Curl().easy_cleanup};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{nullptr, Curl().slist_free_all};
  std::array<char, CURL_ERROR_SIZE> detail{};
};

HttpTransfer::HttpTransfer(HttpClient& client, const HttpRequest& request) : client_(client) {
  if (const std::lock_guard lock(client_.mutex_); !client_.idle_.empty()) {
    connection_ = std::move(client_.idle_.back());
    client_.idle_.pop_back();
  }
  if (!connection_) connection_ = std::make_unique<Connection>();
  if (!connection_->multi || !connection_->easy) throw std::bad_alloc();
  Configure(request);
  Curl().multi_add_handle(connection_->multi.get(), connection_->easy.get());
  Advance();
}

HttpTransfer::~HttpTransfer() {
  client_.curl_.multi_remove_handle(connection_->multi.get(), connection_->easy.get());
  client_.curl_.easy_reset(connection_->easy.get());
  const std::lock_guard lock(client_.mutex_);
  client_.idle_.push_back(std::move(connection_));
}

void HttpTransfer::Configure(const HttpRequest& request) {
  auto& headers = connection_->headers;
  headers.reset(Curl().slist_append(nullptr, "Expect:"));
  for (const std::string& header : request.headers) {
    headers.reset(Curl().slist_append(headers.release(), header.c_str()));
  }
  CURL* easy = connection_->easy.get();
  Curl().easy_setopt(easy, CURLOPT_URL, request.url.c_str());
  Curl().easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  Curl().easy_setopt(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  Curl().easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
  Curl().easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  if (request.method == "HEAD") {
    Curl().easy_setopt(easy, CURLOPT_NOBODY, 1L);
  } else if (request.method != "GET") {
    Curl().easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    Curl().easy_setopt(easy, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    Curl().easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request.body.c_str());
  }
  Curl().easy_setopt(easy, CURLOPT_PROXY, client_.proxy_.c_str());
  Curl().easy_setopt(easy, CURLOPT_NOPROXY, "");
  if (!client_.ca_bundle_.empty())
    Curl().easy_setopt(easy, CURLOPT_CAINFO, client_.ca_bundle_.c_str());
  Curl().easy_setopt(easy, CURLOPT_USERAGENT, "tezlens");
  Curl().easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  const long patience = request.patience_seconds;
  Curl().easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, std::min(patience, 10L));
  Curl().easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
  Curl().easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, patience);
  Curl().easy_setopt(easy, CURLOPT_BUFFERSIZE, static_cast<long>(kPortion));
  Curl().easy_setopt(easy, CURLOPT_WRITEFUNCTION, TakeBody);
  Curl().easy_setopt(easy, CURLOPT_WRITEDATA, this);
  Curl().easy_setopt(easy, CURLOPT_HEADERFUNCTION, TakeHeader);
  Curl().easy_setopt(easy, CURLOPT_HEADERDATA, &reply_);
  connection_->detail[0] = '\0';
  Curl().easy_setopt(easy, CURLOPT_ERRORBUFFER, connection_->detail.data());
}

size_t HttpTransfer::TakeBody(const char* data, size_t /*one*/, size_t size, void* transfer) {
  HttpTransfer& self = *static_cast<HttpTransfer*>(transfer);
  // From a fast server, libcurl would else take megabytes in one go.
  self.paused_ = self.arrived_.size() >= self.enough_;
  if (self.paused_) return CURL_WRITEFUNC_PAUSE;
  self.arrived_.append(data, size);
  return size;
}

void HttpTransfer::Advance() {
  CURLM* multi = connection_->multi.get();
  const size_t before = arrived_.size();
  enough_ = before + kPortion;
  if (std::exchange(paused_, false)) Curl().easy_pause(connection_->easy.get(), CURLPAUSE_CONT);
  while (!ended_) {
    int count = 0;
    if (StopRequested() || Curl().multi_perform(multi, &count) != CURLM_OK) {
      End(CURLE_ABORTED_BY_CALLBACK);
    } else if (const CURLMsg* message = Curl().multi_info_read(multi, &count)) {
      End(message->data.result);
    } else if (arrived_.size() > before) {
      break;
    } else {
      Curl().multi_poll(multi, nullptr, 0, /*timeout_ms=*/100, nullptr);
    }
  }
  Curl().easy_getinfo(connection_->easy.get(), CURLINFO_RESPONSE_CODE, &reply_.status);
}

void HttpTransfer::End(int code) {
  ended_ = true;
  const auto result = static_cast<CURLcode>(code);
  const char* detail = connection_->detail.data();
  reply_.failure = FailureOf(result);
  reply_.failure_text = *detail != '\0' ? detail : Curl().easy_strerror(result);
  curl_off_t connected_after = 0;
  Curl().easy_getinfo(connection_->easy.get(), CURLINFO_PRETRANSFER_TIME_T, &connected_after);
  if (result == CURLE_OPERATION_TIMEDOUT && connected_after == 0)
    reply_.failure = HttpReply::kUnreachable;
  long of_proxy = 0;
  Curl().easy_getinfo(connection_->easy.get(), CURLINFO_HTTP_CONNECTCODE, &of_proxy);
  if (result != CURLE_OK && of_proxy == 407) reply_.failure = HttpReply::kProxyLogin;
}

size_t HttpTransfer::Read(char* buffer, size_t size) {
  if (taken_ == arrived_.size()) {
    arrived_.clear();
    taken_ = 0;
    Advance();
  }
  const size_t count = arrived_.copy(buffer, size, taken_);
  taken_ += count;
  return count;
}

const HttpReply& HttpTransfer::Finish() {
  while (!ended_ && arrived_.size() <= kLargestBody) Advance();
  if (!ended_) End(CURLE_FILESIZE_EXCEEDED);
  if (taken_ < arrived_.size()) reply_.body = std::move(arrived_.erase(0, taken_));
  arrived_.clear();
  taken_ = 0;
  return reply_;
}

HttpClient::HttpClient(std::string ca_bundle, std::string proxy)
    : curl_(Curl()),
      ca_bundle_(ca_bundle.empty() ? SystemCertificates() : std::move(ca_bundle)),
      proxy_(std::move(proxy)) {
  curl_.global_init(CURL_GLOBAL_DEFAULT);
}

HttpClient::~HttpClient() {
  idle_.clear();
  curl_.global_cleanup();
}

std::unique_ptr<HttpTransfer> HttpClient::Start(const HttpRequest& request) {
  return std::make_unique<HttpTransfer>(*this, request);
}

std::string UrlEncoded(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, void (*)(void*)> encoded(
      Curl().easy_escape(nullptr, text.data(), static_cast<int>(text.size())), Curl().free);
  return encoded.get();
}

std::string UrlEncodedPath(std::string_view path) {
  static const RE2 kSlash("%2F");
  std::string encoded = UrlEncoded(path);
  RE2::GlobalReplace(&encoded, kSlash, "/");
  return encoded;
}

std::string QueryString(const std::map<std::string, std::string>& parameters) {
  std::string query;
  for (const auto& [name, value] : parameters) {
    query.append(query.empty() ? "" : "&").append(name).append("=").append(UrlEncoded(value));
  }
  return query;
}

std::string OriginOf(std::string_view url) {
  std::string scheme, rest;
  return RE2::FullMatch(url, *kHttpUrl, &scheme, &rest) ? AsciiLower(scheme) + rest : "";
}

std::string HostOf(std::string_view url) {
  std::string host;
  RE2::FullMatch(url, *kHttpUrl, nullptr, nullptr, &host);
  return host;
}

}  // namespace tezlens

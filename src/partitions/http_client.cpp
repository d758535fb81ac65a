#include "src/partitions/http_client.h"

#include <curl/curl.h>
#include <unistd.h>

#include <array>
#include <memory>

namespace tezlens {
namespace {

constexpr size_t kLargestBody = 64 << 20;

size_t PassOn(const char* data, size_t /*one*/, size_t size, void* receiver) {
  return (*static_cast<HttpClient::Receiver*>(receiver))({data, size}) ? size : 0;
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

HttpClient::HttpClient(std::string ca_bundle, std::string proxy)
    : ca_bundle_(ca_bundle.empty() ? SystemCertificates() : std::move(ca_bundle)),
      proxy_(std::move(proxy)) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

HttpClient::~HttpClient() {
  for (CURL* handle : idle_) curl_easy_cleanup(handle);
  curl_global_cleanup();
}

void* HttpClient::TakeHandle() {
  const std::lock_guard lock(mutex_);
  if (!idle_.empty()) {
    CURL* handle = idle_.back();
    idle_.pop_back();
    return handle;
  }
  CURL* handle = curl_easy_init();
  if (handle == nullptr) throw std::bad_alloc();
  curl_easy_setopt(handle, CURLOPT_PROXY, proxy_.c_str());
  if (!ca_bundle_.empty()) curl_easy_setopt(handle, CURLOPT_CAINFO, ca_bundle_.c_str());
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "tezlens");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, 60L);
  curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, PassOn);
  return handle;
}

HttpReply HttpClient::Get(const HttpRequest& request) {
  std::string body;
  HttpReply reply = Get(request, [&](std::string_view bytes) {
    if (body.size() + bytes.size() > kLargestBody) return false;
    body += bytes;
    return true;
  });
  reply.body = std::move(body);
  return reply;
}

HttpReply HttpClient::Get(const HttpRequest& request, Receiver receiver) {
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
  for (const std::string& header : request.headers) {
    headers.reset(curl_slist_append(headers.release(), header.c_str()));
  }
  HttpReply reply;
  std::array<char, CURL_ERROR_SIZE> detail{};
  CURL* handle = TakeHandle();
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &receiver);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = curl_easy_perform(handle);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);

  reply.failure = FailureOf(code);
  reply.failure_text = detail[0] != '\0' ? detail.data() : curl_easy_strerror(code);
  curl_off_t connected_after = 0;
  curl_easy_getinfo(handle, CURLINFO_PRETRANSFER_TIME_T, &connected_after);
  if (code == CURLE_OPERATION_TIMEDOUT && connected_after == 0)
    reply.failure = HttpReply::kUnreachable;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_header* region = nullptr;
  if (curl_easy_header(handle, "x-amz-bucket-region", 0, CURLH_HEADER, -1, &region) == CURLHE_OK) {
    reply.bucket_region = region->value;
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(handle);
  return reply;
}

}  // namespace tezlens

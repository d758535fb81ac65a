#include "tests/fuzz/fake_libcurl.h"

#include <dlfcn.h>

#include <cstdarg>
#include <ctime>
#include <map>
#include <string>

#include "parsers/text.h"
#include "src/remote/kerberos.h"
#include "src/remote/libcurl.h"

namespace tezlens {
namespace {

using Callback = size_t (*)(const char*, size_t, size_t, void*);

std::string_view replies_left;

/// Both an easy and a multi handle.
struct Handle {
  Handle* added = nullptr;
  Callback take_header = nullptr;
  Callback take_body = nullptr;
  void* headers = nullptr;
  void* body = nullptr;
  long status = 0;
  CURLMsg end{};
};

Handle& HandleOf(void* handle) { return *static_cast<Handle*>(handle); }

// NOLINTBEGIN(clang-diagnostic-varargs): libcurl declares both with an enum before the rest.
CURLcode SetOption(CURL* easy, CURLoption option, ...) {
  Handle& handle = HandleOf(easy);
  va_list value;
  va_start(value, option);
  if (option == CURLOPT_HEADERFUNCTION) handle.take_header = va_arg(value, Callback);
  if (option == CURLOPT_WRITEFUNCTION) handle.take_body = va_arg(value, Callback);
  if (option == CURLOPT_HEADERDATA) handle.headers = va_arg(value, void*);
  if (option == CURLOPT_WRITEDATA) handle.body = va_arg(value, void*);
  va_end(value);
  return CURLE_OK;
}

CURLcode GetInfo(CURL* easy, CURLINFO info, ...) {
  va_list place;
  va_start(place, info);
  if (info == CURLINFO_RESPONSE_CODE) *va_arg(place, long*) = HandleOf(easy).status;
  va_end(place);
  return CURLE_OK;
}
// NOLINTEND(clang-diagnostic-varargs)

CURLcode Answer(Handle& easy) {
  easy.status = 0;
  if (replies_left.empty()) return CURLE_PEER_FAILED_VERIFICATION;
  std::string_view reply = replies_left.substr(0, replies_left.find('\f'));
  replies_left.remove_prefix(std::min(reply.size() + 1, replies_left.size()));
  std::string_view status = TakeLine(reply);
  easy.status = TakeInteger(status).value_or(200) % 1000;
  for (std::string_view header; !(header = TakeLine(reply)).empty();)
    easy.take_header(header.data(), 1, header.size(), easy.headers);
  easy.take_body(reply.data(), 1, reply.size(), easy.body);
  return status.ends_with('!') ? CURLE_PARTIAL_FILE : CURLE_OK;
}

template <typename Function>
void* Address(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

void test::AnswerWith(std::string_view replies) { replies_left = replies; }

void* LibcurlFunction(const char* name) {
  static const std::map<std::string_view, void*> kFakes = {
      {"curl_global_init", Address(+[](long) { return CURLE_OK; })},
      {"curl_global_cleanup", Address(+[] {})},
      {"curl_easy_init", Address(+[]() -> CURL* { return new Handle; })},
      {"curl_easy_cleanup", Address(+[](CURL* easy) { delete &HandleOf(easy); })},
      {"curl_easy_reset", Address(+[](CURL*) {})},
      {"curl_easy_setopt", Address(SetOption)},
      {"curl_easy_getinfo", Address(GetInfo)},
      {"curl_multi_init", Address(+[]() -> CURLM* { return new Handle; })},
      {"curl_multi_cleanup",
       Address(+[](CURLM* multi) { return delete &HandleOf(multi), CURLM_OK; })},
      {"curl_multi_add_handle", Address(+[](CURLM* multi, CURL* easy) {
         return HandleOf(multi).added = &HandleOf(easy), CURLM_OK;
       })},
      {"curl_multi_remove_handle", Address(+[](CURLM*, CURL*) { return CURLM_OK; })},
      {"curl_multi_perform", Address(+[](CURLM* multi, int*) {
         return HandleOf(multi).end.data.result = Answer(*HandleOf(multi).added), CURLM_OK;
       })},
      {"curl_multi_info_read", Address(+[](CURLM* multi, int*) { return &HandleOf(multi).end; })}};
  // The others that are called only escape text, and make lists.
  const auto fake = kFakes.find(name);
  return fake != kFakes.end() ? fake->second : dlsym(dlopen("libcurl.so.4", RTLD_LAZY), name);
}

const Libcurl& Curl() {
  static const Libcurl kLibcurl;
  return kLibcurl;
}

std::string NegotiateHeader(const std::string& /*host*/) { return "Authorization: Negotiate x"; }

}  // namespace tezlens

/// The linker puts this in place of nanosleep, so that a retry comes at once.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's name.
extern "C" int __wrap_nanosleep(const timespec* /*time*/, timespec* /*left*/) { return 0; }

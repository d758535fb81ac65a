#pragma once

// libcurl is loaded when it is first used. With the libraries that it needs, it would otherwise be
// a quarter of the time that the program takes to start.

#include <curl/curl.h>

namespace tezlens {

/// Throws Error if libcurl is not installed, or lacks the function.
void* LibcurlFunction(const char* name);

struct Libcurl {
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `name`.
#define TEZLENS_LOAD(name) \
  decltype(&curl_##name) name = reinterpret_cast<decltype(name)>(LibcurlFunction("curl_" #name))
  // NOLINTEND(bugprone-macro-parentheses)
  TEZLENS_LOAD(easy_cleanup);
  TEZLENS_LOAD(easy_escape);
  TEZLENS_LOAD(easy_getinfo);
  TEZLENS_LOAD(easy_init);
  TEZLENS_LOAD(easy_pause);
  TEZLENS_LOAD(easy_reset);
  TEZLENS_LOAD(easy_setopt);
  TEZLENS_LOAD(easy_strerror);
  TEZLENS_LOAD(free);
  TEZLENS_LOAD(global_cleanup);
  TEZLENS_LOAD(global_init);
  TEZLENS_LOAD(multi_add_handle);
  TEZLENS_LOAD(multi_cleanup);
  TEZLENS_LOAD(multi_info_read);
  TEZLENS_LOAD(multi_init);
  TEZLENS_LOAD(multi_perform);
  TEZLENS_LOAD(multi_poll);
  TEZLENS_LOAD(multi_remove_handle);
  TEZLENS_LOAD(slist_append);
  TEZLENS_LOAD(slist_free_all);
#undef TEZLENS_LOAD
};

const Libcurl& Curl();

}  // namespace tezlens

#include "src/remote/libcurl.h"

#include <dlfcn.h>

#include "parsers/error.h"

namespace tezlens {

void* LibcurlFunction(const char* name) {
  void* library = dlopen("libcurl.so.4", RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw Error("cannot use the network", dlerror(),
                "install libcurl 7.85 or later, or use the portable archive");
  }
  return function;
}

const Libcurl& Curl() {
  static const Libcurl kLibcurl;
  return kLibcurl;
}

}  // namespace tezlens

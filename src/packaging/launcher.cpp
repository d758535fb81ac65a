// bin/tezlens of the portable archive. It is linked statically, and starts the real program
// through the archive's own loader, so that nothing of the host's is needed: no shell, no /proc.

#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

namespace {

int Fail(const char* path, const char* cause) {
  std::fprintf(stderr,
               "tezlens: cannot start %s\n  cause: %s\n"
               "  try:   keep the unpacked archive whole, and link to its bin/tezlens\n",
               path, cause);
  return 3;
}

}  // namespace

int main(int argc, char** argv) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the path's address as a number.
  const char* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  std::error_code error;
  const auto root = std::filesystem::canonical(started_as, error).parent_path().parent_path();
  if (error) return Fail(started_as, error.message().c_str());

  const std::string libraries = root / "lib";
  const std::string loader = root / "lib/ld.so";
  const std::string program = root / "libexec/tezlens";
  setenv("GCONV_PATH", (root / "lib/gconv").c_str(), 1);
  setenv("LOCPATH", (root / "lib/locale").c_str(), 1);
  // What the host preloads was built for the host's C library.
  unsetenv("LD_PRELOAD");

  std::vector<const char*> arguments = {loader.c_str(), "--library-path", libraries.c_str(),
                                        program.c_str()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  arguments.push_back(nullptr);
  execv(loader.c_str(), const_cast<char**>(arguments.data()));
  return Fail(loader.c_str(), std::strerror(errno));
}

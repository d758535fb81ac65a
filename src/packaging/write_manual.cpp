// Run by the build: writes the man page and the completions into the current folder.

#include <algorithm>
#include <fstream>

#include "src/packaging/manual.h"

namespace {

bool Write(const char* name, const std::string& text) {
  return (std::ofstream(name) << text << std::flush).good();
}

}  // namespace

int main() {
  tezlens::CommandSpecs specs;
  for (const auto& make : tezlens::CommandFactories()) specs.push_back(make()->Describe());
  std::ranges::sort(specs, {}, &tezlens::CommandSpec::name);
  const bool written = Write("tezlens.1", ManPage(specs, TEZLENS_VERSION)) &&
                       Write("tezlens.bash", BashCompletion(specs)) &&
                       Write("_tezlens", ZshCompletion(specs));
  return written ? 0 : 1;
}

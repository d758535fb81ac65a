#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "src/cli/command.h"
#include "src/share/key_file.h"

namespace tezlens {
namespace {

class UnshareCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {
        "unshare",
        "Put the names back into a text that has the pseudonyms of --share-key",
        {"tezlens unshare --share-key names.key reply.txt",
         "echo table_3 | tezlens unshare --share-key names.key"},
        {{"TEXT", "", "The file to read; stdin by default", &path_},
         {"--share-key", "FILE", "The key that the shared output was made with", &key_, {}, true}}};
  }

  ExitCode Run() override {
    KeyFile key(key_, KeyFile::kRead);
    const bool piped = path_.empty() || path_ == "-";
    std::ifstream file;
    if (!piped) file.open(path_, std::ios::binary);
    std::istream& in = piped ? std::cin : file;
    for (std::string line; std::getline(in, line);) std::cout << key.Unshared(line) << '\n';
    if (!in.eof()) throw Error("cannot read " + path_, std::strerror(errno), "name a text file");
    return kExitDone;
  }

 private:
  std::string path_;
  std::string key_;
};

const RegisterCommand<UnshareCommand> kUnshareCommand;

}  // namespace
}  // namespace tezlens

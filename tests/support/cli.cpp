#include "tests/support/cli.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>

#include "tests/support/files.h"

namespace tezlens::test {
namespace {

/// No test may ask the real instance metadata, or find the cluster that this machine belongs to.
[[maybe_unused]] const bool kKeptFromServers =
    setenv("AWS_EC2_METADATA_DISABLED", "true", 1) == 0 &&
    setenv("HADOOP_CONF_DIR", "/nonexistent", 1) == 0 &&
    setenv("YARN_CONF_DIR", "/nonexistent", 1) == 0;

}  // namespace

std::string Binary() { return TEZLENS_BINARY; }

std::string ShellQuoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

CliResult RunShell(const std::string& script, std::string_view input) {
  const TempDir dir;
  const std::string command =
      fmt::format("cd {} && PATH={}:\"$PATH\" bash {} <{} >{} 2>{}", ShellQuoted(ProjectPath("")),
                  ShellQuoted(std::filesystem::path(Binary()).parent_path().string()),
                  ShellQuoted(dir.Write("script", script)), ShellQuoted(dir.Write("in", input)),
                  ShellQuoted(dir.path("out")), ShellQuoted(dir.path("err")));
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, ReadFile(dir.path("out")),
          ReadFile(dir.path("err"))};
}

CliResult RunCli(const std::vector<std::string>& arguments, std::string_view input) {
  std::string script = "exec tezlens";
  for (const std::string& argument : arguments) script += " " + ShellQuoted(argument);
  return RunShell(script, input);
}

}  // namespace tezlens::test

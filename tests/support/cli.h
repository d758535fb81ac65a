#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tezlens::test {

struct CliResult {
  int status;
  std::string out;
  std::string err;
};

/// The path of the program under test.
std::string Binary();

std::string ShellQuoted(std::string_view text);

/// Runs a bash script in the project's root, with the program under test first on the PATH.
CliResult RunShell(const std::string& script, std::string_view input = "");

/// Runs the program in the project's root, with `input` on its stdin.
CliResult RunCli(const std::vector<std::string>& arguments, std::string_view input = "");

}  // namespace tezlens::test
